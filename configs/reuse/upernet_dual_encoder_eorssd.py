# UPerNet's stock heads on DCPNet's encoder and FWBM.
_base_ = [
    "mmseg::_base_/models/upernet_r50.py",
    "../_base_/datasets/eorssd.py",
    "../_base_/schedules/adamw_60e.py",
    "../_base_/default_runtime.py",
]

model = dict(
    data_preprocessor=dict(size_divisor=1),
    pretrained=None,
    backbone=dict(
        _delete_=True,
        type="DualEncoder",
        transformer=dict(type="TimmEncoder", model_name="swin_tiny_patch4_window7_224.ms_in1k"),
        cnn=dict(type="TimmEncoder", model_name="resnet50.tv_in1k", out_indices=(1, 2, 3, 4)),
        fusion=[
            dict(type="MCIM", channels=128, exchange="spatial", residual=True),
            dict(type="MCIM", channels=256, exchange="spatial", residual=True),
            dict(type="MCIM", channels=512, exchange="channel", residual=True),
            dict(type="MCIM", channels=1024, exchange="channel", residual=True),
        ],
    ),
    neck=dict(type="FWBMNeck", in_index=(3, 4), in_channels=(768, 2048), channels=512, grid=12),
    decode_head=dict(in_channels=[96, 192, 384, 512], num_classes=2),
    auxiliary_head=dict(in_channels=384, num_classes=2),
)
