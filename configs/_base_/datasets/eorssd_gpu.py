# EORSSD for a GPU, with strong augmentation. An epoch is ten passes over the images, so that the
# GPU seldom waits for the dataloader to restart.
_base_ = "eorssd_cpu.py"

input_size = 448
train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadSODMask"),
    dict(type="RandomView", scale="input_size", zoom=(0.65, 1.5), backend="cv2"),
    dict(type="RandomFlipTurn"),
    dict(type="RandomColours", prob=0.5),
    dict(type="RandomMosaicView", prob=0.1),
    dict(type="PackSoftSegInputs"),
]
train_dataloader = dict(
    batch_size=16,
    drop_last=True,
    num_workers=8,
    persistent_workers=True,
    pin_memory=True,
    dataset=dict(
        _delete_=True,
        type="RepeatDataset",
        times=10,
        dataset=dict(_base_.train_dataloader.dataset, in_memory=True, pipeline=train_pipeline),
    ),
)

__import__("mmrsod").resolve_input_size(globals())  # for mmseg's own tools
