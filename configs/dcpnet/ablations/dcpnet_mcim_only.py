# Table 3, row 2, and Table 4, row 1.
_base_ = "../dcpnet_pvt_r50_eorssd.py"

fwbm = dict(_base_.fwbm, num_blocks=0)
model = dict(neck=[fwbm])
