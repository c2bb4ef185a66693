# Table X, SE.
_base_ = "../rdnet_swin_eorssd.py"

_base_.model.neck[0].interaction = "se"
