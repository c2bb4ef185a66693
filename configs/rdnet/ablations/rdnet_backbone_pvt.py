# Table VII.
_base_ = "../rdnet_swin_eorssd.py"

rpl = dict(_base_.rpl, in_channels=(320, 512))
fce = dict(_base_.fce, in_channels=(64, 128))
dad = dict(_base_.dad, in_channels=64)
model = dict(backbone=dict(model_name="pvt_v2_b2.in1k"), neck=[rpl, fce, dad])
