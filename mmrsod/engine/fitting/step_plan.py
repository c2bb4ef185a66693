from mmrsod.engine.time_budget import StepPlan as StepPlan  # SHIM  # noqa  # fmt: skip
from mmrsod.engine.resume import STEPS_KEY as KEY  # SHIM  # noqa  # fmt: skip
