# The third stage of the shipped model's training, with milder augmentation. Set load_from to the
# average of the first two stages' weights.
_base_ = "rdnet_shipped_eorssd.py"

train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadSODMask"),
    dict(type="RandomView", scale="input_size", prob=0.3),
    dict(type="RandomFlipTurn"),
    dict(type="RandomColours", prob=0.3),
    dict(type="RandomMosaicView", prob=0.12),
    dict(type="PackSoftSegInputs"),
]
train_dataloader = dict(dataset=dict(pipeline=train_pipeline))

optim_wrapper = dict(type="OptimWrapper", optimizer=dict(lr=2e-4))
custom_hooks = [dict(type="EMAHook", momentum=0.01, update_buffers=True, priority=49)]
train_cfg = dict(max_epochs=3, val_interval=1)

__import__("mmrsod").resolve_input_size(globals())  # for mmseg's own tools
