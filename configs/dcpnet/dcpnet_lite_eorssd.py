# DCPNet's parts, narrower, on Swin-T and ResNet-18 at 224 px, with a recipe for a CPU.
_base_ = [
    "../_base_/models/dcpnet_pvt_r50.py",
    "../_base_/datasets/eorssd_cpu.py",
    "../_base_/schedules/cosine_10e.py",
    "../_base_/default_runtime.py",
]

fwbm = dict(type="FWBMNeck", in_channels=(768, 512), channels=128, mlp_channels=256, grid=7)
model = dict(
    backbone=dict(
        transformer=dict(model_name="swin_tiny_patch4_window7_224.ms_in1k"),
        cnn=dict(model_name="resnet18.a1_in1k"),
        fusion=[
            dict(type="MCIM", channels=32, exchange="spatial", residual=True),
            dict(type="MCIM", channels=64, exchange="spatial", residual=True),
            dict(type="MCIM", channels=128, exchange="channel", residual=True),
            dict(type="MCIM", channels=256, exchange="channel", residual=True),
        ],
    ),
    neck=[fwbm],
    decode_head=dict(
        in_channels=(96, 192, 384, 128),
        channels=(32, 64, 128),
        loss_decode=[dict(type="BCELoss"), dict(type="SoftIoULoss", smooth=1.0)],
    ),
)

input_size = 224
optim_wrapper = dict(
    optimizer=dict(lr=1e-3),
    paramwise_cfg=dict(custom_keys={"backbone.transformer": dict(lr_mult=0.1)}),
)
train_cfg = dict(max_epochs=3, val_interval=1)
default_hooks = dict(checkpoint=dict(save_best="S"))

__import__("mmrsod").resolve_input_size(globals())  # for mmseg's own tools
