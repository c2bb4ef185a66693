from mmrsod.apis.predicting import objects as objects  # SHIM  # noqa  # fmt: skip
