from mmrsod.apis.training_options import choose_precision as choose_precision  # SHIM  # noqa  # fmt: skip
