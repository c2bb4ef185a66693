# Table IV: F4 and F5 are projected and added. The proportion stays, as DAD needs it.
_base_ = "../rdnet_swin_eorssd.py"

rpl = dict(_base_.rpl, interaction="add")
model = dict(neck=[rpl, _base_.fce, _base_.dad])
