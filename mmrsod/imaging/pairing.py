"""Lists the images of a folder and pairs them with their masks by stem."""

import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from mmrsod.utils.errors import UserError, raise_together

SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".bmp", ".tif", ".tiff", ".webp", ".gif"}
    | {".pbm", ".pgm", ".ppm", ".avif", ".jp2", ".j2k", ".vrt", ".gtiff", ".img", ".ntf"}
)


class Pair(NamedTuple):
    stem: str
    image: Path
    mask: Path


def stem_of(path: Path) -> str:
    return unicodedata.normalize("NFC", path.stem)  # macOS stores accents decomposed


def images_by_stem(folder: str | Path) -> dict[str, list[Path]]:
    """Group a folder's images by stem, in order. Hidden and other files are litter."""
    folder = Path(folder)
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Check the path.")
    groups = defaultdict(list)
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and not path.is_dir():
            groups[stem_of(path)].append(path)
    return dict(sorted(groups.items()))


def list_images(folder: str | Path) -> dict[str, Path]:
    """Map each stem of a folder to its one image."""
    groups = images_by_stem(folder)
    raise_together(_listing_errors(folder, groups))
    return {stem: paths[0] for stem, paths in groups.items()}


def find_images(images: str | Path) -> dict[str, Path]:
    """By stem: a folder's images, or one scene."""
    path = Path(images).expanduser()
    if not path.exists():
        raise UserError(f"{path} does not exist. Give a folder of images, or one scene.", "images")
    return list_images(path) if path.is_dir() else {stem_of(path): path}


def _listing_errors(folder: str | Path, groups: dict[str, list[Path]]) -> list[UserError]:
    if not groups:
        message = f"{folder} holds no images (subfolders are not searched). Check the path."
        return [UserError(message)]
    return [
        UserError(f"{paths[0]} and {paths[1].name} have the same stem. Keep only one.")
        for paths in groups.values()
        if len(paths) > 1
    ]


class Pairing(NamedTuple):
    pairs: list[Pair]
    image_stems: list[str]
    lone_masks: list[Path]
    errors: list[UserError]


def pair_folders(image_dir: str | Path, mask_dir: str | Path) -> Pairing:
    images, masks = images_by_stem(image_dir), images_by_stem(mask_dir)
    errors = _listing_errors(image_dir, images) + _listing_errors(mask_dir, masks)
    if Path(image_dir).samefile(mask_dir):
        errors = [UserError(f"{image_dir} is given for both images and masks. Use two folders.")]
        return Pairing([], list(images), [], errors)
    errors += [
        UserError(f"{paths[0]} has no mask in {mask_dir}. Add one, or remove the image.")
        for stem, paths in images.items()
        if masks and stem not in masks
    ]
    pairs = [
        Pair(stem, paths[0], masks[stem][0]) for stem, paths in images.items() if stem in masks
    ]
    lone_masks = [paths[0] for stem, paths in masks.items() if stem not in images]
    return Pairing(pairs, list(images), lone_masks, errors)
