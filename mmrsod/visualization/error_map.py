from mmrsod.visualization.drawing import draw_error_map as draw_error_map  # SHIM  # noqa  # fmt: skip
