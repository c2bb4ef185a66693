from mmrsod.visualization.drawing import draw_overlay as draw_overlay  # SHIM  # noqa  # fmt: skip
