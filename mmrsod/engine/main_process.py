from mmrsod.engine.distributed import on_main_process as on_main_process  # SHIM  # noqa  # fmt: skip
