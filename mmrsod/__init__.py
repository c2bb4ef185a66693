"""Salient object detection in optical remote sensing images, as an MMSegmentation plugin."""

from mmrsod import _compat  # noqa: F401
from mmrsod.errors import UserError
from mmrsod.shipped import config_path

__version__ = "0.1.0"
__all__ = ["UserError", "__version__", "config_path"]
