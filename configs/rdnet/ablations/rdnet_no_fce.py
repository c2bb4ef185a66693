# Table IV: F2 and F3 are projected and added.
_base_ = "../rdnet_swin_eorssd.py"

fce = dict(_base_.fce, interaction=False, enhancement=False)
model = dict(neck=[_base_.rpl, fce, _base_.dad])
