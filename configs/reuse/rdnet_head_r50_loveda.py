# RDNet's head on a stock ResNet, for LoveDA's seven classes. Its "no data" label is ignored.
_base_ = [
    "mmseg::_base_/models/upernet_r50.py",
    "mmseg::_base_/datasets/loveda.py",
    "../_base_/default_runtime.py",
]

model = dict(
    data_preprocessor=dict(size=(512, 512)),
    decode_head=dict(
        _delete_=True,
        type="RDNetHead",
        in_channels=(256, 512, 1024, 2048),
        channels=(64, 128, 256),
        num_classes=7,
        ignore_index=255,
        loss_decode=[dict(type="CrossEntropyLoss", avg_non_ignore=True), dict(type="SoftIoULoss")],
    ),
    auxiliary_head=None,
)

optim_wrapper = dict(
    type="OptimWrapper", optimizer=dict(type="SGD", lr=0.01, momentum=0.9, weight_decay=5e-4)
)
param_scheduler = [dict(type="PolyLR", eta_min=1e-4, power=0.9, by_epoch=False)]
train_cfg = dict(type="IterBasedTrainLoop", max_iters=80000, val_interval=8000)
val_cfg = dict(type="ValLoop")
test_cfg = dict(type="TestLoop")
default_hooks = dict(
    checkpoint=dict(interval=8000),
    logger=dict(log_metric_by_epoch=False),
    visualization=dict(type="SegVisualizationHook"),
)
log_processor = dict(by_epoch=False)
# LoveDA's own tta_pipeline flips and rescales, which mmseg's TTA model expects.
tta_model = dict(type="SegTTAModel")
