# Everything but the model, for a result that goes into a paper: training on the whole training
# split, and testing the last checkpoint. Nothing is held out, and no checkpoint is selected. It
# reads EORSSD; a child config changes the type of both datasets for another benchmark.
_base_ = ["datasets/eorssd.py", "schedules/cosine_10e.py", "default_runtime.py"]

input_size = 352
train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadSODMask"),
    dict(_base_.resize, type="SoftResize"),
    dict(type="RandomFlipTurn"),
    dict(type="PackSoftSegInputs"),
]
train_dataloader = dict(batch_size=8, drop_last=True, dataset=dict(pipeline=train_pipeline))

# One learning rate for all layers, because a model's pretrained part may have any name.
optim_wrapper = dict(optimizer=dict(lr=1e-4), paramwise_cfg=None)
train_cfg = dict(max_epochs=100)

__import__("mmrsod").resolve_input_size(globals())  # for mmseg's own tools
