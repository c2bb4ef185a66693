# The config behind `mmrsod train FILE.safetensors`. The model file supplies the model and its input
# size.
_base_ = ["datasets/eorssd_cpu.py", "schedules/cosine_10e.py", "default_runtime.py"]

train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadSODMask"),
    dict(type="RandomBorderCrop"),
    dict(_base_.resize, type="Resize"),
    dict(type="RandomFlipTurn"),
    dict(type="PackSegInputs"),
]
# Validation uses the same 5% that the shipped model and our other configs hold out. A larger share
# of the same folder would include images that the model was trained on.
folders = dict(type="SODDataset")
train_dataloader = dict(dataset=dict(folders, pipeline=train_pipeline))
val_dataloader = dict(dataset=folders)
test_dataloader = dict(dataset=dict(type="SODDataset"))

optim_wrapper = dict(optimizer=dict(lr=5e-4))
warmup = dict(_base_.warmup, end=10)
param_scheduler = [warmup, _base_.cosine]
train_cfg = dict(val_interval=1)
default_hooks = dict(checkpoint=dict(save_best="S"))
