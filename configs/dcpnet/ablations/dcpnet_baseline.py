# Table 3, row 1: independent branches, whose last maps are projected and added.
_base_ = "../dcpnet_pvt_r50_eorssd.py"

fwbm = dict(_base_.fwbm, num_blocks=0)
model = dict(backbone=dict(fusion=None), neck=[fwbm])
