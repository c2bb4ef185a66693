from mmrsod.imaging.rasters import Georeference as Georeference  # SHIM  # noqa  # fmt: skip
from mmrsod.imaging.rasters import read_georeference as read_georeference  # SHIM  # noqa  # fmt: skip
