from mmrsod.visualization.drawing import Panel as Panel  # SHIM  # noqa  # fmt: skip
from mmrsod.visualization.drawing import draw_heatmap as colour_heat  # SHIM  # noqa  # fmt: skip
from mmrsod.visualization.drawing import draw_panels as draw_panels  # SHIM  # noqa  # fmt: skip
