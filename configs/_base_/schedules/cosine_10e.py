# A short schedule for a CPU. The cosine decay ends with training, whatever max_epochs is.
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="AdamW", lr=2e-3, weight_decay=0.01, fused=True),
    paramwise_cfg=dict(custom_keys=dict(backbone=dict(lr_mult=0.3))),
)
warmup = dict(type="LinearLR", start_factor=0.1, by_epoch=False, end=50)
cosine = dict(type="CosineAnnealingLR", eta_min=0, convert_to_iter_based=True)
param_scheduler = [warmup, cosine]
train_cfg = dict(type="EpochBasedTrainLoop", max_epochs=10, val_interval=2)
