# The shipped model, and the first stage of its training: RPL and RDNet's head on all the feature
# levels of a small backbone.
_base_ = "rdnet_lite_eorssd.py"

rpl = dict(type="RPLNeck", in_channels=(112, 320), channels=96, proportion=None)
bce = dict(type="BCELoss")
iou = dict(type="SoftIoULoss", smooth=1.0)
model = dict(
    backbone=dict(model_name="efficientnet_b0.ra_in1k", frozen_levels=2),
    neck=[rpl],
    decode_head=dict(
        in_index=(0, 1, 2, 3),
        in_channels=(16, 24, 40, 96),
        channels=(16, 32, 64),
        loss_decode=[bce, iou],
    ),
    auxiliary_head=None,
)

input_size = 352
train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadSODMask"),
    dict(type="RandomView", scale="input_size"),
    dict(type="RandomFlipTurn"),
    dict(type="RandomColours"),
    dict(type="PackSoftSegInputs"),
]
train_dataloader = dict(dataset=dict(pipeline=train_pipeline))
test_evaluator = dict(also=None)

optim_wrapper = dict(
    type="BFloat16OptimWrapper",
    optimizer=dict(weight_decay=0.03),
    paramwise_cfg=dict(norm_decay_mult=0, custom_keys=dict(conv_seg=dict(lr_mult=5))),
)
custom_hooks = [
    dict(type="RisingSizeHook", sides=(224, 224, 256, 288, 352, 352), final_size="input_size")
]
train_cfg = dict(max_epochs=54, val_interval=3)

__import__("mmrsod").resolve_input_size(globals())  # for mmseg's own tools
