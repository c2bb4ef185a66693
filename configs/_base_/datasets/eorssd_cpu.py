# EORSSD for a CPU: smaller images and no dataloader workers. 5% of the training split is held out
# for validation.
_base_ = "eorssd.py"

input_size = 288
train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadSODMask"),
    dict(_base_.resize, type="SoftResize"),
    dict(type="RandomFlipTurn"),
    dict(type="PackSoftSegInputs"),
]

train_dataloader = dict(
    batch_size=8,
    num_workers=0,
    persistent_workers=False,
    dataset=dict(val_fraction=0.05, pipeline=train_pipeline),
)
val_dataloader = dict(
    _base_.test_dataloader,
    dataset=dict(_base_.test_dataloader.dataset, split="val", val_fraction=0.05),
)
val_evaluator = dict(type="SODMetric")
val_cfg = dict(type="ValLoop")

__import__("mmrsod").resolve_input_size(globals())  # for mmseg's own tools
