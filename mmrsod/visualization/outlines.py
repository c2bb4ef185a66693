from mmrsod.visualization.drawing import draw_outlines as draw_outlines  # SHIM  # noqa  # fmt: skip
