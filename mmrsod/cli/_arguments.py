from mmrsod.cli.arguments import add_bands_argument as add_bands_argument  # SHIM  # noqa  # fmt: skip
from mmrsod.cli.arguments import add_config_options as add_config_options  # SHIM  # noqa  # fmt: skip
from mmrsod.cli.arguments import add_run_arguments as add_run_arguments  # SHIM  # noqa  # fmt: skip
from mmrsod.cli.arguments import add_speed_arguments as add_speed_arguments  # SHIM  # noqa  # fmt: skip
from mmrsod.cli.arguments import band_numbers as band_numbers  # SHIM  # noqa  # fmt: skip
from mmrsod.cli.arguments import run_arguments as run_arguments  # SHIM  # noqa  # fmt: skip
from mmrsod.cli.arguments import with_config_options as with_config_options  # SHIM  # noqa  # fmt: skip
from mmrsod.cli.arguments import with_flags as with_flags  # SHIM  # noqa  # fmt: skip
