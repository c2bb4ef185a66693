"""Finds the configs and the trained model that ship with the package."""

import difflib
from pathlib import Path

from mmrsod.utils.errors import UserError

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds them inside the package, a checkout beside it.
CONFIG_DIR = (
    _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"
)
SHIPPED = "shipped"  # the model's name wherever a config or a model file may stand
SHIPPED_MODEL = _PACKAGE / "weights" / "shipped.safetensors"
SHIPPED_GRAPH = _PACKAGE / "weights" / "shipped_layers.onnx"  # its layers, without the weights
GRAPH_SUFFIXES = (".onnx", ".xml")


def is_graph(model: str | Path) -> bool:
    return Path(model).suffix.lower() in GRAPH_SUFFIXES


def config_path(name: str) -> str:
    """Return the file of a shipped config.

    `rdnet_lite_eorssd`, `rdnet/rdnet_lite_eorssd.py` and `configs/rdnet/rdnet_lite_eorssd.py`
    all name the same one.
    """
    wanted = Path(name).as_posix().removeprefix("configs/").removesuffix(".py")
    files = sorted(CONFIG_DIR.rglob("*.py"))
    for file in files:
        if wanted in (file.stem, file.relative_to(CONFIG_DIR).with_suffix("").as_posix()):
            return str(file)
    raise UserError(f"{name} is neither a file nor a shipped config. {suggest_configs(wanted)}")


def suggest_configs(name: str) -> str:
    """Return a sentence that names similar configs: runnable ones, unless a base was asked for."""
    stem, wants_base = Path(name).stem.lower(), name.startswith("_base_/")
    files = [file.relative_to(CONFIG_DIR) for file in CONFIG_DIR.rglob("*.py")]
    files.sort(key=lambda file: (len(file.parts), file))  # a method's configs before its ablations
    names = [file.stem for file in files if (file.parts[0] == "_base_") == wants_base]
    close = [one for one in names if one.startswith(stem)][:3]
    close = close or difflib.get_close_matches(stem, names)
    return f"Did you mean {' or '.join(close)}?" if close else f"The configs are in {CONFIG_DIR}."
