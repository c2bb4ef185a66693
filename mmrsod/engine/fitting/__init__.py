from mmrsod.engine.time_budget import StepPlan as StepPlan  # SHIM  # noqa  # fmt: skip
