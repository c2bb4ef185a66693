"""Inspects one split of a dataset with the readers that training uses, and collects every fault."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mmrsod.errors import UserError, some_of
from mmrsod.imaging.duplicates import Fingerprint, fingerprint
from mmrsod.imaging.layouts import Split, offline_copies
from mmrsod.imaging.pairing import SUFFIXES, pictures_by_stem
from mmrsod.imaging.parallel import map_in_threads
from mmrsod.imaging.read import open_picture, read_image, read_mask

_MODES = {
    "1": "1-bit",
    "L": "8-bit grey",
    "LA": "grey with alpha",
    "P": "palette",
    "I;16": "16-bit grey",
    "I": "integer",
    "F": "float",
}


@dataclass
class Sample:
    """What could be learnt about one stem."""

    stem: str
    errors: list[str] = field(default_factory=list)
    fingerprint: Fingerprint | None = None
    encoding: str | None = None
    share: float | None = None


@dataclass
class SplitAudit:
    """`errors` would stop or corrupt a run; `warnings` would not."""

    name: str
    folders: Split
    images: int
    masks: int
    copies: dict[str, str]
    samples: list[Sample]
    errors: list[str]
    warnings: list[str]


def audit_split(name: str, folders: Split) -> SplitAudit:
    images, masks = map(pictures_by_stem, folders)
    errors, warnings = [], []
    if folders.image_dir.samefile(folders.mask_dir):
        errors.append(f"{folders.image_dir} and {folders.mask_dir} are one folder. Use two.")
    for folder, groups in zip(folders, (images, masks), strict=True):
        if not groups:
            errors.append(f"{folder} holds no pictures (subfolders are not searched). Fill it.")
        errors += [
            f"{paths[0]} and {paths[1].name} have the same stem. Keep only one."
            for paths in groups.values()
            if len(paths) > 1
        ]
        if ignored := _ignored(folder):
            warnings.append(f"Not pictures, so ignored in {folder}: {some_of(ignored)}.")
    errors += [
        f"{paths[0]} has no mask in {folders.mask_dir}. Add one, or remove the image."
        for stem, paths in images.items()
        if masks and stem not in masks
    ]
    if lone := [paths[0].name for stem, paths in masks.items() if stem not in images]:
        warnings.append(f"No image, so left out of {folders.mask_dir}: {some_of(lone)}.")

    def inspect(stem: str) -> Sample:
        return _inspect(stem, images[stem][0], masks[stem][0] if stem in masks else None)

    samples = map_in_threads(inspect, list(images), f"Reading {name}")
    errors += [error for sample in samples for error in sample.errors]
    shares = [sample.share for sample in samples if sample.share is not None]
    if shares and not any(shares):
        message = f"Every mask in {folders.mask_dir} is empty. Save objects as 255."
        # Scenes without objects make a fair test, but teach nothing.
        (errors if name == "train" else warnings).append(message)
    elif shares and np.median(shares) > 0.5:
        warnings.append(f"Most masks in {folders.mask_dir} are mostly white. Are they inverted?")
    copies = offline_copies(images) if name == "train" else {}
    return SplitAudit(name, folders, len(images), len(masks), copies, samples, errors, warnings)


def _ignored(folder: Path) -> list[str]:
    return sorted(
        path.name
        for path in folder.iterdir()
        if not path.name.startswith(".") and (path.is_dir() or path.suffix.lower() not in SUFFIXES)
    )


def _inspect(stem: str, image_path: Path, mask_path: Path | None) -> Sample:
    sample, image = Sample(stem), None
    try:
        image = read_image(image_path)
        sample.fingerprint = fingerprint(image_path, image)
    except UserError as error:
        sample.errors.append(str(error))
    if mask_path is None:
        return sample
    try:
        mask = read_mask(mask_path)
    except UserError as error:
        sample.errors.append(str(error))
        return sample
    sample.encoding = _encoding(mask_path)
    sample.share = int(np.count_nonzero(mask)) / mask.size
    if image is not None and image.shape[:2] != mask.shape:
        sample.errors.append(
            f"{image_path} is {image.shape[1]} x {image.shape[0]} but its mask {mask_path} is "
            f"{mask.shape[1]} x {mask.shape[0]}. Give both the same size."
        )
    return sample


def _encoding(path: Path) -> str:
    """Such as `8-bit grey PNG, 0/255`."""
    picture = open_picture(path)
    kind = f"{_MODES.get(picture.mode, picture.mode)} {picture.format}"
    if picture.mode[0] in "IF":
        levels = np.unique(np.asarray(picture))
    else:
        levels = np.flatnonzero(picture.convert("L").histogram())
    if len(levels) > 2:
        return f"{kind}, soft edges"
    return f"{kind}, {'/'.join(f'{level:g}' for level in levels)}"
