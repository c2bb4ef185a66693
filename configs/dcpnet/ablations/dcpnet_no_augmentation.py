# Section 4.1: an epoch shows each image once, as it is.
_base_ = "../dcpnet_pvt_r50_eorssd.py"

pipeline = [step for step in _base_.train_pipeline if step.type != "RandomFlipTurn"]
train_dataloader = dict(dataset=dict(times=1, dataset=dict(pipeline=pipeline)))
