"""Lists the images of a folder and pairs them with their masks by stem.

A folder with no images of its own may have one subfolder per class. If a stem then repeats across
them, every image goes by `CLASS_STEM`, which is also the name of any result made from it.
"""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from mmrsod.imaging.layouts import LAYOUT_NAMES
from mmrsod.utils.errors import UserError, raise_together, some_of

SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".bmp", ".tif", ".tiff", ".webp", ".gif"}
    | {".pbm", ".pgm", ".ppm", ".avif", ".jp2", ".j2k", ".vrt", ".gtiff", ".img", ".ntf"}
)


class Pair(NamedTuple):
    stem: str
    image: Path
    mask: Path


def stem_of(path: PurePath, with_class: bool = False) -> str:
    stem = f"{path.parent.name}_{path.stem}" if with_class else path.stem
    return unicodedata.normalize("NFC", stem)  # macOS stores accents decomposed


def stems_repeat(paths: Sequence[PurePath]) -> bool:
    """Whether two folders have a stem in common."""
    stems = list(map(stem_of, paths))
    if len(set(stems)) == len(stems):
        return False
    return len(set(zip(stems, (path.parent for path in paths), strict=True))) > len(set(stems))


def stems_of(paths: Sequence[PurePath]) -> list[str]:
    with_class = stems_repeat(paths)
    return [stem_of(path, with_class) for path in paths]


def files_in(folder: Path, suffixes: Collection[str] = SUFFIXES) -> list[Path]:
    """Its own, in order. Hidden and other files are litter."""
    with os.scandir(folder) as entries:
        names = [entry.name for entry in entries if not (entry.name[0] == "." or entry.is_dir())]
    return [folder / name for name in sorted(names) if PurePath(name).suffix.lower() in suffixes]


def _subfolders(folder: Path) -> list[Path]:
    visible = (path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")))
    return sorted(filter(Path.is_dir, visible))


def class_folders(folder: Path) -> list[Path]:
    """None where it has images of its own, or where its subfolders are splits, masks or such."""
    if not folder.is_dir() or files_in(folder):
        return []
    subfolders = _subfolders(folder)
    return [] if any(path.name.lower() in LAYOUT_NAMES for path in subfolders) else subfolders


def files_by_class(folder: Path, suffixes: Collection[str] = SUFFIXES) -> list[Path]:
    return [path for inner in class_folders(folder) for path in files_in(inner, suffixes)]


def images_by_stem(folder: str | Path) -> dict[str, list[Path]]:
    """Group a folder's images by stem, in order."""
    folder = Path(folder)
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Check the path.")
    paths = files_in(folder) or files_by_class(folder)
    groups = defaultdict(list)
    for stem, path in zip(stems_of(paths), paths, strict=True):
        groups[stem].append(path)
    return dict(sorted(groups.items()))


def no_images_error(folder: Path) -> UserError:
    if parts := [path.name for path in _subfolders(folder) if path.name.lower() in LAYOUT_NAMES]:
        return UserError(
            f"{folder} holds no images, and its subfolders are not classes ({some_of(parts)}). "
            "Give the one that you mean."
        )
    return UserError(f"{folder} holds no images, nor do its subfolders. Check the path.")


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
        return [no_images_error(Path(folder))]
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
