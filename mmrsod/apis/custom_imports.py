"""Imports the modules that a config names, wherever the command is run."""

import os
import sys
import traceback
from importlib.machinery import PathFinder
from importlib.util import find_spec

from mmengine.config import Config
from mmengine.utils import import_modules_from_strings

from mmrsod.utils.config_sources import source_files
from mmrsod.utils.errors import UserError, first_line

_FOLDERS = "custom_import_folders"  # for a run's stored config, which lies elsewhere
_homes: dict[str, str] = {}  # of the packages that were not installed


def import_custom_modules(cfg: Config) -> None:
    """What is not installed is looked for beside the config and its bases, then in this folder."""
    settings = cfg.get("custom_imports") or {}
    names = settings.get("imports") or []
    for name in [names] if isinstance(names, str) else names:
        _make_importable(name.partition(".")[0], cfg)
        try:
            import_modules_from_strings(**dict(settings, imports=name))
        except ImportError as error:
            raise UserError(
                f"{name}, in the custom_imports of {cfg.filename}, cannot be imported "
                f"({first_line(error.__context__ or error)}). Install what is missing, or put it "
                "beside the config."
            ) from error
        except Exception as error:  # the user's code can fail in any way
            raise UserError(
                f"{name}, in the custom_imports of {cfg.filename}, fails as it is imported "
                f"({type(error).__name__}: {first_line(error)}{_place_of(error, name)})."
            ) from error


def _make_importable(package: str, cfg: Config) -> None:
    if package not in _homes and (package in sys.modules or find_spec(package)):
        return
    recorded = cfg.get(_FOLDERS, [])
    folders = [*(str(path.parent) for path in source_files(cfg)), *recorded, os.getcwd()]
    home = next((folder for folder in folders if PathFinder.find_spec(package, [folder])), None)
    if home is None:
        return
    home = os.path.realpath(home)
    if package in sys.modules and _homes[package] != home:
        raise UserError(
            f"{cfg.filename} needs the {package} in {home}, but the one in {_homes[package]} is "
            "imported already. Rename one of them, or run the configs separately."
        )
    _homes[package] = home
    cfg[_FOLDERS] = list(dict.fromkeys([*recorded, home]))
    if home not in sys.path:
        sys.path.append(home)  # last, to hide nothing; and for good, since workers import too


def _place_of(error: Exception, module: str) -> str:
    """The last line of the user's package on the way to the error."""
    frames = [
        f", in {frame.f_code.co_filename}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] == module.partition(".")[0]
    ]
    return frames[-1] if frames else ""
