# Table VI, w/o FE.
_base_ = "../rdnet_swin_eorssd.py"

_base_.model.neck[1].enhancement = False
