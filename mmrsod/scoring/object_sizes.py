from mmrsod.scoring.groups import bin_names as bin_names  # SHIM  # noqa  # fmt: skip
from mmrsod.scoring.groups import size_bin as size_bin  # SHIM  # noqa  # fmt: skip
