# The student of benchmarks/teaching.py: small enough for a run in a few minutes on one core.
_base_ = [__import__("mmrsod").config_path("rdnet_shipped_eorssd")]

rpl = dict(_base_.rpl, in_channels=(112, 960))
model = dict(backbone=dict(model_name="mobilenetv3_large_100.ra_in1k"), neck=[rpl])

input_size = 160
train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadSODMask"),
    dict(type="RandomView", scale="input_size", backend="cv2"),
    dict(type="RandomFlipTurn"),
    dict(type="RandomColours"),
    dict(type="PackSoftSegInputs"),
]
train_dataloader = dict(
    sampler=dict(type="InfiniteSampler"),
    dataset=dict(val_fraction=0.15, in_memory=True, pipeline=train_pipeline),
)
val_dataloader = dict(dataset=dict(val_fraction=0.15))
test_dataloader = dict(dataset=dict(split="val", val_fraction=0.05))

custom_hooks = []
param_scheduler = [_base_.warmup, dict(type="CosineAnnealingLR", eta_min=0, by_epoch=False)]
train_cfg = dict(_delete_=True, type="IterBasedTrainLoop", max_iters=500, val_interval=10**6)
default_hooks = dict(checkpoint=dict(interval=10**6), logger=dict(log_metric_by_epoch=False))
log_processor = dict(by_epoch=False)
