# What `mmrsod demo` trains: a smaller backbone from random weights, on small images.
_base_ = "rdnet_lite_eorssd.py"

rpl = dict(_base_.rpl, in_channels=(48, 576))
fce = dict(_base_.fce, in_channels=(16, 24))
model = dict(
    backbone=dict(model_name="mobilenetv3_small_100", pretrained=False),
    neck=[rpl, fce, _base_.dad],
)

resize = dict(_base_.resize, scale=(128, 128))
train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadSODMask"),
    dict(resize, type="SoftResize"),
    dict(type="RandomFlipTurn"),
    dict(type="PackSoftSegInputs"),
]
test_pipeline = [dict(type="LoadImageFromFile"), resize, dict(type="PackSegInputs")]
tta_pipeline = test_pipeline

train_dataloader = dict(dataset=dict(type="SODDataset", pipeline=train_pipeline))
val_dataloader = dict(dataset=dict(type="SODDataset", pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(type="SODDataset", pipeline=test_pipeline))
test_evaluator = dict(also=None)
optim_wrapper = dict(optimizer=dict(lr=5e-3), paramwise_cfg=None)
