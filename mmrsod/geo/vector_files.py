from mmrsod.geo.object_files import write_objects as write_objects  # SHIM  # noqa  # fmt: skip
from mmrsod.geo.object_files import write_merged as write_merged  # SHIM  # noqa  # fmt: skip
