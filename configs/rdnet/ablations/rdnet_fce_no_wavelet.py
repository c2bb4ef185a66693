# Table VI, w/o WI.
_base_ = "../rdnet_swin_eorssd.py"

_base_.model.neck[1].interaction = False
