"""What masks and saliency maps share: one grey or colour layer, an alpha, and nodata."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mmrsod.imaging.rasters import Raster, check_fits_in_memory
from mmrsod.utils.errors import UserError


class Layers(NamedTuple):
    values: NDArray  # H x W as stored, or H x W x 3 in 8 bits where they are not grey; 0 at nodata
    alpha: NDArray[np.uint8] | None  # None where all is opaque
    valid: NDArray[np.bool_]
    indices: NDArray | None = None  # H x W, if the values are a palette's colours


def read_layers(raster: Raster) -> Layers:
    check_fits_in_memory(raster.name, raster.shape)
    count = len(raster.bands)
    has_alpha = count == 4 or (count == 2 and raster.alpha_index == 2)
    if count - has_alpha not in (1, 3):
        raise UserError(f"{raster.name} has {count} bands. Save a mask or a map with one.")
    values, band_valid = raster.read(range(1, count + 1))
    if any(band_valid.strides):
        valid = np.logical_or.reduce(band_valid[: count - has_alpha])
    else:  # one value, broadcast, as for a plain photo: slow to reduce
        valid = np.full(raster.shape, band_valid[0, 0, 0])
    if raster.bands[0].nodata == 0:  # GIS tools say so of any background, which is no gap
        valid |= values[0] == 0
    if values.dtype.kind == "f":
        valid &= ~np.isnan(values).any(axis=0)
    indices = None
    if raster.palette is not None and count == 1:
        indices = np.where(valid, values[0], 0)
        values, has_alpha = raster.paint(indices), True
    elif values.dtype == bool:
        values = values * np.uint8(255)

    alpha = None
    if has_alpha:
        values, alpha = values[:-1], _to_8_bits(values[-1])
        alpha = np.where(valid, alpha, np.uint8(255))
        if alpha.min() == 255:
            alpha = None
        elif _is_outside_a_footprint(raster, values, alpha):
            valid, alpha = valid & (alpha > 0), None
    if not valid.all():
        values = np.where(valid, values, values.dtype.type(0))
    if len(values) == 1 or (values[1:] == values[0]).all():
        return Layers(values[0], alpha, valid, indices)
    return Layers(np.moveaxis(_to_8_bits(values), 0, 2), alpha, valid, indices)


def luminance(rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.asarray(Image.fromarray(rgb).convert("L"))


def _is_outside_a_footprint(raster: Raster, values: NDArray, alpha: NDArray[np.uint8]) -> bool:
    """A warped raster has its background opaque and black. In a drawing, the clear part is it."""
    has_opaque_black = bool((~values.any(axis=0) & (alpha == 255)).any())
    return has_opaque_black and raster.georeference is not None


def _to_8_bits(values: NDArray) -> NDArray[np.uint8]:
    if values.dtype == np.uint8:
        return values
    values = np.nan_to_num(values.astype(np.float64)).clip(0, 65535)
    top = values.max()
    factor = 255 if top <= 1 else 1 if top <= 255 else 1 / 257
    return np.rint(values * factor).astype(np.uint8)
