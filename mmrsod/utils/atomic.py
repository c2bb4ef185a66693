from mmrsod.utils.files import atomic_write as atomic_write  # SHIM  # noqa  # fmt: skip
from mmrsod.utils.files import partial_path as partial_path  # SHIM  # noqa  # fmt: skip
