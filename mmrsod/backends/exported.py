from mmrsod.backends.graph import ExportedBackend as ExportedBackend  # SHIM  # noqa  # fmt: skip
