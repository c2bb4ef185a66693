from mmrsod.utils.errors import refuse_empty_strings as refuse_empty_strings  # SHIM  # noqa  # fmt: skip
