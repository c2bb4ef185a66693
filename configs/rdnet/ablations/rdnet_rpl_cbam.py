# Table X, CBAM.
_base_ = "../rdnet_swin_eorssd.py"

_base_.model.neck[0].interaction = "cbam"
