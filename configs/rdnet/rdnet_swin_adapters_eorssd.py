# The paper's network, trained through low-rank adapters on stages 2 to 4 and not by the paper's
# schedule. Its weights load into rdnet_swin_eorssd.
_base_ = [
    "../_base_/models/rdnet_swin.py",
    "../_base_/datasets/eorssd_cpu.py",
    "../_base_/schedules/adapters.py",
    "../_base_/default_runtime.py",
]

model = dict(
    backbone=dict(pretrained="swin-base-384", frozen_levels=2, adapter_rank=16),
    decode_head=dict(
        loss_decode=[
            dict(type="BCELoss"),
            dict(type="SoftIoULoss", smooth=1.0),
            dict(type="FMeasureLoss"),
            dict(type="MAELoss", loss_weight=5.0),
        ],
    ),
)

input_size = 384
train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadSODMask"),
    dict(type="RandomView", scale="input_size", prob=0.4),
    dict(type="RandomFlipTurn"),
    dict(type="RandomColours", prob=0.3),
    dict(type="PackSoftSegInputs"),
]
train_dataloader = dict(batch_size=4, drop_last=True, dataset=dict(pipeline=train_pipeline))
test_evaluator = dict(also=dict(paper=dict(protocol="pysod", size=384)))

__import__("mmrsod").resolve_input_size(globals())  # for mmseg's own tools
