"""Reads `[NAME=]PATH` arguments, names the datasets, and fills in `{dataset}`."""

import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from mmrsod.imaging.layouts import LAYOUT_NAMES, benchmark_named
from mmrsod.utils.errors import UserError

PLACEHOLDER = "{dataset}"
NamedPaths = Sequence[str | Path] | Mapping[str, str | Path]


def split_argument(
    argument: str, exists: Callable[[Path], bool], kind: str, option: str
) -> tuple[str, Path]:
    """Both a name and a path may hold `=`, so take the first reading whose path `exists`."""
    readings = [("", argument)]
    readings += [(argument[:i], argument[i + 1 :]) for i, c in enumerate(argument) if c == "="]
    for name, path in readings:
        # No shell expands the ~ in every NAME=~/maps.
        if path and exists(expanded := Path(os.path.expanduser(path))):
            return name.strip(), expanded
    what = dict(DIR="names no folder", FILE="names no file").get(kind, "does not exist")
    raise UserError(f"{argument} {what}. Give {kind} or NAME={kind}.", option)


def fill(path: str | Path, dataset: str) -> Path:
    return Path(str(path).replace(PLACEHOLDER, dataset)).expanduser()


def check_has_placeholder(path: str | Path, datasets: Collection[str], option: str) -> None:
    """Benchmarks share their stems, so one dataset's files would pass for another's."""
    if len(datasets) > 1 and PLACEHOLDER not in str(path):
        raise UserError(
            f"There are several datasets, but {path} is one place. Write {PLACEHOLDER} in it "
            f"where each one's name goes: {', '.join(datasets)}.",
            option,
        )


def name_datasets(arguments: NamedPaths) -> dict[str, Path]:
    if isinstance(arguments, Mapping):
        given = [(name, Path(path).expanduser()) for name, path in arguments.items()]
    else:
        given = [split_argument(str(one), os.path.exists, "LABELS", "gt") for one in arguments]
    if not given:
        raise UserError("There are no labels to score against.", "gt")
    datasets: dict[str, Path] = {}
    for name, path in given:
        name = name or dataset_name(path)
        if not name.isprintable():
            raise UserError(f"The dataset name {name!r} cannot be printed. Give NAME={path}.", "gt")
        for other in datasets:
            if as_file_name(other).casefold() == as_file_name(name).casefold():
                raise UserError(
                    f"{datasets[other]} and {path} are both named {name!r}, or nearly. Give each "
                    "its own name, as NAME=LABELS.",
                    "gt",
                )
        datasets[name] = path
    return datasets


def dataset_name(path: Path) -> str:
    """The last part of the path that is not a split's or a kind of file's, as `test-labels` is."""
    path = Path(os.path.abspath(path))
    parts = [path.stem if path.is_file() else path.name, *reversed(path.parent.parts[1:])]
    # Some copies of a benchmark have their own names for its folders.
    names = [part for part in parts[:3] if benchmark_named(part)]
    names += [part for part in parts if part.lower() not in LAYOUT_NAMES and part.isprintable()]
    return next(filter(None, names), "data")


def as_file_name(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name)
