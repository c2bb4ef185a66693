# DCPNet on EORSSD, trained as in its paper.
_base_ = [
    "../_base_/models/dcpnet_pvt_r50.py",
    "../_base_/datasets/eorssd.py",
    "../_base_/schedules/dcpnet_90e.py",
    "../_base_/default_runtime.py",
]

input_size = 352
train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadSODMask"),
    dict(_base_.resize, type="SoftResize"),
    dict(type="RandomFlipTurn"),
    dict(type="PackSoftSegInputs"),
]

# The paper's epoch shows every image in all eight flips and rotations.
train_dataloader = dict(
    batch_size=8,
    dataset=dict(
        _delete_=True,
        type="RepeatDataset",
        times=8,
        dataset=dict(type="EORSSDDataset", split="train", pipeline=train_pipeline),
    ),
)
test_evaluator = dict(also=dict(paper=dict(protocol="pysod")))

__import__("mmrsod").resolve_input_size(globals())  # for mmseg's own tools
