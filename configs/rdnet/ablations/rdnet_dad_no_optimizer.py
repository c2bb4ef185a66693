# Table V, w/o DO.
_base_ = "../rdnet_swin_eorssd.py"

dad = dict(_base_.dad, optimizer=False)
model = dict(neck=[_base_.rpl, _base_.fce, dad])
