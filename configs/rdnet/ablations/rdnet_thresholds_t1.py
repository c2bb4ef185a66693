# Table IX, T1.
_base_ = "../rdnet_swin_eorssd.py"

dad = dict(_base_.dad, thresholds=(0.5, 0.75))
model = dict(neck=[_base_.rpl, _base_.fce, dad])
