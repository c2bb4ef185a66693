# The zoo's `large`: RDNet's modules on SAM 2.1's Hiera-T, which learns through low-rank adapters.
_base_ = [
    "../_base_/models/rdnet_swin.py",
    "../_base_/datasets/eorssd_cpu.py",
    "../_base_/schedules/adapters.py",
    "../_base_/default_runtime.py",
]

# Hiera does not expose its stem, so its first stage serves as both F1 and F2.
levels = dict(type="SelectNeck", in_index=(0, 0, 1, 2, 3))
rpl = dict(_base_.rpl, in_channels=(384, 768), channels=128)
fce = dict(_base_.fce, in_channels=(96, 192), channels=48)
dad = dict(_base_.dad, in_channels=96, channels=24)
model = dict(
    backbone=dict(
        model_name="sam2_hiera_tiny",
        pretrained="sam2.1-hiera-tiny",
        with_stem=False,
        frozen_levels=1,
        adapter_rank=32,
        drop_path_rate=0.1,
    ),
    neck=[levels, rpl, fce, dad],
    decode_head=dict(
        in_channels=(24, 48, 128),
        channels=(32, 48),
        loss_decode=[
            dict(type="BCELoss"),
            dict(type="SoftIoULoss", smooth=1.0),
            dict(type="FMeasureLoss"),
            dict(type="MAELoss", loss_weight=2.0),
        ],
    ),
)

input_size = 448  # Hiera's attention windows need no padding at 224 and 448
train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadSODMask"),
    dict(type="RandomView", scale="input_size", prob=0.4),
    dict(type="RandomFlipTurn"),
    dict(type="RandomColours", prob=0.3),
    dict(type="PackSoftSegInputs"),
]
# We train it with two processes, which make batches of 8.
train_dataloader = dict(batch_size=4, drop_last=True, dataset=dict(pipeline=train_pipeline))

__import__("mmrsod").resolve_input_size(globals())  # for mmseg's own tools
