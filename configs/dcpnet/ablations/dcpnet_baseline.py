# Table 3, row 1: independent branches, whose last maps are projected and added.
_base_ = "../dcpnet_pvt_r50_eorssd.py"

model = dict(backbone=dict(fusion=None))
_base_.model.neck[0].num_blocks = 0
