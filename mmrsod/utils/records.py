from mmrsod.outputs import plan_record as Result  # SHIM  # noqa  # fmt: skip
