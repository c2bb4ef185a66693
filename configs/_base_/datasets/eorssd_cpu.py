# Smaller images, no loader processes, and a twentieth of the training split for validation.
_base_ = "eorssd.py"

resize = dict(_base_.resize, scale=(288, 288))
train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadSODMask"),
    dict(resize, type="SoftResize"),
    dict(type="RandomFlipTurn"),
    dict(type="PackSoftSegInputs"),
]
test_pipeline = [dict(type="LoadImageFromFile"), resize, dict(type="PackSegInputs")]
tta_pipeline = test_pipeline

train_dataloader = dict(
    batch_size=8,
    num_workers=0,
    persistent_workers=False,
    dataset=dict(val_fraction=0.05, pipeline=train_pipeline),
)
val_dataloader = dict(
    _base_.test_dataloader,
    dataset=dict(type="EORSSDDataset", split="val", val_fraction=0.05, pipeline=test_pipeline),
)
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))
val_evaluator = dict(type="SODMetric")
val_cfg = dict(type="ValLoop")
