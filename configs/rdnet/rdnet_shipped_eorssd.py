# The zoo's `shipped`: RPL and RDNet's head on all the feature levels of a small backbone, distilled
# from the zoo's `large`.
_base_ = "rdnet_lite_eorssd.py"

rpl = dict(type="RPLNeck", in_channels=(112, 320), channels=96, proportion=None)
model = dict(
    backbone=dict(model_name="efficientnet_b0.ra_in1k", frozen_levels=2),
    neck=[rpl],
    decode_head=dict(
        in_index=(0, 1, 2, 3),
        in_channels=(16, 24, 40, 96),
        channels=(16, 32, 64),
        loss_decode=[
            dict(type="BCELoss"),
            dict(type="SoftIoULoss", smooth=1.0),
            dict(type="FMeasureLoss"),
            dict(type="MAELoss", loss_weight=4.0),
        ],
    ),
    auxiliary_head=None,
)

input_size = 352
train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadSODMask"),
    dict(type="RandomView", scale="input_size", prob=0.55),
    dict(type="RandomFlipTurn"),
    dict(type="RandomColours", prob=0.4),
    # Without mosaics, the model takes a patch of different terrain in a tile for an object.
    dict(type="RandomMosaicView", prob=0.12),
    dict(type="PackSoftSegInputs"),
]
# We train it with two processes, which make batches of 16.
train_dataloader = dict(drop_last=True, dataset=dict(pipeline=train_pipeline))
test_evaluator = dict(also=None)

# At the student's input size, the teacher scores as well on validation and takes half the time.
distillation = dict(type="DistillationHook", teachers=["large"], at_own_size=False)
default_hooks = dict(distillation=dict(distillation, feature_weight=8.0))

optim_wrapper = dict(
    type="BFloat16OptimWrapper",
    optimizer=dict(weight_decay=0.03),
    paramwise_cfg=dict(norm_decay_mult=0, custom_keys=dict(conv_seg=dict(lr_mult=5))),
)
custom_hooks = [
    dict(type="RisingSizeHook", sides=(224, 256, 288, 352, 352), final_size="input_size"),
    dict(type="EMAHook", momentum=0.004, update_buffers=True, priority=49),
]
train_cfg = dict(max_epochs=200, val_interval=4)

__import__("mmrsod").resolve_input_size(globals())  # for mmseg's own tools
