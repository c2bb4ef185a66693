_base_ = [
    "../_base_/models/dcpnet_pvt_r50.py",
    "../_base_/datasets/eorssd.py",
    "../_base_/schedules/dcpnet_90e.py",
    "../_base_/default_runtime.py",
]

resize = dict(_base_.resize, scale=(352, 352))
train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadSODMask"),
    dict(resize, type="SoftResize"),
    dict(type="RandomFlipTurn"),
    dict(type="PackSoftSegInputs"),
]
test_pipeline = [dict(type="LoadImageFromFile"), resize, dict(type="PackSegInputs")]
tta_pipeline = test_pipeline

# The paper's epoch shows every image in eight flips and turns.
train_dataloader = dict(
    batch_size=8,
    dataset=dict(
        _delete_=True,
        type="RepeatDataset",
        times=8,
        dataset=dict(type="EORSSDDataset", split="train", pipeline=train_pipeline),
    ),
)
test_dataloader = dict(dataset=dict(pipeline=test_pipeline))
test_evaluator = dict(also=dict(paper=dict(protocol="pysod")))
