# Table VIII, "Tradition". The estimate has no weights, so it needs no loss.
_base_ = "../rdnet_swin_eorssd.py"

rpl = dict(_base_.rpl, proportion="sobel")
model = dict(neck=[rpl, _base_.fce, _base_.dad], auxiliary_head=None)
