# The last stage of the shipped model's training, a long one that adds MAE to the loss. Set
# load_from to the third stage's checkpoint. Run it in two processes, for batches of 16.
_base_ = "rdnet_shipped_eorssd.py"

mae = dict(type="MAELoss", loss_weight=4.0)
model = dict(decode_head=dict(loss_decode=[_base_.bce, _base_.iou, mae]))

train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadSODMask"),
    dict(type="RandomView", scale="input_size", prob=0.55),
    dict(type="RandomFlipTurn"),
    dict(type="RandomColours", prob=0.4),
    dict(type="RandomMosaicView", prob=0.12),
    dict(type="PackSoftSegInputs"),
]
train_dataloader = dict(drop_last=True, dataset=dict(pipeline=train_pipeline))

optim_wrapper = dict(type="OptimWrapper", optimizer=dict(lr=1.5e-3))
custom_hooks = [
    dict(type="RisingSizeHook", sides=(256, 288, 352, 352), final_size="input_size"),
    dict(type="EMAHook", momentum=0.004, update_buffers=True, priority=49),
]
train_cfg = dict(max_epochs=52, val_interval=4)

__import__("mmrsod").resolve_input_size(globals())  # for mmseg's own tools
