# Table VI, w/o WI.
_base_ = "../rdnet_swin_eorssd.py"

fce = dict(_base_.fce, interaction=False)
model = dict(neck=[_base_.rpl, fce, _base_.dad])
