# Table X, SE.
_base_ = "../rdnet_swin_eorssd.py"

rpl = dict(_base_.rpl, interaction="se")
model = dict(neck=[rpl, _base_.fce, _base_.dad])
