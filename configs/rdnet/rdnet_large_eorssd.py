# The complete RDNet on ConvNeXt-T, trained in one stage on a GPU. It is also the teacher of
# rdnet_small_distilled_eorssd.
_base_ = [
    "../_base_/models/rdnet_swin.py",
    "../_base_/datasets/eorssd_gpu.py",
    "../_base_/schedules/cosine_gpu.py",
    "../_base_/default_runtime.py",
]

input_size = 576
rpl = dict(_base_.rpl, in_channels=(384, 768), channels=192)
fce = dict(_base_.fce, in_channels=(96, 192))
dad = dict(_base_.dad, in_channels=96, channels=32)
model = dict(
    backbone=dict(model_name="convnext_tiny.in12k_ft_in1k", drop_path_rate=0.25),
    neck=[rpl, fce, dad],
    decode_head=dict(
        in_channels=(32, 64, 192),
        channels=(48, 64),
        loss_decode=[
            dict(type="BCELoss"),
            dict(type="SoftIoULoss", smooth=1.0),
            dict(type="MAELoss", loss_weight=2.0),
        ],
    ),
)
train_cfg = dict(max_epochs=20, val_interval=2)
default_hooks = dict(checkpoint=dict(save_best="S"))

__import__("mmrsod").resolve_input_size(globals())  # for mmseg's own tools
