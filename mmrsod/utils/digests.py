from mmrsod.utils.files import digest_of_bytes as digest_of_bytes  # SHIM  # noqa  # fmt: skip
from mmrsod.utils.files import digest_of_file as digest_of_file  # SHIM  # noqa  # fmt: skip
from mmrsod.utils.files import digest_of_values as digest_of_values  # SHIM  # noqa  # fmt: skip
from mmrsod.utils.files import digest_of_location as digest_of_location  # SHIM  # noqa  # fmt: skip
from mmrsod.utils.files import find_copies as find_copies  # SHIM  # noqa  # fmt: skip
