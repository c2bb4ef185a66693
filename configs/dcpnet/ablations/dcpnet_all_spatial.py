# Table 4, row 2. That table varies the model without FWBM.
_base_ = "dcpnet_mcim_only.py"

_base_.model.backbone.fusion[2].exchange = "spatial"
_base_.model.backbone.fusion[3].exchange = "spatial"
