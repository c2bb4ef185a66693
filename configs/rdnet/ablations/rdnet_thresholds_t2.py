# Table IX, T2.
_base_ = "../rdnet_swin_eorssd.py"

_base_.model.neck[2].thresholds = (0.1, 0.3)
