from mmrsod.geo.object_filter import ObjectFilter as ObjectRules  # SHIM  # noqa  # fmt: skip
