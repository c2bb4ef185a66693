from mmrsod.imaging.masks import load_pair as load_pair  # SHIM  # noqa  # fmt: skip
