from mmrsod.predict.tiling import tile_offsets as spans  # SHIM  # noqa  # fmt: skip
