# Table IV: F2 and F3 are projected and added.
_base_ = "../rdnet_swin_eorssd.py"

_base_.model.neck[1].update(interaction=False, enhancement=False)
