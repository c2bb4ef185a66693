# The second stage of the shipped model's training, which adds mosaics. Set load_from to the first
# stage's best checkpoint.
_base_ = "rdnet_shipped_eorssd.py"

# The cross entropy counts an error by its area, as MAE does; the IoU favours small objects.
bce = dict(_base_.bce, loss_weight=3.0)
model = dict(decode_head=dict(loss_decode=[bce, _base_.iou]))

train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadSODMask"),
    dict(type="RandomView", scale="input_size"),
    dict(type="RandomFlipTurn"),
    dict(type="RandomColours"),
    dict(type="RandomMosaicView", prob=0.3),
    dict(type="PackSoftSegInputs"),
]
train_dataloader = dict(dataset=dict(pipeline=train_pipeline))

optim_wrapper = dict(type="OptimWrapper", optimizer=dict(lr=1e-3))
custom_hooks = [
    dict(type="RisingSizeHook", sides=(256, 288, 352), final_size="input_size"),
    dict(type="EMAHook", momentum=0.002, update_buffers=True, priority=49),
]
train_cfg = dict(max_epochs=30, val_interval=2)

__import__("mmrsod").resolve_input_size(globals())  # for mmseg's own tools
