"""Finds the configs that ship with the package."""

import difflib
from pathlib import Path

from mmrsod.utils.errors import UserError

_PACKAGE = Path(__file__).resolve().parent
# A wheel has the configs inside the package, and a checkout has them beside it.
CONFIG_DIR = (
    _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"
)


def config_path(name: str) -> str:
    """Return the file of a shipped config.

    Args:
        name: `rdnet_lite_eorssd`, `rdnet/rdnet_lite_eorssd.py` and
            `configs/rdnet/rdnet_lite_eorssd.py` all name the same config.

    Returns:
        The absolute path, as a string, which `_base_` and mmseg's APIs take.
    """
    wanted = Path(name).as_posix().removeprefix("configs/").removesuffix(".py")
    for file in sorted(CONFIG_DIR.rglob("*.py")):
        if wanted in (file.stem, file.relative_to(CONFIG_DIR).with_suffix("").as_posix()):
            return str(file)
    raise UserError(f"{name} is neither a file nor a shipped config. {suggest_configs(wanted)}")


def suggest_configs(name: str) -> str:
    """Return a sentence that names similar configs: runnable ones, unless a base was asked for."""
    stem = Path(name).stem.lower()
    wants_base = name.startswith("_base_/")
    files = [file.relative_to(CONFIG_DIR) for file in CONFIG_DIR.rglob("*.py")]
    files.sort(key=lambda file: (len(file.parts), file))  # a method's configs before its ablations
    names = [file.stem for file in files if (file.parts[0] == "_base_") == wants_base]
    similar = [one for one in names if one.startswith(stem)][:3]
    similar = similar or difflib.get_close_matches(stem, names)
    if not similar:
        return f"The configs are in {CONFIG_DIR}."
    return f"Did you mean {' or '.join(similar)}?"
