"""Takes a picture that is already in memory, as `read_image` takes a file."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from mmrsod.errors import UserError
from mmrsod.imaging.rasters import RGBA, ArrayRaster, Band, Raster
from mmrsod.imaging.read import MAX_PIXELS, check_range_is_used, rgb_of

_USUAL_BAND_COUNTS = (1, 3, 4)


def as_rgb(picture: NDArray | Image.Image) -> NDArray[np.uint8]:
    if isinstance(picture, Image.Image):
        _check_size(picture.height, picture.width)
        return rgb_of(ImageOps.exif_transpose(picture), "The picture")
    values = np.asarray(picture)
    if values.ndim == 2:
        values = values[:, :, None]
    if values.ndim != 3 or values.shape[2] not in (1, 3, 4) or not values.size:
        raise UserError(
            f"A picture is H x W, or H x W x C with 1, 3 or 4 channels, not {values.shape}."
        )
    _check_size(*values.shape[:2])
    values = values[:, :, :3]
    if values.dtype.kind == "u" and values.itemsize == 2:
        values = values >> 8
        check_range_is_used(values, "The picture")
    elif values.dtype.kind == "f" and values.min() >= 0 and values.max() <= 1:
        values = (values * 255).round()
    elif values.dtype != np.uint8:
        raise UserError(
            f"A {values.dtype} picture from {values.min()} to {values.max()} has no known "
            "brightness range. Give uint8, uint16, or floats from 0 to 1."
        )
    return np.broadcast_to(values.astype(np.uint8), (*values.shape[:2], 3))


def _check_size(height: int, width: int) -> None:
    if height * width > MAX_PIXELS:
        raise UserError(
            f"The picture is {width} x {height}, past the limit of {MAX_PIXELS:,} pixels. Save it "
            "as a file, and use Predictor.write."
        )


def raster_of_array(array: NDArray) -> Raster:
    """H x W, H x W x C as Pillow gives it, or C x H x W as rasterio does. It may be masked."""
    if array.ndim not in (2, 3) or not array.size:
        raise UserError(f"An image is H x W, H x W x C or C x H x W, not {array.shape}.")
    if array.dtype.kind not in "buif":
        raise UserError(f"An image holds real numbers, not {array.dtype}.")
    if array.ndim == 2:
        array = array[None]
    is_bands_last = _has_bands_last(array.shape)
    if is_bands_last:
        array = np.moveaxis(array, 2, 0)

    values, hidden = np.ma.getdata(array), np.ma.getmask(array)
    # The names that GDAL gives the bands of a file which names none.
    is_rgb = len(values) in (3, 4) and (is_bands_last or values.dtype == np.uint8)
    colours = RGBA[: len(values)] if is_rgb else ("undefined",) * len(values)
    if hidden.any() and _is_masked_by_last_band(values, hidden):
        colours, hidden = (*colours[:-1], "alpha"), np.ma.nomask
    bands = [Band(values.dtype, colour) for colour in colours]
    return ArrayRaster(values, bands, "The image", ~hidden if hidden.any() else None)


def _has_bands_last(shape: tuple[int, ...]) -> bool:
    first, _, last = shape
    if first in _USUAL_BAND_COUNTS or last in _USUAL_BAND_COUNTS:
        return last in _USUAL_BAND_COUNTS and first != 1
    return last < min(shape[:2])


def _is_masked_by_last_band(values: NDArray, hidden: NDArray[np.bool_]) -> bool:
    """As rasterio masks a file whose last band is tagged as alpha, which may be infrared."""
    if len(values) not in (2, 4) or hidden[-1].any():
        return False
    return bool((hidden[:-1] == (values[-1] == 0)).all())
