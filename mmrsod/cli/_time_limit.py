from mmrsod.cli.arguments import add_time_arguments as add_time_arguments  # SHIM  # noqa  # fmt: skip
from mmrsod.cli.arguments import time_left as time_left  # SHIM  # noqa  # fmt: skip
