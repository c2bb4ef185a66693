from mmrsod.imaging.folders import BENCHMARKS as BENCHMARKS  # SHIM  # noqa  # fmt: skip
from mmrsod.imaging.folders import LAYOUTS as LAYOUTS  # SHIM  # noqa  # fmt: skip
from mmrsod.imaging.folders import LAYOUT_NAMES as LAYOUT_NAMES  # SHIM  # noqa  # fmt: skip
from mmrsod.imaging.folders import Split as Split  # SHIM  # noqa  # fmt: skip
from mmrsod.imaging.folders import match_benchmark as benchmark_named  # SHIM  # noqa  # fmt: skip
from mmrsod.imaging.folders import find_split as find_split  # SHIM  # noqa  # fmt: skip
from mmrsod.imaging.folders import offline_copies as offline_copies  # SHIM  # noqa  # fmt: skip
