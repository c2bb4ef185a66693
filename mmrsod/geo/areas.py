from mmrsod.geo.geometry import bounding_window as window_around  # SHIM  # noqa  # fmt: skip
from mmrsod.geo.geometry import intersects_window as comes_near  # SHIM  # noqa  # fmt: skip
from mmrsod.geo.geometry import pixels_inside as pixels_inside  # SHIM  # noqa  # fmt: skip
