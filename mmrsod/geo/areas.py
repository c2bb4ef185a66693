"""Which of an image's pixels lie in a shape, given in that image's pixels."""

import math

import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio import features
from rasterio.transform import Affine
from rasterio.windows import Window

from mmrsod.imaging.gdal import without_rasterio_warnings


def window_around(shape: shapely.Geometry) -> Window:
    left, top, right, bottom = shape.bounds
    left, top = math.floor(left), math.floor(top)
    return Window(left, top, math.ceil(right) - left, math.ceil(bottom) - top)


def comes_near(area: shapely.Geometry, window: Window, margin: int = 0) -> bool:
    (top, bottom), (left, right) = window.toranges()
    box = shapely.box(left - margin, top - margin, right + margin, bottom + margin)
    return bool(area.intersects(box))


def pixels_inside(area: shapely.Geometry, window: Window) -> NDArray[np.bool_]:
    """Those of the window whose centres are."""
    if not comes_near(area, window):
        return np.zeros((window.height, window.width), bool)
    shift = Affine.translation(window.col_off, window.row_off)
    with without_rasterio_warnings():  # its own filter is not safe among threads
        return features.geometry_mask([area], (window.height, window.width), shift, invert=True)
