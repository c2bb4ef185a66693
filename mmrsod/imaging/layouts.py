"""The benchmarks' official splits, and the folder layouts in which they circulate."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from mmrsod.utils.errors import UserError, some_of

BENCHMARKS = {
    "ORSSD": {"train": 600, "test": 200},
    "EORSSD": {"train": 1400, "test": 600},
    "ORSI-4199": {"train": 2000, "test": 2199},
}
LAYOUTS = (
    ("{split}-images", "{split}-labels"),
    ("Image-{split}", "GT-{split}"),
    ("{split}/image", "{split}/GT"),
    ("{split}_Image", "{split}_GT"),
    ("{split}set/images", "{split}set/gt"),
    ("{split}/images", "{split}/lables"),  # sic
    ("{split}/images", "{split}/labels"),
    ("{split}/images", "{split}/masks"),
)
# The names, in lower case, of folders that hold a split or a kind of file, and never a class.
LAYOUT_NAMES = frozenset(
    part.format(split=split).lower()
    for layout in LAYOUTS
    for folder in layout
    for part in folder.split("/")
    for split in ("train", "val", "test", "training", "valid", "validation", "testing")
)
_COPY_SUFFIXES = ("_90", "_180", "_270", "_fl", "_fl90", "_fl180", "_fl270")


class Split(NamedTuple):
    image_dir: Path
    mask_dir: Path


def benchmark_named(name: str) -> str | None:
    """The benchmark whose name this is, in any case and with any punctuation."""
    key = re.sub(r"[\W_]", "", name).upper().replace("ORS4199", "ORSI4199")  # papers write both
    return next((known for known in BENCHMARKS if known.replace("-", "") == key), None)


def _subfolder(root: Path, relative: str) -> Path | None:
    """Follow `relative` in any case, as the copies made on Windows allow."""
    for part in relative.lower().split("/"):
        matches = [path for path in root.iterdir() if path.name.lower() == part and path.is_dir()]
        if not matches:
            return None
        if len(matches) > 1:
            raise UserError(f"{matches[0]} and {matches[1]} differ only in case. Keep one.")
        root = matches[0]
    return root


def find_split(root: str | Path, split: str) -> Split:
    """Find the image and mask folders of `train` or `test` under a dataset's folder."""
    root = Path(root)
    if not root.is_dir():
        raise UserError(f"{root} is not a folder. Give one dataset's folder.", "data_root")
    layouts = [[name.format(split=split) for name in layout] for layout in LAYOUTS]
    folders = [[_subfolder(root, name) for name in layout] for layout in layouts]
    found = [Split(images, masks) for images, masks in folders if images and masks]
    if len(found) > 1:
        raise UserError(
            f"{root} holds two {split} splits, with masks in {found[0].mask_dir} and "
            f"{found[1].mask_dir}. Keep one."
        )
    if not found:
        present = sorted(path.name for path in root.iterdir() if path.is_dir())
        raise UserError(
            f"{root} holds no {split} split (its folders: {some_of(present, 8) or 'none'}). "
            "Give one dataset's folder, which has one of these pairs:\n"
            + "\n".join(f"  {images}/  {masks}/" for images, masks in layouts),
            "data_root",
        )
    return found[0]


def offline_copies(stems: Collection[str]) -> dict[str, str]:
    """Map the flipped and turned copies in an offline-augmented set to their originals.

    Only a full set of seven counts: `tile_90` beside `tile` may be an image of its own.
    """
    known = set(stems)
    return {
        stem + suffix: stem
        for stem in known
        if all(stem + suffix in known for suffix in _COPY_SUFFIXES)
        for suffix in _COPY_SUFFIXES
    }
