"""The benchmarks' official splits, and the folder layouts in which they circulate."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from mmrsod.utils.errors import UserError, raise_together, some_of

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


def match_benchmark(name: str) -> str | None:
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


SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".bmp", ".tif", ".tiff", ".webp", ".gif"}
    | {".pbm", ".pgm", ".ppm", ".avif", ".jp2", ".j2k", ".vrt", ".gtiff", ".img", ".ntf"}
)


class Pair(NamedTuple):
    stem: str
    image: Path
    mask: Path


def get_stem(path: PurePath, with_class: bool = False) -> str:
    stem = f"{path.parent.name}_{path.stem}" if with_class else path.stem
    return unicodedata.normalize("NFC", stem)  # macOS stores accents decomposed


def stems_repeat(paths: Sequence[PurePath]) -> bool:
    """Whether two folders have a stem in common."""
    places = {(path.parent, get_stem(path)) for path in paths}
    return len(places) > len({stem for _, stem in places})


def get_stems(paths: Sequence[PurePath]) -> list[str]:
    stems = list(map(get_stem, paths))
    if len(set(stems)) < len(stems) and stems_repeat(paths) and all(p.parent.name for p in paths):
        return [get_stem(path, with_class=True) for path in paths]
    return stems


def list_files(folder: Path, suffixes: Collection[str] = SUFFIXES) -> list[Path]:
    """Its own, in order. Hidden and other files are litter."""
    names = [entry.name for entry in _entries(folder) if not entry.is_dir()]
    return [folder / name for name in names if os.path.splitext(name)[1].lower() in suffixes]


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        visible = [entry for entry in entries if not entry.name.startswith(".")]
    return sorted(visible, key=lambda entry: entry.name)


def _subfolders(folder: Path) -> list[Path]:
    return [
        folder / one.name for one in _entries(folder) if one.is_dir() and one.name != "__MACOSX"
    ]


def class_folders(folder: Path) -> list[Path]:
    """None where it has images of its own, or where its subfolders are splits, masks or such."""
    subfolders = _subfolders(folder) if folder.is_dir() else []
    if not subfolders or any(path.name.lower() in LAYOUT_NAMES for path in subfolders):
        return []
    return [] if list_files(folder) else subfolders


def list_class_files(folder: Path, suffixes: Collection[str] = SUFFIXES) -> list[Path]:
    return [path for inner in class_folders(folder) for path in list_files(inner, suffixes)]


def images_by_stem(folder: str | Path) -> dict[str, list[Path]]:
    """Group a folder's images by stem, in order."""
    folder = Path(folder)
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Check the path.")
    paths = list_files(folder) or list_class_files(folder)
    groups = defaultdict(list)
    for stem, path in zip(get_stems(paths), paths, strict=True):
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
    return list_images(path) if path.is_dir() else {get_stem(path): path}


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
