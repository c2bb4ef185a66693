from mmrsod.predict.tiling import plan_tiles as choose_view  # SHIM  # noqa  # fmt: skip
