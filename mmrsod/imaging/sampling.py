from mmrsod.imaging.rasters import window_shape as window_shape  # SHIM  # noqa  # fmt: skip
from mmrsod.imaging.rasters import iter_windows as cover  # SHIM  # noqa  # fmt: skip
from mmrsod.imaging.rasters import read_sample as sample_of  # SHIM  # noqa  # fmt: skip
