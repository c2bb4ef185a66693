"""Validates the image and mask pairs of a split, for `mmrsod check` and before training."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from mmrsod.imaging.duplicates import Fingerprint, fingerprint
from mmrsod.imaging.folders import Pair
from mmrsod.imaging.grids import get_grid, is_same_grid, resample
from mmrsod.imaging.images import open_image
from mmrsod.imaging.mask_values import luminance, read_layers
from mmrsod.imaging.masks import Mask, UseOf255, check_use_of_255, decode_mask
from mmrsod.imaging.rasters import Raster
from mmrsod.imaging.sources import open_raster
from mmrsod.utils.errors import UserError, group_warnings
from mmrsod.utils.threads import map_in_threads

_ALL_FOREGROUND = 0.99  # a mask with more foreground than this has no real background


@dataclass
class Sample:
    """The result of reading one image and its mask. What could not be read stays None."""

    pair: Pair
    errors: list[UserError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    fingerprint: Fingerprint | None = None
    encoding: str | None = None  # of the mask, such as "8-bit grey PNG, 0/255"
    share: float | None = None  # the fraction of the valid pixels that is foreground
    has_nodata: bool = False
    use_of_255: UseOf255 = None


@dataclass
class Audit:
    """The result of reading a split. `errors` would stop or corrupt a run; `warnings` would not."""

    samples: list[Sample]
    errors: list[UserError]
    warnings: list[str]


def audit_pairs(
    pairs: Sequence[Pair], split: str, bands: Sequence[int] | None, describe: bool = False
) -> Audit:
    """Decode every image and mask, and collect the errors and warnings.

    Args:
        pairs: The images and their masks.
        split: The split's name. `train` must have both foreground and background.
        bands: The bands to read, counted from 1, or None for the default.
        describe: Also compute each image's fingerprint and each mask's encoding, which is slower.
    """
    samples = map_in_threads(
        lambda pair: _read_sample(pair, bands, describe), pairs, f"Reading {split}"
    )
    errors = [error for sample in samples for error in sample.errors]
    warnings = group_warnings(
        (sample.pair.image.name, warning) for sample in samples for warning in sample.warnings
    )
    try:
        check_use_of_255({sample.pair.stem: sample.use_of_255 for sample in samples})
        if samples and not errors:
            warnings += _check_foreground(samples, split)
    except UserError as error:
        errors.append(error)
    return Audit(samples, errors, warnings)


def _check_foreground(samples: list[Sample], split: str) -> list[str]:
    """Check that the masks together have foreground and background, and return any warnings."""
    folder = samples[0].pair.mask.parent
    shares = [sample.share for sample in samples if sample.share is not None]
    if not shares:
        raise UserError(f"No pair of {folder} holds any data. Check its nodata.")
    if not any(shares):
        message = f"Every mask in {folder} is empty. Save objects as 255."
    elif min(shares) > _ALL_FOREGROUND:
        message = f"Every mask in {folder} is all foreground. Save the background as 0."
    elif np.median(shares) > 0.5:
        return [f"Most masks in {folder} are mostly white. Are they inverted?"]
    else:
        return []
    if any(sample.has_nodata for sample in samples):
        raise UserError(f"{message} Check which value is declared as nodata.")
    if split == "train":
        raise UserError(message)
    return [message]  # such images are a valid test set, but nothing can be learnt from them


def _read_sample(pair: Pair, bands: Sequence[int] | None, describe: bool) -> Sample:
    """Read one pair. The mask is read even if the image fails, so that both errors are shown."""
    sample = Sample(pair)
    pixels = mask = image_grid = None
    try:
        with open_image(pair.image, bands) as image:
            pixels, image_grid = image.read(), get_grid(image.raster)
        sample.warnings += image.warnings
        if describe:
            sample.fingerprint = fingerprint(pair.image, bands, pixels.rgb)
    except UserError as error:
        sample.errors.append(error)
    try:
        with open_raster(pair.mask) as raster:
            ids, mask_grid = decode_mask(raster), get_grid(raster)
            if describe:
                sample.encoding = _describe_encoding(raster, pair.mask, ids.kind)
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
        sample.warnings.append("The mask lies on another grid, and is resampled to the image's.")

    valid = pixels.valid & mask.valid
    sample.has_nodata = not valid.all()
    if not valid.any():
        sample.warnings.append("No pixel holds data in both image and mask, so none counts.")
        return sample
    sample.share = np.count_nonzero(mask.foreground & valid) / int(np.count_nonzero(valid))
    if sample.share in (0, 1) and not mask.valid.all():
        missing = "background" if sample.share else "object"
        sample.warnings.append(f"The mask has nodata but no {missing}. Is that its value?")
    return sample


def _describe_encoding(raster: Raster, path: Path, mask_kind: str) -> str:
    """Return a mask's pixel type, format and values, such as `8-bit grey PNG, 0/255`."""
    band, band_count = raster.bands[0], len(raster.bands)
    bits = 1 if band.dtype == bool else band.bits or band.dtype.itemsize * 8
    if bits == 1:
        pixel_type = "1-bit"
    elif raster.palette is not None:
        pixel_type = "palette"
    elif band_count > 1:
        pixel_type = {2: "grey with alpha", 3: "RGB", 4: "RGBA"}[band_count]
    else:
        pixel_type = "float" if band.dtype.kind == "f" else f"{bits}-bit grey"

    values, _, valid, _ = read_layers(raster)
    grey = (luminance(values) if values.ndim == 3 else values)[valid]
    # Counting 8-bit values is much faster than sorting them.
    distinct = np.flatnonzero(np.bincount(grey)) if grey.dtype == np.uint8 else np.unique(grey)
    if len(distinct) <= 2:
        content = "/".join(f"{value:g}" for value in distinct)
    else:
        content = "class or instance ids" if mask_kind == "indexed" else "soft edges"
    nodata = f", nodata {band.nodata:g}" if band.nodata else ""
    return f"{pixel_type} {path.suffix[1:].upper()}, {content}{nodata}"
