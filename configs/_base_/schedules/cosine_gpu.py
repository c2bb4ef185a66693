# A long schedule for a GPU: with eorssd_gpu.py, 400 passes over the images. `--time-limit` scales
# the same learning rate curve to fewer steps.
_base_ = "cosine_10e.py"

optim_wrapper = dict(
    type="BFloat16OptimWrapper",
    optimizer=dict(lr=1e-3, weight_decay=0.05),
    paramwise_cfg=dict(norm_decay_mult=0, custom_keys=dict(backbone=dict(lr_mult=0.15))),
    clip_grad=dict(max_norm=2.0),
)
warmup = dict(_base_.warmup, end=100)
param_scheduler = [warmup, _base_.cosine]
train_cfg = dict(max_epochs=40, val_interval=4)
