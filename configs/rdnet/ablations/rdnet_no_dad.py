# Table IV: the decoder takes the stem as it is.
_base_ = "../rdnet_swin_eorssd.py"

del _base_.model.neck[2]
model = dict(decode_head=dict(in_channels=(128, 64, 64)))
