# Table IX, T2.
_base_ = "../rdnet_swin_eorssd.py"

dad = dict(_base_.dad, thresholds=(0.1, 0.3))
model = dict(neck=[_base_.rpl, _base_.fce, dad])
