# Table IV: F4 and F5 are projected and added. The proportion stays, as DAD needs it.
_base_ = "../rdnet_swin_eorssd.py"

_base_.model.neck[0].interaction = "add"
