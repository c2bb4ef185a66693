# What `mmrsod demo` trains: a smaller backbone from random weights, on small images.
_base_ = "rdnet_lite_eorssd.py"

model = dict(backbone=dict(model_name="mobilenetv3_small_100", pretrained=False))
_base_.model.neck[0].in_channels = (48, 576)
_base_.model.neck[1].in_channels = (16, 24)

size = dict(scale=(128, 128))
_base_.train_dataloader.dataset.pipeline[2].update(size)
_base_.val_dataloader.dataset.pipeline[1].update(size)
_base_.test_dataloader.dataset.pipeline[1].update(size)
_base_.train_pipeline[2].update(size)
_base_.test_pipeline[1].update(size)
_base_.tta_pipeline[1].update(size)

train_dataloader = dict(dataset=dict(type="SODDataset"))
val_dataloader = dict(dataset=dict(type="SODDataset"))
test_dataloader = dict(dataset=dict(type="SODDataset"))
test_evaluator = dict(also=None)
optim_wrapper = dict(optimizer=dict(lr=5e-3), paramwise_cfg=None)
