# Table VII.
_base_ = "../rdnet_swin_eorssd.py"

model = dict(backbone=dict(model_name="pvt_v2_b2.in1k"))
_base_.model.neck[0].in_channels = (320, 512)
_base_.model.neck[1].in_channels = (64, 128)
_base_.model.neck[2].in_channels = 64
