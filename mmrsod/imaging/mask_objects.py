from mmrsod.geo.geometry import trace_ids as trace_ids  # SHIM  # noqa  # fmt: skip
