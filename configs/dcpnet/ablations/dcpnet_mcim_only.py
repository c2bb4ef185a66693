# Table 3, row 2, and Table 4, row 1.
_base_ = "../dcpnet_pvt_r50_eorssd.py"

_base_.model.neck[0].num_blocks = 0
