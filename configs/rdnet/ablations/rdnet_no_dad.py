# Table IV: the decoder takes the stem as it is.
_base_ = "../rdnet_swin_eorssd.py"

model = dict(neck=[_base_.rpl, _base_.fce], decode_head=dict(in_channels=(128, 64, 64)))
