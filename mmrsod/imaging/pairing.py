"""Lists the pictures of a folder and pairs them with their masks by stem."""

import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from mmrsod.errors import UserError, some_of

SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".bmp", ".tif", ".tiff", ".webp", ".gif"}
    | {".pbm", ".pgm", ".ppm", ".avif", ".jp2", ".j2k", ".vrt", ".gtiff", ".img", ".ntf"}
)


class Pair(NamedTuple):
    stem: str
    image: Path
    mask: Path


def pictures_by_stem(folder: str | Path) -> dict[str, list[Path]]:
    """Group a folder's pictures by stem, in order. Hidden and other files are litter."""
    folder = Path(folder)
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Check the path.")
    groups = defaultdict(list)
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and not path.is_dir():
            # macOS stores accents decomposed; other systems do not.
            groups[unicodedata.normalize("NFC", path.stem)].append(path)
    return dict(sorted(groups.items()))


def list_pictures(folder: str | Path) -> dict[str, Path]:
    """Map each stem of a folder to its one picture."""
    groups = pictures_by_stem(folder)
    if not groups:
        raise UserError(
            f"{folder} holds no pictures (subfolders are not searched). Check the path."
        )
    for paths in groups.values():
        if len(paths) > 1:
            raise UserError(f"{paths[0]} and {paths[1].name} have the same stem. Keep only one.")
    return {stem: paths[0] for stem, paths in groups.items()}


def pair_folders(image_dir: str | Path, mask_dir: str | Path) -> tuple[list[Pair], list[Path]]:
    """Return every image with its mask, and the masks that have no image."""
    images, masks = list_pictures(image_dir), list_pictures(mask_dir)
    if Path(image_dir).samefile(mask_dir):
        raise UserError(f"{image_dir} is given for both images and masks. Use two folders.")
    missing = [repr(path.name) for stem, path in images.items() if stem not in masks]
    if missing:
        raise UserError(
            f"{mask_dir} has no mask for {some_of(missing)} of {image_dir}. "
            "Give each image a mask with the same stem, or remove the image."
        )
    pairs = [Pair(stem, path, masks[stem]) for stem, path in images.items()]
    return pairs, [path for stem, path in masks.items() if stem not in images]
