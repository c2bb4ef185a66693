from mmrsod.scoring.object_metrics import ObjectCounts as ObjectCounts  # SHIM  # noqa  # fmt: skip
from mmrsod.scoring.object_metrics import match_objects as match_objects  # SHIM  # noqa  # fmt: skip
