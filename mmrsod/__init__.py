"""Salient object detection in optical remote sensing images, as an MMSegmentation plugin."""

from typing import TYPE_CHECKING

from mmrsod.formats.input_size import resolve_input_size
from mmrsod.shipped_configs import config_path
from mmrsod.utils import _compat  # noqa: F401
from mmrsod.utils.errors import UserError
from mmrsod.utils.version import __version__

__all__ = [
    "Predictor",
    "UserError",
    "__version__",
    "config_path",
    "evaluate",
    "list_models",
    "resolve_input_size",
    "test",
    "train",
]

if TYPE_CHECKING:
    from mmrsod.apis import Predictor, evaluate, list_models, test, train
else:

    def __getattr__(name: str) -> object:
        """Import the API on first use, so that `import mmrsod` needs no torch."""
        if name not in __all__:
            raise AttributeError(f"module 'mmrsod' has no attribute {name!r}")
        from mmrsod import apis

        return getattr(apis, name)
