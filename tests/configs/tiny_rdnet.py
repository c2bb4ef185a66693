# RDNet with a few thousand weights, at 64 px.
_base_ = [__import__("mmrsod").config_path("rdnet_demo")]

rpl = dict(type="RPLNeck", in_channels=(8, 8), channels=8)
fce = dict(type="FCENeck", in_channels=(4, 4), channels=4)
dad = dict(type="DADNeck", in_channels=8, channels=4)
model = dict(
    backbone=dict(model_name="resnet10t", channels=(4, 4, 8, 8), stem_width=4),
    neck=[rpl, fce, dad],
    decode_head=dict(in_channels=(4, 4, 8), channels=8),
)

input_size = 64
train_dataloader = dict(batch_size=4, dataset=dict(val_fraction=0.2))
val_dataloader = dict(dataset=dict(val_fraction=0.2))
optim_wrapper = dict(optimizer=dict(lr=0.02))
warmup = dict(_base_.warmup, end=3)
param_scheduler = [warmup, _base_.cosine]
train_cfg = dict(max_epochs=4, val_interval=1)

__import__("mmrsod").resolve_input_size(globals())  # for mmseg's own tools
