"""A sample of a raster that does not depend on how its file is laid out."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from mmrsod.imaging.rasters import Raster

if TYPE_CHECKING:
    from rasterio.windows import Window

PATCH = 8  # the sample is a mosaic of squares of this side, in which noise can be measured
_SAMPLE_SIDE = 1024
_WINDOW_PIXELS, _WINDOW_ROWS = 2**20, 256


def window_shape(raster: Raster) -> tuple[int, int]:
    """Whole blocks, so that each is decoded once, however wide the file's strips are."""
    rows, columns = raster.block_shape
    width = max(_WINDOW_PIXELS // max(rows, _WINDOW_ROWS) // columns, 1) * columns
    height = max(min(_WINDOW_PIXELS // width, _WINDOW_ROWS) // rows, 1) * rows
    return height, width


def cover(shape: tuple[int, int], height: int, width: int) -> Iterator["Window"]:
    from rasterio.windows import Window

    from mmrsod.imaging.windows import grid_windows

    return grid_windows(Window(0, 0, shape[1], shape[0]), height, width)


def sample_of(raster: Raster, indexes: Sequence[int]) -> tuple[NDArray, NDArray[np.bool_]]:
    """Values and validity, C x H x W, of about a million pixels that include all four edges."""
    height, width = raster.shape
    if height * width <= _SAMPLE_SIDE**2:
        return raster.read(indexes)
    share = _SAMPLE_SIDE / math.sqrt(height * width)
    rows, columns = _runs(height, share), _runs(width, share)
    dtype = np.result_type(*(raster.bands[index - 1].dtype for index in indexes))
    values = np.empty((len(indexes), len(rows), len(columns)), dtype)
    valid = np.empty(values.shape, bool)
    has_data = False
    for window in cover(raster.shape, *window_shape(raster)):
        (top, bottom), (left, right) = window.toranges()
        in_rows = slice(*rows.searchsorted([top, bottom]))
        in_columns = slice(*columns.searchsorted([left, right]))
        layers = raster.read(indexes, window)
        has_data = has_data or _holds_data(*layers)
        for sample, layer in zip((values, valid), layers, strict=True):
            picked = layer[:, rows[in_rows] - top][:, :, columns[in_columns] - left]
            sample[:, in_rows, in_columns] = picked
    if has_data and not _holds_data(values, valid):  # a sliver of data lies between the patches
        for window in cover(raster.shape, _SAMPLE_SIDE, _SAMPLE_SIDE):
            layers = raster.read(indexes, window)
            if _holds_data(*layers):
                return layers
    return values, valid


def _runs(length: int, share: float) -> NDArray[np.intp]:
    """Positions in evenly spaced runs of a patch's side, from one end to the other."""
    count = max(round(length * share / PATCH), 2)
    if count * PATCH >= length:
        return np.arange(length)
    starts = np.linspace(0, length - PATCH, count).astype(np.intp)
    return (starts[:, None] + np.arange(PATCH)).ravel()


def _holds_data(values: NDArray, valid: NDArray[np.bool_]) -> bool:
    return bool((valid & np.isfinite(values)).all(axis=0).any())
