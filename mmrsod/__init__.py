"""Salient object detection in optical remote sensing images, as an MMSegmentation plugin."""

from typing import TYPE_CHECKING

from mmrsod import _compat  # noqa: F401
from mmrsod.errors import UserError
from mmrsod.shipped import config_path
from mmrsod.version import __version__

__all__ = ["Predictor", "UserError", "__version__", "config_path"]

if TYPE_CHECKING:
    from mmrsod.predict.predictor import Predictor
else:

    def __getattr__(name: str) -> object:
        """Import torch only when `Predictor` is asked for."""
        if name != "Predictor":
            raise AttributeError(f"module 'mmrsod' has no attribute {name!r}")
        from mmrsod.predict.predictor import Predictor

        return Predictor
