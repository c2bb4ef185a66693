# For low-rank adapters on a frozen backbone. `--time-limit` fits the same curve into one round.
_base_ = "cosine_10e.py"

optim_wrapper = dict(
    type="BFloat16OptimWrapper",
    optimizer=dict(lr=2e-3, weight_decay=0.02),
    paramwise_cfg=dict(
        norm_decay_mult=0,
        bias_decay_mult=0,
        custom_keys=dict(backbone=dict(lr_mult=0.4), conv_seg=dict(lr_mult=5)),
    ),
    clip_grad=dict(max_norm=2.0),
)
# A moving average of the weights and of the batch norm statistics, which small batches make noisy.
# Annealing lets it forget the initial weights even in a short run.
ema = dict(ema_type="MomentumAnnealingEMA", momentum=0.005, gamma=10, update_buffers=True)
custom_hooks = [
    # Otherwise the network comes to rely on each small batch's statistics, which inference lacks.
    dict(type="FrozenNormStatisticsHook", begin_epoch=12),
    dict(ema, type="EMAHook", priority=49),
]
train_cfg = dict(max_epochs=30, val_interval=3)
