from mmrsod.predict.tiling import pad_symmetric as mirror_out  # SHIM  # noqa  # fmt: skip
