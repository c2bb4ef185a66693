# Table V, w/o DO.
_base_ = "../rdnet_swin_eorssd.py"

_base_.model.neck[2].optimizer = False
