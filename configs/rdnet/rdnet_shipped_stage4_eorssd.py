# The shipped model's last stage, a long one that adds MAE to the loss. Give load_from the third's.
# Run it in two processes, for batches of 16.
_base_ = "rdnet_shipped_eorssd.py"

_base_.model.decode_head.loss_decode.append(dict(type="MAELoss", loss_weight=4.0))

train_pipeline = _base_.train_pipeline
train_pipeline[2].update(prob=0.55)
train_pipeline[4].update(prob=0.4)
train_pipeline.insert(-1, dict(type="RandomMosaicView", prob=0.12))
train_dataloader = dict(drop_last=True, dataset=dict(pipeline=train_pipeline))

optim_wrapper = dict(type="OptimWrapper", optimizer=dict(lr=1.5e-3))
custom_hooks = [
    dict(type="RisingSizeHook", sides=(256, 288, 352, 352)),
    dict(type="EMAHook", momentum=0.004, update_buffers=True, priority=49),
]
train_cfg = dict(max_epochs=52, val_interval=4)
