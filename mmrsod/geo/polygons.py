"""Traces a scene's objects, whole across tiles, and measures them."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import rasterio
import shapely
from rasterio import features
from rasterio.io import DatasetReader
from rasterio.transform import Affine
from rasterio.windows import Window
from shapely.geometry import shape

from mmrsod.geo.locating import Locator
from mmrsod.geo.outlines import as_rfc_7946, locate_rings, square_metres
from mmrsod.imaging.gdal import without_rasterio_warnings
from mmrsod.imaging.windows import grid_windows

_LONGEST_EDGE = 32  # pixels; a straight edge on the grid is a curve in longitude and latitude
_WINDOW_SIDE = 4096


class SalientObject(NamedTuple):
    pixels: shapely.Polygon
    degrees: shapely.Polygon | shapely.MultiPolygon  # as RFC 7946 asks
    area_m2: float
    mean_probability: float


def find_objects(
    mask: Path, levels: Path, locator: Locator, min_area: float
) -> Iterator[SalientObject]:
    """Pixels that touch only at a corner are apart, since no valid polygon could join them.

    Args:
        mask: An 8-bit raster with no georeferencing, 1 on objects and 0 elsewhere.
        levels: A raster of the same size, whose integers times its scale are probabilities.
        locator: Places both rasters' pixels.
        min_area: In square metres. Smaller objects are left out.
    """
    with _open(mask) as mask_file, _open(levels) as levels_file:
        if not mask_file.transform.is_identity:
            raise ValueError(f"{mask} has a grid, so GDAL would not trace it in pixels.")
        band = rasterio.band(mask_file, 1)
        for outline, _ in features.shapes(band, mask=band, connectivity=4):
            pixels = shapely.segmentize(shape(outline), _LONGEST_EDGE)
            rings = locate_rings(pixels, locator)
            area = square_metres(rings, locator)
            if area >= min_area:
                mean_level = _sum_inside(outline, pixels.bounds, levels_file) / pixels.area
                probability = round(mean_level * levels_file.scales[0], 4)
                yield SalientObject(pixels, as_rfc_7946(rings, locator), area, probability)


def _open(path: Path) -> DatasetReader:
    with without_rasterio_warnings():
        return rasterio.open(path)


def _sum_inside(outline: dict, bounds: tuple[float, ...], levels: DatasetReader) -> int:
    left, top, right, bottom = map(round, bounds)
    box = Window(left, top, right - left, bottom - top)
    total = 0
    for window in grid_windows(box, _WINDOW_SIDE, _WINDOW_SIDE):
        shift = Affine.translation(window.col_off, window.row_off)
        with without_rasterio_warnings():  # its own filter is not safe among threads
            inside = features.geometry_mask(
                [outline], (window.height, window.width), shift, invert=True
            )
        total += int(levels.read(1, window=window)[inside].sum(dtype=np.int64))
    return total
