"""Parses `[NAME=]PATH` arguments, and names the datasets and methods that have no name."""

import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from mmrsod.imaging.folders import BENCHMARKS, LAYOUT_NAMES, match_benchmark
from mmrsod.utils.errors import UserError

PLACEHOLDER = "{dataset}"  # in a path, stands for each dataset's name
NamedPaths = Sequence[str | Path] | Mapping[str, str | Path]


def parse_named_paths(
    arguments: NamedPaths, exists: Callable[[Path], bool]
) -> list[tuple[str, Path]]:
    """Return pairs of name and path from a dict, or from a list of `[NAME=]PATH` arguments.

    The name is empty where none is given. Both a name and a path may contain `=`, so an argument
    is split where that leaves a path that `exists`, and otherwise at its last `=`.
    """
    if isinstance(arguments, Mapping):
        return [(name, _expand_user(path)) for name, path in arguments.items()]
    pairs = []
    for text in map(str, arguments):
        splits = [("", text)]
        splits += [(text[:i].strip(), text[i + 1 :]) for i in range(len(text)) if text[i] == "="]
        candidates = [(name, _expand_user(path)) for name, path in splits if path]
        if not candidates:
            raise UserError("A path is empty. Give PATH or NAME=PATH.")
        pairs.append(next((pair for pair in candidates if exists(pair[1])), candidates[-1]))
    return pairs


def _expand_user(path: str | Path) -> Path:
    """Expand `~`, which shells do not reliably do in `NAME=~/maps`."""
    return Path(os.path.expanduser(path))


def check_printable(name: str, path: Path, *options: str) -> None:
    """Refuse a name, such as one with a line break, that would break the tables."""
    if not name.isprintable():
        raise UserError(f"The name {name!r} cannot be printed. Give NAME={path}.", *options)


def fill_placeholder(path: str | Path, dataset: str) -> Path:
    """Replace `{dataset}` in a path with the dataset's name."""
    return _expand_user(str(path).replace(PLACEHOLDER, dataset))


def check_has_placeholder(path: str | Path, datasets: Collection[str], option: str) -> None:
    """Refuse one path for several datasets.

    The benchmarks share their stems, so one dataset's files would be taken for another's.
    """
    if len(datasets) > 1 and PLACEHOLDER not in str(path):
        raise UserError(
            f"There are several datasets, but {path} is the same for all. Write {PLACEHOLDER} in "
            f"it where each one's name goes: {', '.join(datasets)}.",
            option,
        )


def to_file_name(name: str) -> str:
    """Replace the characters of a name that are unsafe in a file name."""
    return re.sub(r"[^\w-]+", "_", name)


def name_datasets(arguments: NamedPaths) -> dict[str, Path]:
    """Return the path of each dataset's labels, by the dataset's name."""
    datasets: dict[str, Path] = {}
    for name, path in parse_named_paths(arguments, os.path.exists):
        if not os.path.exists(path):
            raise UserError(f"{path} does not exist. Give LABELS or NAME=LABELS.", "gt")
        name = name or default_dataset_name(path)
        check_printable(name, path, "gt")
        for other in datasets:  # each gets a subfolder of the report
            if to_file_name(other).casefold() == to_file_name(name).casefold():
                raise UserError(
                    f"{datasets[other]} and {path} are both named {name!r}, apart from case and "
                    "punctuation. Give each its own name, as NAME=LABELS.",
                    "gt",
                )
        datasets[name] = path
    if not datasets:
        raise UserError("There are no labels to score against.", "gt")
    return datasets


def default_dataset_name(path: Path) -> str:
    """Name a dataset after the path of its labels.

    The name is a benchmark's, if one of the last three parts of the path is. Otherwise it is the
    last part that is not a standard folder name such as `test-labels`.
    """
    path = Path(os.path.abspath(path))
    parts = [path.stem if path.is_file() else path.name, *reversed(path.parent.parts[1:])]
    names = [part for part in parts[:3] if match_benchmark(part)]
    names += [part for part in parts if part.lower() not in LAYOUT_NAMES and part.isprintable()]
    return next(filter(None, names), "data")


def name_methods(arguments: NamedPaths, datasets: Collection[str] = ("",)) -> dict[str, Path]:
    """Return each method's folder of maps, by the method's name.

    A folder may contain `{dataset}`, and needs to exist for only one of the datasets.
    """

    def exists(folder: Path) -> bool:
        return any(os.path.isdir(fill_placeholder(folder, dataset)) for dataset in datasets)

    pairs = parse_named_paths(arguments, exists)
    if not pairs:
        raise UserError("There is no folder of maps to score.", "pred")
    default_names = iter(_default_method_names([folder for name, folder in pairs if not name]))
    methods: dict[str, Path] = {}
    for name, folder in pairs:
        if not exists(folder):
            argument = f"{name}={folder}" if name else folder
            raise UserError(f"{argument} names no folder. Give DIR or NAME=DIR.", "pred")
        name = name or next(default_names)
        check_printable(name, folder, "pred")
        if name in methods:
            raise UserError(
                f"{methods[name]} and {folder} are both named {name!r}. "
                "Give each its own name, as NAME=DIR.",
                "pred",
            )
        check_has_placeholder(folder, datasets, "pred")
        methods[name] = folder
    return methods


def _default_method_names(folders: list[Path]) -> list[str]:
    """Name each folder by the last part of its path that tells it from the others."""
    paths = [_parts_without_dataset(folder) for folder in folders]
    # Drop the last part while all share it, as in A/maps and B/maps.
    while len(set(paths)) > 1 and all(len(p) > 1 and p[-1] == paths[0][-1] for p in paths):
        paths = [parts[:-1] for parts in paths]
    last_parts = [parts[-1] for parts in set(paths)]
    return [
        parts[-1] if last_parts.count(parts[-1]) == 1 else "/".join(parts[-2:]) for parts in paths
    ]


def _parts_without_dataset(folder: Path) -> tuple[str, ...]:
    """Split a path into its parts, leaving out `{dataset}` and the benchmarks' names."""
    benchmarks = {name.lower() for name in BENCHMARKS}
    parts = (
        part.replace(PLACEHOLDER, "").strip("_-. ") if PLACEHOLDER in part else part
        for part in Path(os.path.abspath(folder)).parts
    )
    return tuple(part for part in parts if part and part.lower() not in benchmarks)
