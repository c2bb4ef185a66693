"""Turns `[NAME=]DIR` arguments into one named folder per method."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from mmrsod.imaging.layouts import BENCHMARKS
from mmrsod.utils.errors import UserError


def name_methods(arguments: Sequence[str | Path] | Mapping[str, str | Path]) -> dict[str, Path]:
    if isinstance(arguments, Mapping):
        given = [(name, Path(folder).expanduser()) for name, folder in arguments.items()]
    else:
        given = [_split(str(argument)) for argument in arguments]
    if not given:
        raise UserError("There is no folder of maps to score.", "pred")
    defaults = iter(_default_names([folder for name, folder in given if not name]))
    methods: dict[str, Path] = {}
    for name, folder in given:
        name = name or next(defaults)
        if not name.isprintable():
            raise UserError(f"The method name {name!r} cannot be printed. Give NAME={folder}.")
        if name in methods:
            raise UserError(
                f"{methods[name]} and {folder} are both named {name!r}. "
                "Give each its own name, as NAME=DIR.",
                "pred",
            )
        methods[name] = folder
    return methods


def _split(argument: str) -> tuple[str, Path]:
    """Both a name and a folder may hold `=`, so take the first reading that names a folder."""
    readings = [("", argument)]
    readings += [(argument[:i], argument[i + 1 :]) for i, c in enumerate(argument) if c == "="]
    for name, folder in readings:
        folder = os.path.expanduser(folder)  # no shell expands the ~ in every NAME=~/maps
        if os.path.isdir(folder):
            return name.strip(), Path(folder)
    raise UserError(f"{argument} names no folder. Give DIR or NAME=DIR.", "pred")


def _default_names(folders: list[Path]) -> list[str]:
    """The last part of each path that tells it from the others and is not a benchmark's name."""
    benchmarks = {name.lower() for name in BENCHMARKS}
    paths = [
        tuple(p for p in Path(os.path.abspath(folder)).parts if p.lower() not in benchmarks)
        for folder in folders
    ]
    while len(set(paths)) > 1 and all(p[1:] and p[-1] == paths[0][-1] for p in paths):
        paths = [parts[:-1] for parts in paths]
    last = [parts[-1] for parts in set(paths)]
    return [parts[-1] if last.count(parts[-1]) == 1 else "/".join(parts[-2:]) for parts in paths]
