from mmrsod.labels.dataset import labelled_area as area_of  # SHIM  # noqa  # fmt: skip
from mmrsod.labels.dataset import hold_out as hold_out  # SHIM  # noqa  # fmt: skip
from mmrsod.labels.dataset import objects_in_area as objects_in_area  # SHIM  # noqa  # fmt: skip
