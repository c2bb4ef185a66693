from mmrsod.imaging.mask_values import Layers as Layers  # SHIM  # noqa  # fmt: skip
from mmrsod.imaging.mask_values import read_layers as read_layers  # SHIM  # noqa  # fmt: skip
from mmrsod.imaging.mask_values import luminance as luminance  # SHIM  # noqa  # fmt: skip
