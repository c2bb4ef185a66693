# Section 4.1: an epoch shows each image once, as it is.
_base_ = "../dcpnet_pvt_r50_eorssd.py"

del _base_.train_dataloader.dataset.dataset.pipeline[3]  # RandomFlipTurn
train_dataloader = dict(dataset=dict(times=1))
