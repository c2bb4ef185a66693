# Table VIII, "Attention".
_base_ = "../rdnet_swin_eorssd.py"

rpl = dict(_base_.rpl, proportion="attention")
model = dict(neck=[rpl, _base_.fce, _base_.dad])
