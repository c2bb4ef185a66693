from mmrsod.engine.runner import open_runner as open_runner  # SHIM  # noqa  # fmt: skip
