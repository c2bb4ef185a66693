from mmrsod.engine.hooks.visualization_hook import FeatureRecorder as FeatureRecorder  # SHIM  # noqa  # fmt: skip
from mmrsod.engine.hooks.visualization_hook import heat_map as heat_map  # SHIM  # noqa  # fmt: skip
