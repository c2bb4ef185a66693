from mmrsod.engine.wrappers import compile_layers as compile_layers  # SHIM  # noqa  # fmt: skip
