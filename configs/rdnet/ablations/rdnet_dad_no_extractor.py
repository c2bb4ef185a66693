# Table V, w/o DE.
_base_ = "../rdnet_swin_eorssd.py"

_base_.model.neck[2].extractor = False
