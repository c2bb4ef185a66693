from mmrsod.export.int8 import read_calibration_images as calibration_views  # SHIM  # noqa  # fmt: skip
