# Table VI, w/o FE.
_base_ = "../rdnet_swin_eorssd.py"

fce = dict(_base_.fce, enhancement=False)
model = dict(neck=[_base_.rpl, fce, _base_.dad])
