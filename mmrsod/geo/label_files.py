from mmrsod.geo.object_files import encode_coco as as_coco  # SHIM  # noqa  # fmt: skip
from mmrsod.geo.object_files import encode_labelme as as_labelme  # SHIM  # noqa  # fmt: skip
