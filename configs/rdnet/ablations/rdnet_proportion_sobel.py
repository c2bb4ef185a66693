# Table VIII, "Tradition". The estimate has no weights, so it needs no loss.
_base_ = "../rdnet_swin_eorssd.py"

_base_.model.neck[0].proportion = "sobel"
model = dict(auxiliary_head=None)
