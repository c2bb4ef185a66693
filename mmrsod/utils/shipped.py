from pathlib import Path

from mmrsod.formats.graph_metadata import GRAPH_SUFFIXES as GRAPH_SUFFIXES  # SHIM  # noqa  # fmt: skip
from mmrsod.formats.graph_metadata import is_graph as is_graph  # SHIM  # noqa  # fmt: skip
from mmrsod.shipped_configs import CONFIG_DIR as CONFIG_DIR  # SHIM  # noqa  # fmt: skip
from mmrsod.shipped_configs import config_path as config_path  # SHIM  # noqa  # fmt: skip
from mmrsod.shipped_configs import suggest_configs as suggest_configs  # SHIM  # noqa  # fmt: skip

_PACKAGE = Path(__file__).resolve().parents[1]
SHIPPED = "shipped"  # the model's name wherever a config or a model file may stand
SHIPPED_MODEL = _PACKAGE / "weights" / "shipped.safetensors"
SHIPPED_GRAPH = _PACKAGE / "weights" / "shipped_layers.onnx"  # its layers, without the weights
