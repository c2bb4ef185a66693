"""Takes a picture that is already in memory, as `read_image` takes a file."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from mmrsod.errors import UserError
from mmrsod.imaging.read import MAX_PIXELS, check_range_is_used, rgb_of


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
