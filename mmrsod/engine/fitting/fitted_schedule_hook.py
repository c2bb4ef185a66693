from mmrsod.engine.time_budget import apply_time_budget as fit_schedule  # SHIM  # noqa  # fmt: skip
