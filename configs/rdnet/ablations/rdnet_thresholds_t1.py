# Table IX, T1.
_base_ = "../rdnet_swin_eorssd.py"

_base_.model.neck[2].thresholds = (0.5, 0.75)
