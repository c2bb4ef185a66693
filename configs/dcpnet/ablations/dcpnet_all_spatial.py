# Table 4, row 2. That table varies the model without FWBM.
_base_ = "dcpnet_mcim_only.py"

fusion = [dict(mcim, exchange="spatial") for mcim in _base_.model.backbone.fusion]
model = dict(backbone=dict(fusion=fusion))
