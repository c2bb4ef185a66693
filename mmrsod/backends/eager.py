from mmrsod.backends.pytorch import EagerBackend as EagerBackend  # SHIM  # noqa  # fmt: skip
