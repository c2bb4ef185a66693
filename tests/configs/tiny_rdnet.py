# RDNet with a few thousand weights, at 64 px.
_base_ = [__import__("mmrsod").config_path("rdnet_demo")]

model = dict(
    backbone=dict(model_name="resnet10t", channels=(4, 4, 8, 8), stem_width=4),
    neck=[
        dict(type="RPLNeck", in_channels=(8, 8), channels=8),
        dict(type="FCENeck", in_channels=(4, 4), channels=4),
        dict(type="DADNeck", in_channels=8, channels=4),
    ],
    decode_head=dict(in_channels=(4, 4, 8), channels=8),
)
size = dict(scale=(64, 64))
_base_.train_dataloader.dataset.pipeline[2].update(size)
_base_.val_dataloader.dataset.pipeline[1].update(size)
_base_.test_dataloader.dataset.pipeline[1].update(size)
_base_.test_pipeline[1].update(size)
_base_.tta_pipeline[1].update(size)

train_dataloader = dict(batch_size=4, dataset=dict(val_fraction=0.2))
val_dataloader = dict(dataset=dict(val_fraction=0.2))
optim_wrapper = dict(optimizer=dict(lr=0.02))
_base_.param_scheduler[0].end = 3
train_cfg = dict(max_epochs=4, val_interval=1)
