# Table V, w/o DE.
_base_ = "../rdnet_swin_eorssd.py"

dad = dict(_base_.dad, extractor=False)
model = dict(neck=[_base_.rpl, _base_.fce, dad])
