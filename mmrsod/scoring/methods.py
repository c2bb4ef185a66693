"""Turns `[NAME=]DIR` arguments into one named folder per method."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path

from mmrsod.imaging.layouts import BENCHMARKS
from mmrsod.scoring.named_paths import (
    PLACEHOLDER,
    NamedPaths,
    check_has_placeholder,
    fill,
    split_argument,
)
from mmrsod.utils.errors import UserError


def name_methods(arguments: NamedPaths, datasets: Collection[str] = ("",)) -> dict[str, Path]:
    """The folders may hold `{dataset}`, and need to exist for only one of the datasets."""

    def exists(folder: Path) -> bool:
        return any(os.path.isdir(fill(folder, dataset)) for dataset in datasets)

    if isinstance(arguments, Mapping):
        given = [(name, Path(folder).expanduser()) for name, folder in arguments.items()]
        if absent := [folder for _, folder in given if not exists(folder)]:
            raise UserError(f"{absent[0]} is not a folder. Check the path.", "pred")
    else:
        given = [split_argument(str(one), exists, "DIR", "pred") for one in arguments]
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
        check_has_placeholder(folder, datasets, "pred")
        methods[name] = folder
    return methods


def _without_placeholder(part: str) -> str:
    return part.replace(PLACEHOLDER, "").strip("_-. ") if PLACEHOLDER in part else part


def _default_names(folders: list[Path]) -> list[str]:
    """The last part of each path that tells it from the others and is not a benchmark's name."""
    benchmarks = {name.lower() for name in BENCHMARKS}
    paths = []
    for folder in folders:
        parts = map(_without_placeholder, Path(os.path.abspath(folder)).parts)
        paths.append(tuple(part for part in parts if part and part.lower() not in benchmarks))
    while len(set(paths)) > 1 and all(p[1:] and p[-1] == paths[0][-1] for p in paths):
        paths = [parts[:-1] for parts in paths]
    last = [parts[-1] for parts in set(paths)]
    return [parts[-1] if last.count(parts[-1]) == 1 else "/".join(parts[-2:]) for parts in paths]
