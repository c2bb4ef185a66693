from mmrsod.formats.graph_metadata import GRAPH_SUFFIXES as GRAPH_SUFFIXES  # SHIM  # noqa  # fmt: skip
from mmrsod.formats.graph_metadata import is_graph as is_graph  # SHIM  # noqa  # fmt: skip
from mmrsod.shipped_configs import CONFIG_DIR as CONFIG_DIR  # SHIM  # noqa  # fmt: skip
from mmrsod.shipped_configs import config_path as config_path  # SHIM  # noqa  # fmt: skip
from mmrsod.shipped_configs import suggest_configs as suggest_configs  # SHIM  # noqa  # fmt: skip
from mmrsod.zoo import SHIPPED as SHIPPED  # SHIM  # noqa  # fmt: skip
from mmrsod.zoo import SHIPPED_MODEL as SHIPPED_MODEL  # SHIM  # noqa  # fmt: skip
from mmrsod.zoo import SHIPPED_GRAPH as SHIPPED_GRAPH  # SHIM  # noqa  # fmt: skip
