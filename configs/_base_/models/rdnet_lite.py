# RDNet on MobileNetV3, small enough to train on a CPU.
_base_ = "rdnet_swin.py"

# MobileNetV3's five feature levels start at stride 2, so the finest one gets few channels.
rpl = dict(type="RPLNeck", in_index=(3, 4), in_channels=(112, 960), channels=64)
fce = dict(type="FCENeck", in_index=(1, 2), in_channels=(24, 40), channels=32)
dad = dict(type="DADNeck", in_index=0, in_channels=16, channels=16)
model = dict(
    backbone=dict(model_name="mobilenetv3_large_100.ra_in1k", with_stem=False),
    neck=[rpl, fce, dad],
    decode_head=dict(
        in_channels=(16, 32, 64),
        channels=(16, 32),
        loss_decode=[
            dict(type="BCELoss"),
            dict(type="SoftIoULoss", smooth=1.0),
            dict(type="FMeasureLoss", smooth=1.0),
        ],
    ),
)
