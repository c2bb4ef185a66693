# EfficientNet-B0, with DCPNet's FWBM as self-attention, RDNet's RPL and its head. For a GPU.
_base_ = [
    "../_base_/models/rdnet_swin.py",
    "../_base_/datasets/eorssd_gpu.py",
    "../_base_/schedules/cosine_gpu.py",
    "../_base_/default_runtime.py",
]

input_size = 448
fwbm = dict(
    type="FWBMNeck",
    in_index=(4, 4),
    in_channels=(320, 320),
    channels=160,
    num_blocks=2,
    mlp_channels=320,
    grid=7,
)
rpl = dict(type="RPLNeck", in_channels=(112, 160), channels=96, proportion=None)
model = dict(
    backbone=dict(model_name="efficientnet_b0.ra_in1k", with_stem=False, drop_path_rate=0.15),
    neck=[fwbm, rpl],
    decode_head=dict(
        in_index=(0, 1, 2, 3),
        in_channels=(16, 24, 40, 96),
        channels=(16, 32, 64),
        loss_decode=[
            dict(type="BCELoss"),
            dict(type="SoftIoULoss", smooth=1.0),
            dict(type="MAELoss", loss_weight=2.0),
        ],
    ),
    auxiliary_head=None,
)

train_dataloader = dict(batch_size=32)
optim_wrapper = dict(
    optimizer=dict(lr=2e-3), paramwise_cfg=dict(custom_keys=dict(backbone=dict(lr_mult=0.5)))
)
train_cfg = dict(max_epochs=80, val_interval=8)
default_hooks = dict(checkpoint=dict(save_best="S"))

__import__("mmrsod").resolve_input_size(globals())  # for mmseg's own tools
