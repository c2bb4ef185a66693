"""The only place that works round third-party packaging. Import it before mmseg."""

import importlib.util
import sys
import warnings
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import NoReturn


class _AbsentOps(ModuleType):
    """Lets `mmcv.ops` import under mmcv-lite, which mmseg needs even when it calls no op."""

    def __getattr__(self, name: str) -> Callable[..., NoReturn]:
        if name.startswith("__"):
            raise AttributeError(name)

        def absent(*args: object, **kwargs: object) -> NoReturn:
            raise RuntimeError(
                f"{name} is a compiled op, which mmcv-lite lacks. Replace mmcv-lite with full "
                "mmcv: pip uninstall mmcv-lite, then pip install 'mmcv>=2.1,<2.2'."
            )

        return absent


# The libraries raise these among themselves; a user can do nothing about them.
warnings.filterwarnings("ignore", "pkg_resources is deprecated")
warnings.filterwarnings("ignore", "``build_loss`` would be deprecated")
warnings.filterwarnings("ignore", "Fail to import ``MultiScaleDeformableAttention``")
warnings.filterwarnings("ignore", r"`torch\.jit\.\w+` is deprecated")

if importlib.util.find_spec("mmcv._ext") is None:
    sys.modules["mmcv._ext"] = _AbsentOps("mmcv._ext")
    sys.modules["mmcv._ext"].__spec__ = ModuleSpec("mmcv._ext", loader=None)
