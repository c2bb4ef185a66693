from mmrsod.utils.files import acquire_lock as acquire_lock  # SHIM  # noqa  # fmt: skip
from mmrsod.utils.files import may_be_locked as may_be_locked  # SHIM  # noqa  # fmt: skip
from mmrsod.utils.files import make_subfolder as make_subfolder  # SHIM  # noqa  # fmt: skip
