# Table 4, row 3. That table varies the model without FWBM.
_base_ = "dcpnet_mcim_only.py"

_base_.model.backbone.fusion[0].exchange = "channel"
_base_.model.backbone.fusion[1].exchange = "channel"
