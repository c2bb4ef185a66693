# Table 3, row 3.
_base_ = "../dcpnet_pvt_r50_eorssd.py"

model = dict(backbone=dict(fusion=None))
