"""The 8-bit levels in which a map is stored, from which its objects are found."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from mmrsod.geo.object_rules import ObjectRules
from mmrsod.geo.raster_files import CERTAIN, NODATA
from mmrsod.imaging.maps import is_marked, to_levels
from mmrsod.imaging.masks import (
    IGNORE_INDEX,
    MAX_CLASSES,
    AmbiguousMaskError,
    MaskIds,
    are_indices,
    ids_of,
)
from mmrsod.imaging.rasters import MAX_PIXELS, Raster
from mmrsod.imaging.sampling import cover, window_shape
from mmrsod.imaging.sources import open_raster
from mmrsod.utils.errors import UserError

if TYPE_CHECKING:
    from mmrsod.geo.objects import Objects


def certain_level(image: Raster) -> int:
    """The level of probability 1 in this image's map."""
    return CERTAIN if image.georeference else 255


def as_levels(probability: NDArray[np.float32], certain: int) -> NDArray[np.uint8]:
    """0 where there is no data."""
    known = np.fmax(probability, 0)
    if certain == 255:
        return to_levels(known)
    known *= certain
    known += 0.5
    return known.astype(np.uint8)


def objects_of_map(path: Path, rules: ObjectRules, scratch: Path | None = None) -> "Objects":
    """Find the objects in a stored map, or in a binary or indexed mask."""
    from mmrsod.geo.locating import locator_of  # pyproj and shapely are slow to import
    from mmrsod.geo.polygons import find_objects, objects_of_polygons
    from mmrsod.imaging.mask_objects import trace_ids

    with open_raster(path) as raster:
        band, locator = raster.bands[0], locator_of(raster)
        certain = CERTAIN if np.isclose(band.scale, 1 / CERTAIN) else 255
        is_plain = len(raster.bands) == 1 and band.dtype == np.uint8 and raster.palette is None
        is_own_map = certain == CERTAIN or (band.nodata != NODATA and is_marked(path))
        if not is_plain:
            mask = _as_mask(raster)
            if mask is None:
                raise UserError(
                    f"{path} is not a map, which has one band of 8-bit probabilities, nor a binary "
                    "or indexed mask."
                )
        elif is_own_map or not _may_be_ids(used := _used_levels(raster)):
            mask = None
        elif len(used) == 1:  # a binary mask is read by windows, so that it may be of any size
            mask, certain = None, int(used[0])
        elif math.prod(raster.shape) > MAX_PIXELS and used[-1] > MAX_CLASSES:
            mask = None
        else:
            mask = _as_mask(raster)
        if mask is not None:
            polygons = [part for parts in trace_ids(mask).values() for part in parts]
            return objects_of_polygons(polygons, raster.shape, locator, rules)
        return find_objects(_read_levels(raster), certain, raster.shape, locator, rules, scratch)


def _used_levels(raster: Raster) -> NDArray[np.intp]:
    counts = np.zeros(256, np.int64)
    for _, levels in _read_levels(raster):
        counts += np.bincount(levels.ravel(), minlength=256)
    return np.flatnonzero(counts[1:]) + 1


def _may_be_ids(used: NDArray[np.intp]) -> bool:
    """Levels that are spread over the range are probabilities, even where they are flat."""
    ids = used[used != IGNORE_INDEX]
    return bool(ids.size and (are_indices(ids) or used[-1] < 128))


def _as_mask(raster: Raster) -> MaskIds | None:
    """Return None for what has shades, as a map of probabilities does."""
    try:
        mask = ids_of(raster)
    except AmbiguousMaskError:
        return None
    if mask.kind == "indexed" and mask.ids.max() > 1:
        # A faint map has flat regions too, but rises a level at a time.
        steps = (np.diff(mask.ids.astype(np.int32), axis=axis) for axis in (0, 1))
        return mask if any((np.abs(step) > 1).any() for step in steps) else None
    return None if mask.kind == "soft" else mask


def _read_levels(raster: Raster) -> Iterator[tuple[Window, NDArray[np.uint8]]]:
    for window in cover(raster.shape, *window_shape(raster)):
        values, valid = raster.read([1], window)
        yield window, values[0] * valid[0]
