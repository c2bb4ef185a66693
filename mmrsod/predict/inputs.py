"""Finds the inputs, and gives each a stem of its own for its results."""

import itertools
import os
import sys
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mmrsod.imaging.maps import is_marked
from mmrsod.imaging.pairing import SUFFIXES, files_by_class, no_images_error, stem_of, stems_of
from mmrsod.utils.errors import UserError, some_of

# Formats that cannot be read are inputs too, so that they are named and not passed over.
_UNREAD_SUFFIXES = {".heic", ".heif", ".jxl"}
MERGED_STEM = "all_objects"  # of the layer with all inputs' objects, so no input gets it


class Input(NamedTuple):
    path: Path
    stem: str
    version: tuple[int, int] | None  # its size and date when it was found

    def check_is_unchanged(self) -> None:
        if _version_of(self.path) != self.version:
            raise UserError(f"{self.path} changed during the run. Run it again.")


def _version_of(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if os.path.isfile(path) else None


def find_inputs(paths: Sequence[str | Path], out: Path) -> list[Input]:
    wanted: dict[Path, str] = {}
    for path in (Path(path).expanduser() for path in paths):
        wanted |= _folder_inputs(path, out) if path.is_dir() else {path: path.stem}
    found = list({path.parent.resolve() / path.name: path for path in wanted}.values())
    stems = output_stems(found, [wanted[path] for path in found])
    return [Input(path, stem, _version_of(path)) for path, stem in zip(found, stems, strict=True)]


def _folder_inputs(folder: Path, out: Path) -> dict[Path, str]:
    """With their stems."""
    entries = [path for path in sorted(folder.iterdir()) if not path.name.startswith(".")]
    is_out = out.exists() and folder.samefile(out)
    files = [
        path
        for path in entries
        if path.suffix.lower() in SUFFIXES | _UNREAD_SUFFIXES
        and not path.is_dir()
        and not (is_out and is_marked(path))
    ]
    if not files:
        return _class_inputs(folder, out)
    if inner := [
        path.name for path in entries if path.is_dir() and path.resolve() != out.resolve()
    ]:
        print(f"Not searching the subfolders of {folder}: {some_of(inner)}", file=sys.stderr)
    return {path: path.stem for path in files}


def _class_inputs(folder: Path, out: Path) -> dict[Path, str]:
    found = files_by_class(folder, SUFFIXES | _UNREAD_SUFFIXES)
    files = [path for path in found if path.parent.resolve() != out.resolve()]
    if not files:
        raise no_images_error(folder)
    if folder.resolve() == out.resolve():
        raise UserError(f"Maps in {folder} would hide its subfolders. Write elsewhere.", "out")
    return dict(zip(files, stems_of(files), strict=True))


def _as_disks_compare(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def stems_for(path: Path) -> list[str]:
    """Every stem that `output_stems` may give it, depending on the other inputs."""
    parts = Path(os.path.abspath(path)).parts[1:]
    own = [path.stem, stem_of(Path(*parts), with_class=True)]
    return [*own, *("_".join(parts[-depth:]) for depth in range(1, len(parts) + 1))]


def output_stems(inputs: Sequence[Path], wanted: Sequence[str] = ()) -> list[str]:
    """Each input's stem; where two would clash, its whole name, and then its folders too."""
    parts = [Path(os.path.abspath(path)).parts[1:] for path in inputs]
    stems = list(wanted) or [path.stem for path in inputs]
    for depth in range(1, max(map(len, parts), default=0) + 1):
        counts = Counter(map(_as_disks_compare, [*stems, MERGED_STEM]))
        stems = [
            "_".join(own[-depth:]) if counts[_as_disks_compare(stem)] > 1 else stem
            for stem, own in zip(stems, parts, strict=True)
        ]
    taken: set[str] = set()
    for index, stem in enumerate(stems):  # paths that differ only in case get a number
        names = itertools.chain([stem], (f"{stem}_{n}" for n in itertools.count(2)))
        stems[index] = next(name for name in names if _as_disks_compare(name) not in taken)
        taken.add(_as_disks_compare(stems[index]))
    return stems
