"""The 8-bit encoding of saliency maps, and finding the objects in a stored map or mask."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.geo.raster_files import MAX_VALUE, NODATA
from mmrsod.imaging.maps import is_written_by_mmrsod, to_uint8
from mmrsod.imaging.masks import (
    IGNORE_INDEX,
    MAX_CLASSES,
    AmbiguousMaskError,
    MaskIds,
    are_indices,
    decode_mask,
)
from mmrsod.imaging.rasters import MAX_PIXELS, Raster, iter_windows, window_shape
from mmrsod.imaging.sources import open_raster
from mmrsod.utils.errors import UserError

if TYPE_CHECKING:
    from mmrsod.geo.objects import Objects


def probability_scale(image: Raster) -> int:
    """Return the 8-bit value that stands for a probability of 1 in this image's map.

    It is 255 in a PNG, and 254 in a GeoTIFF, which keeps 255 for nodata.
    """
    return MAX_VALUE if image.georeference else 255


def quantize(probability: NDArray[np.float32], scale: int) -> NDArray[np.uint8]:
    """Convert probabilities to 8-bit values from 0 to `scale`, with 0 for NaN."""
    values = np.fmax(probability, 0)
    if scale == 255:
        return to_uint8(values)
    values *= scale  # in place, since this runs on every pixel of a scene
    values += 0.5
    return values.astype(np.uint8)


def objects_of_map(
    path: Path, object_filter: ObjectFilter, scratch: Path | None = None
) -> "Objects":
    """Find the objects in a stored map, or in a binary or indexed mask.

    `scratch` is a folder for temporary files.
    """
    from mmrsod.geo.geometry import trace_ids
    from mmrsod.geo.polygons import find_objects, measure_polygons
    from mmrsod.geo.transform import transformer_for  # pyproj and shapely are slow to import

    with open_raster(path) as raster:
        transformer = transformer_for(raster)
        scale, mask = _detect_encoding(path, raster)
        if mask is not None:
            polygons = [part for parts in trace_ids(mask).values() for part in parts]
            return measure_polygons(polygons, raster.shape, transformer, object_filter)
        windows = _read_windows(raster)
        return find_objects(windows, scale, raster.shape, transformer, object_filter, scratch)


def _detect_encoding(path: Path, raster: Raster) -> tuple[int, MaskIds | None]:
    """Return the value of probability 1, and the object ids if the file must be read as a mask."""
    band = raster.bands[0]
    scale = MAX_VALUE if np.isclose(band.scale, 1 / MAX_VALUE) else 255
    is_8_bit_grey = len(raster.bands) == 1 and band.dtype == np.uint8 and raster.palette is None
    if not is_8_bit_grey:
        mask = _read_as_mask(raster)
        if mask is None:
            raise UserError(
                f"{path} is not a map, which has one band of 8-bit probabilities, nor a binary "
                "or indexed mask."
            )
        return scale, mask

    is_own_map = scale == MAX_VALUE or (band.nodata != NODATA and is_written_by_mmrsod(path))
    if is_own_map:
        return scale, None
    values = _nonzero_values(raster)
    if not _may_be_ids(values):
        return scale, None
    if len(values) == 1:  # a binary mask is read by windows like a map, so it may be of any size
        return int(values[0]), None
    if math.prod(raster.shape) > MAX_PIXELS and values[-1] > MAX_CLASSES:
        return scale, None
    return scale, _read_as_mask(raster)


def _nonzero_values(raster: Raster) -> NDArray[np.intp]:
    """Return the distinct values other than 0 in an 8-bit raster, in ascending order."""
    counts = np.zeros(256, np.int64)
    for _, values in _read_windows(raster):
        counts += np.bincount(values.ravel(), minlength=256)
    return np.flatnonzero(counts[1:]) + 1


def _may_be_ids(values: NDArray[np.intp]) -> bool:
    """Return whether these may be object ids. Values spread over the range are probabilities."""
    ids = values[values != IGNORE_INDEX]
    return bool(ids.size and (are_indices(ids) or values[-1] < 128))


def _read_as_mask(raster: Raster) -> MaskIds | None:
    """Read a mask's ids, or return None if it has smooth shades, as a saliency map does."""
    try:
        mask = decode_mask(raster)
    except AmbiguousMaskError:
        return None
    if mask.kind == "indexed" and mask.ids.max() > 1:
        # A faint map has flat regions too, but its neighbouring pixels differ by at most 1.
        differences = (np.diff(mask.ids.astype(np.int32), axis=axis) for axis in (0, 1))
        has_sharp_edges = any((np.abs(difference) > 1).any() for difference in differences)
        return mask if has_sharp_edges else None
    return None if mask.kind == "soft" else mask


def _read_windows(raster: Raster) -> Iterator[tuple[Window, NDArray[np.uint8]]]:
    """Yield the first band window by window, with 0 for nodata."""
    for window in iter_windows(raster.shape, *window_shape(raster)):
        values, valid = raster.read([1], window)
        yield window, values[0] * valid[0]
