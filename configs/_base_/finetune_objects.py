# The config behind `mmrsod train FILE.safetensors --labels ...`. The model file supplies the model,
# and the size of the labelled objects decides the tile size. If the objects are too large for these
# crops, the crops are enlarged and the number of steps is reduced.
_base_ = ["default_runtime.py"]

train_dataloader = dict(
    batch_size=8,
    num_workers=0,
    sampler=dict(type="InfiniteSampler", shuffle=False),
    dataset=dict(
        type="ObjectCropDataset",
        side=96,
        on_objects=0.5,
        held_out=0.15,
        pipeline=[
            dict(type="RandomFlipTurn"),
            dict(type="RandomFadeObjects"),
            dict(type="RandomBlurGamma"),
            dict(type="RandomColours", prob=0.8, most=1.5),
            dict(type="PackSegInputs"),
        ],
    ),
)
# With this many objects, the labels vary enough, and strong augmentation only slows learning.
# Training is longer too.
many_objects = dict(
    count=1000,
    max_iters=3500,
    dataset=dict(
        zoom_jitter=1.25,
        pipeline=[
            dict(type="RandomFlipTurn"),
            dict(type="RandomColours", prob=0.3, most=1.5),
            dict(type="PackSegInputs"),
        ],
    ),
)
# The losses for a head with one output channel. The IoU is taken over the whole batch, because many
# crops hold no object.
head_losses = dict(
    loss_decode=[
        dict(type="BCELoss", loss_weight=3.0),
        dict(type="SoftIoULoss", smooth=1.0, per_image=False),
    ],
    sampler=dict(type="NarrowGapSampler", weight=5.0),
)

optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="AdamW", lr=2.5e-3, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
    paramwise_cfg=dict(custom_keys=dict(backbone=dict(lr_mult=0.6))),
)
param_scheduler = [
    dict(type="LinearLR", start_factor=0.1, by_epoch=False, end=20),
    dict(type="CosineAnnealingLR", eta_min=0, by_epoch=False),
]
train_cfg = dict(type="IterBasedTrainLoop", max_iters=2400)
# If the held-out objects are found after one of these fractions of the steps, the rest of the
# schedule is shortened, so that the run takes `factor` times the steps that it has taken.
early_finish = dict(check_at=(0.33, 0.5), f1=0.95, min_objects=10, factor=1.6)
default_hooks = dict(
    checkpoint=dict(interval=200, max_keep_ckpts=1), logger=dict(log_metric_by_epoch=False)
)
log_processor = dict(by_epoch=False)
