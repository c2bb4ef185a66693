"""Everything that importing mmrsod changes in the process.

It supplies a stand-in for the compiled ops that mmcv-lite lacks, explains an mmcv version that
mmseg refuses, turns off telemetry, and hides four warnings. The first two are import hooks, because
they must act when mmseg is imported, and most commands never import it.
"""

import os
import re
import sys
import warnings
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from mmrsod.utils.errors import UserError


def _absent_op(name: str) -> Callable[..., NoReturn]:
    """Return a stand-in for one compiled op, which raises only if it is called."""
    if name.startswith("__"):
        raise AttributeError(name)

    def absent(*args: object, **kwargs: object) -> NoReturn:
        raise RuntimeError(
            f"{name} is a compiled op, which mmcv-lite lacks. Replace mmcv-lite with full mmcv: "
            "pip uninstall mmcv-lite, then pip install 'mmcv>=2.1,<2.2'."
        )

    return absent


class _StandInForOps:
    """Supplies the `mmcv._ext` that mmseg imports even when it calls no compiled op."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name == "mmcv._ext" else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = _absent_op


def _has_onedl_mmseg() -> bool:
    """Return whether the OneDL fork of mmseg is installed, which accepts newer mmcv versions."""
    from importlib.metadata import distributions  # slow to import

    return any(True for _ in distributions(name="onedl-mmsegmentation"))


class _MmcvCheck:
    """Checks mmcv's version just before mmseg does, whose message always asks for a newer one."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name != "mmseg":
            return
        import mmcv  # mmseg is about to import it too

        release = tuple(int(number) for number in re.findall(r"\d+", mmcv.__version__)[:2])
        if release < (2, 0) or (release >= (2, 2) and not _has_onedl_mmseg()):
            raise UserError(
                f"mmseg needs an mmcv 2 under 2.2, but {Path(mmcv.__file__).parent} is "
                f"{mmcv.__version__}. Remove it, then run: pip install 'mmcv-lite>=2.1,<2.2'"
            )


sys.meta_path.insert(0, _MmcvCheck())
# Last in line, so that it is asked only when full mmcv is absent.
sys.meta_path.append(_StandInForOps())

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # here, since torch may be the first to import it

# The libraries raise these among themselves; a user can do nothing about them.
for _message in (
    "pkg_resources is deprecated",
    "``build_loss`` would be deprecated",
    "Fail to import ``MultiScaleDeformableAttention``",
    r"`torch\.jit\.\w+` is deprecated",
):
    warnings.filterwarnings("ignore", _message)
