# What `mmrsod demo` trains: a smaller backbone from random weights, on small images.
_base_ = "rdnet_lite_eorssd.py"

rpl = dict(_base_.rpl, in_channels=(48, 576))
fce = dict(_base_.fce, in_channels=(16, 24))
model = dict(
    backbone=dict(model_name="mobilenetv3_small_100", pretrained=False),
    neck=[rpl, fce, _base_.dad],
)

input_size = 128
train_dataloader = dict(dataset=dict(type="SODDataset"))
val_dataloader = dict(dataset=dict(type="SODDataset"))
test_dataloader = dict(dataset=dict(type="SODDataset"))
test_evaluator = dict(also=None)
optim_wrapper = dict(optimizer=dict(lr=5e-3), paramwise_cfg=None)

__import__("mmrsod").resolve_input_size(globals())  # for mmseg's own tools
