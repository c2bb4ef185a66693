"""Takes an image that is already in memory, in the layout of Pillow or of rasterio."""

import numpy as np
from numpy.typing import NDArray

from mmrsod.imaging.rasters import RGBA, ArrayRaster, Band, Raster
from mmrsod.utils.errors import UserError

_USUAL_BAND_COUNTS = (1, 3, 4)


def raster_of_array(array: NDArray) -> Raster:
    """H x W, H x W x C as Pillow gives it, or C x H x W as rasterio does. It may be masked."""
    if array.ndim not in (2, 3) or not array.size:
        raise UserError(f"An image is H x W, H x W x C or C x H x W, not {array.shape}.")
    if array.dtype.kind not in "buif":
        raise UserError(f"An image holds real numbers, not {array.dtype}.")
    is_bands_last = array.ndim == 2 or _has_bands_last(array.shape)
    if is_bands_last:
        array = array[None] if array.ndim == 2 else np.moveaxis(array, 2, 0)

    values = np.ma.getdata(array)
    hidden = np.ma.getmaskarray(array) if np.ma.is_masked(array) else None
    # The names that GDAL gives the bands of a file which names none.
    is_rgb = len(values) in (3, 4) and (is_bands_last or values.dtype == np.uint8)
    colours = RGBA[: len(values)] if is_rgb else ("undefined",) * len(values)
    if hidden is not None and _is_masked_by_last_band(values, hidden):
        colours, hidden = (*colours[:-1], "alpha"), None
    bands = [Band(values.dtype, colour) for colour in colours]
    raster = ArrayRaster(values, bands, "The image", None if hidden is None else ~hidden)
    is_16_bit = values.dtype.kind in "iu" and values.itemsize == 2
    raster.is_sensor_array = np.ma.isMaskedArray(array) or is_16_bit or len(values) > 4
    raster.is_laid_out_as_rasterio = not is_bands_last or np.ma.isMaskedArray(array)
    return raster


def _has_bands_last(shape: tuple[int, ...]) -> bool:
    first, _, last = shape
    if first in _USUAL_BAND_COUNTS or last in _USUAL_BAND_COUNTS:
        return last in _USUAL_BAND_COUNTS
    return last < min(shape[:2])


def _is_masked_by_last_band(values: NDArray, hidden: NDArray[np.bool_]) -> bool:
    """As rasterio masks a file whose last band is tagged as alpha, which may be infrared."""
    if len(values) not in (2, 4) or hidden[-1].any():
        return False
    return bool((hidden[:-1] == (values[-1] == 0)).all())
