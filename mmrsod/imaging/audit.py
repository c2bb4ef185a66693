"""The one validator of a dataset's split, which `check` reports from and training starts with."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mmrsod.imaging.duplicates import Fingerprint, fingerprint
from mmrsod.imaging.grids import grid_of, is_same_grid, resample
from mmrsod.imaging.images import open_image
from mmrsod.imaging.layers import luminance, read_layers
from mmrsod.imaging.masks import Mask, UseOf255, check_use_of_255, ids_of
from mmrsod.imaging.pairing import Pair
from mmrsod.imaging.rasters import Raster
from mmrsod.imaging.sources import open_raster
from mmrsod.utils.errors import UserError, group_notes
from mmrsod.utils.threads import map_in_threads

_ALL_FOREGROUND = 0.99


@dataclass
class Sample:
    """What could be learnt about one pair."""

    pair: Pair
    errors: list[UserError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    fingerprint: Fingerprint | None = None
    encoding: str | None = None
    share: float | None = None  # of foreground, among the pixels that hold data
    has_nodata: bool = False
    use_of_255: UseOf255 = None


@dataclass
class Audit:
    """`errors` would stop or corrupt a run; `warnings` would not."""

    samples: list[Sample]
    errors: list[UserError]
    warnings: list[str]


def audit_pairs(
    pairs: Sequence[Pair], split: str, bands: Sequence[int] | None, describe: bool = False
) -> Audit:
    """`describe` adds each image's fingerprint and each mask's encoding, which take time."""
    samples = map_in_threads(
        lambda pair: _inspect(pair, bands, describe), pairs, f"Reading {split}"
    )
    audit = Audit(samples, [error for sample in samples for error in sample.errors], [])
    audit.warnings += group_notes(
        (sample.pair.image.name, note) for sample in samples for note in sample.notes
    )
    try:
        check_use_of_255({sample.pair.stem: sample.use_of_255 for sample in samples})
    except UserError as error:
        audit.errors.append(error)
    if pairs and not audit.errors:
        _judge_masks_together(audit, split, pairs[0].mask.parent)
    return audit


def _judge_masks_together(audit: Audit, split: str, folder: Path) -> None:
    shares = [sample.share for sample in audit.samples if sample.share is not None]
    if not shares:
        audit.errors.append(UserError(f"No pair of {folder} holds any data. Check its nodata."))
        return
    if not any(shares):
        message = f"Every mask in {folder} is empty. Save objects as 255."
    elif min(shares) > _ALL_FOREGROUND:
        message = f"Every mask in {folder} is all foreground. Save the background as 0."
    else:
        if np.median(shares) > 0.5:
            audit.warnings.append(f"Most masks in {folder} are mostly white. Are they inverted?")
        return
    if any(sample.has_nodata for sample in audit.samples):
        audit.errors.append(UserError(f"{message} Check which value is declared as nodata."))
    elif split == "train":
        audit.errors.append(UserError(message))
    else:  # such images make a fair test, but teach nothing
        audit.warnings.append(message)


def _inspect(pair: Pair, bands: Sequence[int] | None, describe: bool) -> Sample:
    sample = Sample(pair)
    pixels = mask = image_grid = None
    try:
        with open_image(pair.image, bands) as image:
            pixels, image_grid = image.read(), grid_of(image.raster)
        sample.notes += image.notes
        if describe:
            sample.fingerprint = fingerprint(pair.image, bands, pixels.rgb)
    except UserError as error:
        sample.errors.append(error)
    try:
        with open_raster(pair.mask) as raster:
            ids, mask_grid = ids_of(raster), grid_of(raster)
            sample.encoding = _encoding(raster, pair.mask, ids.kind) if describe else None
        sample.use_of_255 = ids.use_of_255
        mask = Mask(*resample(*ids.to_mask(), mask_grid, image_grid))
    except UserError as error:
        sample.errors.append(error)
    if pixels is None or mask is None:
        return sample

    if pixels.valid.shape != mask.valid.shape:
        (height, width), (mask_height, mask_width) = pixels.valid.shape, mask.valid.shape
        message = (
            f"{pair.image} is {width} x {height} but its mask {pair.mask} is "
            f"{mask_width} x {mask_height}. Give both the same size."
        )
        sample.errors.append(UserError(message))
        return sample
    if image_grid and mask_grid and not is_same_grid(mask_grid, image_grid):
        sample.notes.append("The mask lies on another grid, and is resampled to the image's.")
    valid = pixels.valid & mask.valid
    sample.has_nodata = not valid.all()
    if valid.any():
        sample.share = np.count_nonzero(mask.foreground & valid) / int(np.count_nonzero(valid))
        if sample.share in (0, 1) and not mask.valid.all():
            lacking = "background" if sample.share else "object"
            sample.notes.append(f"The mask has nodata but no {lacking}. Is that its value?")
    else:
        sample.notes.append("No pixel holds data in both image and mask, so none counts.")
    return sample


def _encoding(raster: Raster, path: Path, mask_kind: str) -> str:
    """Such as `8-bit grey PNG, 0/255`."""
    band, count = raster.bands[0], len(raster.bands)
    bits = 1 if band.dtype == bool else band.bits or band.dtype.itemsize * 8
    if bits == 1 or raster.palette is not None:
        kind = "1-bit" if bits == 1 else "palette"
    elif count > 1:
        kind = {2: "grey with alpha", 3: "RGB", 4: "RGBA"}[count]
    else:
        kind = "float" if band.dtype.kind == "f" else f"{bits}-bit grey"
    values, _, valid, _ = read_layers(raster)
    values = (luminance(values) if values.ndim == 3 else values)[valid]
    levels = np.flatnonzero(np.bincount(values)) if values.dtype == np.uint8 else np.unique(values)
    shown = "soft edges" if len(levels) > 2 else "/".join(f"{level:g}" for level in levels)
    if mask_kind == "indexed" and len(levels) > 2:
        shown = "class or instance ids"
    nodata = f", nodata {band.nodata:g}" if band.nodata else ""
    return f"{kind} {path.suffix[1:].upper()}, {shown}{nodata}"
