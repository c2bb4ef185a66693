# A wholly stock model, trained and scored with our dataset and metric.
_base_ = [
    "mmseg::_base_/models/segformer_mit-b0.py",
    "../_base_/datasets/eorssd.py",
    "../_base_/schedules/adamw_60e.py",
    "../_base_/default_runtime.py",
]

zoo = "https://download.openmmlab.com/mmsegmentation/v0.5/pretrain/"
weights = "segformer/mit_b0_20220624-7e0fe6dd.pth"
model = dict(
    data_preprocessor=dict(size_divisor=1),
    backbone=dict(init_cfg=dict(type="Pretrained", checkpoint=zoo + weights)),
    decode_head=dict(num_classes=2),
)
