"""Finds the inputs, and gives each outputs that replace nothing of the user's."""

import itertools
import os
import sys
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mmrsod.errors import UserError, some_of
from mmrsod.imaging.maps import MARK, check_is_ours, mark_for, mark_in
from mmrsod.imaging.pairing import SUFFIXES
from mmrsod.inference.scenes.kinds import Kind
from mmrsod.inference.settings import Products

_SUFFIXES = SUFFIXES | {".vrt", ".gtiff", ".img", ".ntf", ".j2k"}
# Formats that cannot be read are inputs too, so that they are named and not passed over.
_UNREAD_SUFFIXES = {".heic", ".heif", ".jxl", ".avif"}


class Job(NamedTuple):
    source: Path
    kind: Kind
    map: Path
    mask: Path | None
    overlay: Path | None
    polygons: Path | None

    @property
    def mark(self) -> str:
        return mark_for(self.source)

    @property
    def outputs(self) -> list[Path]:
        return [path for path in (self.map, self.mask, self.overlay, self.polygons) if path]


def find_inputs(paths: Sequence[str | Path], out: Path) -> list[Path]:
    found: list[Path] = []
    for path in (Path(path).expanduser() for path in paths):
        found += _folder_inputs(path, out) if path.is_dir() else [path]
    return list({path.parent.resolve() / path.name: path for path in found}.values())


def _folder_inputs(folder: Path, out: Path) -> list[Path]:
    entries = [path for path in sorted(folder.iterdir()) if not path.name.startswith(".")]
    is_out = out.exists() and folder.samefile(out)
    files = [
        path
        for path in entries
        if path.suffix.lower() in _SUFFIXES | _UNREAD_SUFFIXES
        and not path.is_dir()
        and not (is_out and mark_in(path))
    ]
    if not files:
        raise UserError(f"{folder} holds no pictures (subfolders are not searched).")
    if inner := [
        path.name for path in entries if path.is_dir() and path.resolve() != out.resolve()
    ]:
        print(f"Not searching the subfolders of {folder}: {some_of(inner)}", file=sys.stderr)
    return files


def _as_disks_compare(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def output_stems(inputs: Sequence[Path]) -> list[str]:
    """Each input's stem; where two would clash, its whole name, and then its folders too."""
    parts = [Path(os.path.abspath(path)).parts[1:] for path in inputs]
    stems = [path.stem for path in inputs]
    for depth in range(1, max(map(len, parts), default=0) + 1):
        counts = Counter(map(_as_disks_compare, stems))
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


def make_job(source: Path, kind: Kind, stem: str, out: Path, products: Products) -> Job:
    georeferenced = kind is Kind.GEOREFERENCED
    name = stem + (".tif" if georeferenced else ".png")
    return Job(
        source,
        kind,
        out / name,
        out / "masks" / name if products.mask else None,
        out / "overlays" / f"{stem}.png" if products.overlay else None,
        out / f"{stem}.{products.polygons}" if products.polygons and georeferenced else None,
    )


def check_nothing_is_lost(jobs: Sequence[Job], inputs: Sequence[Path]) -> None:
    def identity(path: Path) -> tuple[int, int]:
        return path.stat().st_dev, path.stat().st_ino

    sources = {identity(path) for path in inputs if os.path.exists(path)}
    for job in jobs:
        for path in filter(os.path.exists, job.outputs):
            if identity(path) in sources:
                raise UserError(
                    f"A result would replace the input {path}. Write to another folder."
                )
            check_is_ours(path)
            if mark_in(path) not in (MARK, job.mark):
                raise UserError(
                    f"{path} is the result of an input with another path than {job.source}. "
                    "Remove it, or write to another folder."
                )


def check_polygons_are_unedited(job: Job) -> None:
    """They are written before their map, so a later date means that someone has worked on them."""
    if not (job.polygons and os.path.exists(job.polygons)):
        return
    if not job.map.exists() or job.polygons.stat().st_mtime > job.map.stat().st_mtime:
        raise UserError(
            f"{job.polygons} may have been edited since mmrsod wrote it. Move or remove it, or "
            "write to another folder."
        )
