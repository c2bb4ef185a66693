from mmrsod.geo.geometry import image_box as frame_of  # SHIM  # noqa  # fmt: skip
from mmrsod.geo.geometry import trace_mask as trace  # SHIM  # noqa  # fmt: skip
from mmrsod.geo.geometry import trace_parts as trace_parts  # SHIM  # noqa  # fmt: skip
