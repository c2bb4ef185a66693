# The student of benchmarks/teaching.py: small enough for 800 steps in a few minutes on one core.
_base_ = [__import__("mmrsod").config_path("rdnet_shipped_eorssd")]

rpl = dict(_base_.rpl, in_channels=(112, 960))
model = dict(backbone=dict(model_name="mobilenetv3_large_100.ra_in1k"), neck=[rpl])

resize = dict(_base_.resize, scale=(160, 160))
train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadSODMask"),
    dict(type="RandomView", scale=resize["scale"]),
    dict(type="RandomFlipTurn"),
    dict(type="RandomColours"),
    dict(type="PackSoftSegInputs"),
]
test_pipeline = [dict(type="LoadImageFromFile"), resize, dict(type="PackSegInputs")]
train_dataloader = dict(
    sampler=dict(type="InfiniteSampler"), dataset=dict(val_fraction=0.15, pipeline=train_pipeline)
)
val_dataloader = dict(dataset=dict(val_fraction=0.15, pipeline=test_pipeline))
test_dataloader = dict(dataset=dict(split="val", val_fraction=0.05, pipeline=test_pipeline))

custom_hooks = []
param_scheduler = [_base_.warmup, dict(type="CosineAnnealingLR", eta_min=0, by_epoch=False)]
train_cfg = dict(_delete_=True, type="IterBasedTrainLoop", max_iters=800, val_interval=800)
default_hooks = dict(checkpoint=dict(interval=800), logger=dict(log_metric_by_epoch=False))
log_processor = dict(by_epoch=False)
