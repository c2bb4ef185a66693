# SegFormer's optimiser, with a schedule counted in epochs. The stock models in reuse/ use it.
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="AdamW", lr=6e-4, weight_decay=0.01),
    paramwise_cfg=dict(custom_keys=dict(backbone=dict(lr_mult=0.1))),
)
param_scheduler = [dict(type="PolyLR", convert_to_iter_based=True)]
train_cfg = dict(type="EpochBasedTrainLoop", max_epochs=60)
