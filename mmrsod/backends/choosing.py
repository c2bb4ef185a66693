from mmrsod.backends.selection import select_backend as backend_of  # SHIM  # noqa  # fmt: skip
from mmrsod.backends.selection import try_built_in_backend as built_in_backend  # SHIM  # noqa  # fmt: skip
