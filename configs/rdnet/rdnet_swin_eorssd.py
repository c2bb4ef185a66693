# RDNet on EORSSD, trained as in its paper.
_base_ = [
    "../_base_/models/rdnet_swin.py",
    "../_base_/datasets/eorssd.py",
    "../_base_/schedules/rdnet_60e.py",
    "../_base_/default_runtime.py",
]

train_pipeline = [
    dict(type="LoadImageFromFile"),
    dict(type="LoadSODMask"),
    dict(type="RandomFlip", prob=0.5),
    dict(type="RandomBorderCrop", border=30),
    _base_.resize,
    dict(type="RandomRotate", prob=0.5, degree=15),  # the losses ignore the corners it adds
    dict(type="PackSegInputs"),
]
train_dataloader = dict(dataset=dict(pipeline=train_pipeline))
test_evaluator = dict(also=dict(paper=dict(protocol="pysod", size=384)))
