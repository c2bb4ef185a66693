"""Find a dataset's folders, list their images, and pair images with masks by file stem.

A folder without images of its own may have one subfolder per class. If a stem then occurs in
several classes, every image is identified as `CLASS_STEM`, and its outputs get that name too.
"""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from mmrsod.utils.errors import UserError, raise_together, some_of

SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".bmp", ".tif", ".tiff", ".webp", ".gif"}
    | {".pbm", ".pgm", ".ppm", ".avif", ".jp2", ".j2k", ".vrt", ".gtiff", ".img", ".ntf"}
)
# The number of images in each benchmark's official splits.
BENCHMARKS = {
    "ORSSD": {"train": 600, "test": 200},
    "EORSSD": {"train": 1400, "test": 600},
    "ORSI-4199": {"train": 2000, "test": 2199},
}
# The image and mask folders in the various distributed copies of the benchmarks.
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
# Lower-case folder names that denote a split or a kind of file, and therefore never a class.
LAYOUT_NAMES = frozenset(
    part.format(split=split).lower()
    for layout in LAYOUTS
    for folder in layout
    for part in folder.split("/")
    for split in ("train", "val", "test", "training", "valid", "validation", "testing")
)
_AUGMENTED_SUFFIXES = ("_90", "_180", "_270", "_fl", "_fl90", "_fl180", "_fl270")


class Split(NamedTuple):
    """The two folders of a training or test split."""

    image_dir: Path
    mask_dir: Path


class Pair(NamedTuple):
    """An image and its mask."""

    stem: str
    image: Path
    mask: Path


class Pairing(NamedTuple):
    """The result of `pair_folders`."""

    pairs: list[Pair]
    image_stems: list[str]  # including those without a mask
    unpaired_masks: list[Path]
    errors: list[UserError]


def match_benchmark(name: str) -> str | None:
    """Return the benchmark's official name, ignoring case and punctuation, or None."""
    key = re.sub(r"[\W_]", "", name).upper().replace("ORS4199", "ORSI4199")  # papers use both
    return next((known for known in BENCHMARKS if known.replace("-", "") == key), None)


def find_split(root: str | Path, split: str) -> Split:
    """Find the image and mask folders of the `train` or `test` split in a dataset's folder."""
    root = Path(root)
    if not root.is_dir():
        raise UserError(f"{root} is not a folder. Give one dataset's folder.", "data_root")
    layouts = [[name.format(split=split) for name in layout] for layout in LAYOUTS]
    folders = [[_find_subfolder(root, name) for name in layout] for layout in layouts]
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


def _find_subfolder(root: Path, relative: str) -> Path | None:
    """Resolve a relative path ignoring case, which varies among copies made on Windows."""
    for part in relative.lower().split("/"):
        matches = [path for path in root.iterdir() if path.name.lower() == part and path.is_dir()]
        if not matches:
            return None
        if len(matches) > 1:
            raise UserError(f"{matches[0]} and {matches[1]} differ only in case. Keep one.")
        root = matches[0]
    return root


def offline_copies(stems: Collection[str]) -> dict[str, str]:
    """Map the flipped and rotated copies in an offline-augmented dataset to their originals.

    Only a full set of seven copies counts: a single `tile_90` beside `tile` may be another image.
    """
    known = set(stems)
    return {
        stem + suffix: stem
        for stem in known
        if all(stem + suffix in known for suffix in _AUGMENTED_SUFFIXES)
        for suffix in _AUGMENTED_SUFFIXES
    }


def get_stem(path: PurePath, with_class: bool = False) -> str:
    """Return the stem that identifies a file, optionally prefixed with its class folder."""
    stem = f"{path.parent.name}_{path.stem}" if with_class else path.stem
    return unicodedata.normalize("NFC", stem)  # macOS stores accents decomposed


def get_stems(paths: Sequence[PurePath]) -> list[str]:
    """Return the stem of each path, prefixed with its class if any stem occurs in two folders."""
    stems = [get_stem(path) for path in paths]
    has_duplicates = len(set(stems)) < len(stems)
    if has_duplicates and stems_repeat(paths) and all(path.parent.name for path in paths):
        return [get_stem(path, with_class=True) for path in paths]
    return stems


def stems_repeat(paths: Sequence[PurePath]) -> bool:
    """Return whether the same stem occurs in two different folders."""
    folders_and_stems = {(path.parent, get_stem(path)) for path in paths}
    return len(folders_and_stems) > len({stem for _, stem in folders_and_stems})


def list_files(folder: Path, suffixes: Collection[str] = SUFFIXES) -> list[Path]:
    """List the visible files directly in a folder that have one of the suffixes, by name."""
    names = [entry.name for entry in _visible_entries(folder) if not entry.is_dir()]
    return [folder / name for name in names if os.path.splitext(name)[1].lower() in suffixes]


def list_class_files(folder: Path, suffixes: Collection[str] = SUFFIXES) -> list[Path]:
    """List the files in all of a folder's class subfolders."""
    return [path for subfolder in class_folders(folder) for path in list_files(subfolder, suffixes)]


def class_folders(folder: Path) -> list[Path]:
    """List a folder's class subfolders.

    There are none if it has images of its own, or a subfolder with a name like `train` or `masks`.
    """
    subfolders = _list_subfolders(folder) if folder.is_dir() else []
    if not subfolders or any(path.name.lower() in LAYOUT_NAMES for path in subfolders):
        return []
    return [] if list_files(folder) else subfolders


def _list_subfolders(folder: Path) -> list[Path]:
    names = [entry.name for entry in _visible_entries(folder) if entry.is_dir()]
    return [folder / name for name in names if name != "__MACOSX"]


def _visible_entries(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        visible = [entry for entry in entries if not entry.name.startswith(".")]
    return sorted(visible, key=lambda entry: entry.name)


def images_by_stem(folder: str | Path) -> dict[str, list[Path]]:
    """Group the images of a folder, or of its class subfolders, by stem, in sorted order."""
    folder = Path(folder)
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Check the path.")
    paths = list_files(folder) or list_class_files(folder)
    groups = defaultdict(list)
    for stem, path in zip(get_stems(paths), paths, strict=True):
        groups[stem].append(path)
    return dict(sorted(groups.items()))


def list_images(folder: str | Path) -> dict[str, Path]:
    """Map each stem to its image, and refuse an empty folder or two images with one stem."""
    groups = images_by_stem(folder)
    raise_together(_listing_errors(folder, groups))
    return {stem: paths[0] for stem, paths in groups.items()}


def find_images(images: str | Path) -> dict[str, Path]:
    """Find the images in a folder, or a single image.

    Args:
        images: A folder of images or of class subfolders, or one image file.

    Returns:
        The path of each image, by stem.
    """
    path = Path(images).expanduser()
    if not path.exists():
        raise UserError(f"{path} does not exist. Give a folder of images, or one scene.", "images")
    return list_images(path) if path.is_dir() else {get_stem(path): path}


def no_images_error(folder: Path) -> UserError:
    """Return the error for a folder in which no images were found."""
    names = [path.name for path in _list_subfolders(folder) if path.name.lower() in LAYOUT_NAMES]
    if names:
        return UserError(
            f"{folder} holds no images, and its subfolders are not classes ({some_of(names)}). "
            "Give the subfolder that you mean."
        )
    return UserError(f"{folder} holds no images, nor do its subfolders. Check the path.")


def _listing_errors(folder: str | Path, groups: dict[str, list[Path]]) -> list[UserError]:
    """Return the errors for an empty folder and for stems that have several images."""
    if not groups:
        return [no_images_error(Path(folder))]
    return [
        UserError(f"{paths[0]} and {paths[1].name} have the same stem. Keep only one.")
        for paths in groups.values()
        if len(paths) > 1
    ]


def pair_folders(image_dir: str | Path, mask_dir: str | Path) -> Pairing:
    """Pair images with masks by stem, and collect the errors so that all can be reported."""
    images, masks = images_by_stem(image_dir), images_by_stem(mask_dir)
    if Path(image_dir).samefile(mask_dir):
        error = UserError(f"{image_dir} is given for both images and masks. Use two folders.")
        return Pairing([], list(images), [], [error])
    errors = _listing_errors(image_dir, images) + _listing_errors(mask_dir, masks)
    errors += [
        UserError(f"{paths[0]} has no mask in {mask_dir}. Add one, or remove the image.")
        for stem, paths in images.items()
        if masks and stem not in masks
    ]
    pairs = [
        Pair(stem, paths[0], masks[stem][0]) for stem, paths in images.items() if stem in masks
    ]
    unpaired_masks = [paths[0] for stem, paths in masks.items() if stem not in images]
    return Pairing(pairs, list(images), unpaired_masks, errors)
