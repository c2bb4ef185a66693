"""Converts between masks and shapely polygons.

All geometries here are in pixels: x to the right, y down, and pixel edges at integers.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio import features
from rasterio.transform import Affine
from rasterio.windows import Window

from mmrsod.imaging.gdal import without_rasterio_warnings
from mmrsod.imaging.masks import MaskIds


def image_box(shape: tuple[int, int]) -> shapely.Polygon:
    """Return the rectangle that covers an image of this height and width."""
    height, width = shape
    return shapely.box(0, 0, width, height)


def as_polygons(geometry: shapely.Geometry) -> shapely.Geometry:
    """Return the geometry as a valid, possibly empty (Multi)Polygon, without points and lines."""
    if not geometry.is_valid:
        geometry = shapely.make_valid(geometry, method="structure", keep_collapsed=False)
    if isinstance(geometry, shapely.Polygon | shapely.MultiPolygon):
        return geometry
    parts = [as_polygons(part) for part in shapely.get_parts(geometry) if part.area]
    return shapely.union_all(parts) if parts else shapely.Polygon()


def clip(geometry: shapely.Geometry, region: shapely.Geometry) -> shapely.Geometry:
    """Return the part of a polygon that lies inside `region`."""
    return geometry if region.covers(geometry) else as_polygons(geometry.intersection(region))


def per_vertex(rows: NDArray, geometries: NDArray[np.object_]) -> NDArray:
    """Repeat each geometry's row once for each of its vertices."""
    return rows.repeat(shapely.get_num_coordinates(geometries), axis=0)


def bounding_window(geometry: shapely.Geometry) -> Window:
    """Return the smallest window of whole pixels that contains the geometry."""
    left, top, right, bottom = geometry.bounds
    left, top = math.floor(left), math.floor(top)
    return Window(left, top, math.ceil(right) - left, math.ceil(bottom) - top)


def intersects_window(geometry: shapely.Geometry, window: Window, margin: int = 0) -> bool:
    """Return whether the geometry intersects the window, grown by `margin` pixels."""
    (top, bottom), (left, right) = window.toranges()
    box = shapely.box(left - margin, top - margin, right + margin, bottom + margin)
    return bool(geometry.intersects(box))


def rasterize(geometries: Sequence[shapely.Geometry], window: Window) -> NDArray[np.bool_]:
    """Return a mask of the window's pixels whose centres lie inside any of the geometries."""
    shape = window.height, window.width
    visible = [geometry for geometry in geometries if intersects_window(geometry, window)]
    if not visible:
        return np.zeros(shape, bool)
    offset = Affine.translation(window.col_off, window.row_off)
    with without_rasterio_warnings():  # rasterio's own warning filter is not thread-safe
        return features.geometry_mask(visible, shape, offset, invert=True)


def pixels_inside(geometry: shapely.Geometry, window: Window) -> NDArray[np.bool_]:
    """Return a mask of the window's pixels whose centres lie inside the geometry."""
    return rasterize([geometry], window)


def trace_parts(mask: NDArray[np.bool_], left: int = 0, top: int = 0) -> list[shapely.Geometry]:
    """Return a polygon for each 4-connected part of a mask whose corner is at `left`, `top`."""
    if not mask.any():
        return []
    mask = np.ascontiguousarray(mask)
    offset = Affine.translation(left, top)
    with without_rasterio_warnings():
        shapes = list(features.shapes(mask.view(np.uint8), mask, connectivity=4, transform=offset))
    return [as_polygons(shapely.geometry.shape(outline)) for outline, _ in shapes]


def trace_mask(mask: NDArray[np.bool_], left: int = 0, top: int = 0) -> shapely.Geometry:
    """Return all parts of a mask as one geometry. See `trace_parts`."""
    parts = trace_parts(mask, left, top)
    return shapely.union_all(parts) if parts else shapely.Polygon()


def trace_ids(mask: MaskIds) -> dict[int, list[shapely.Polygon]]:
    """Return the 4-connected parts of each class or instance id, in ascending order of id."""
    ids: NDArray = mask.ids.astype(np.uint8 if mask.ids.itemsize == 1 else np.int32, order="C")
    parts = defaultdict(list)
    with without_rasterio_warnings():
        for outline, value in features.shapes(ids, ids > 0, connectivity=4):
            parts[int(value)].append(shapely.geometry.shape(outline))
    return dict(sorted(parts.items()))
