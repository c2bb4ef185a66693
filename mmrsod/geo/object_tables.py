from mmrsod.geo.object_files import encode_csv as as_csv  # SHIM  # noqa  # fmt: skip
