"""Between pixels and valid polygons."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio import features
from rasterio.transform import Affine

from mmrsod.imaging.gdal import without_rasterio_warnings


def frame_of(shape: tuple[int, int]) -> shapely.Polygon:
    return shapely.box(0, 0, shape[1], shape[0])


def as_polygons(geometry: shapely.Geometry) -> shapely.Geometry:
    """A valid (Multi)Polygon, perhaps empty, without any points and lines."""
    if not geometry.is_valid:
        geometry = shapely.make_valid(geometry, method="structure", keep_collapsed=False)
    if isinstance(geometry, shapely.Polygon | shapely.MultiPolygon):
        return geometry
    parts = [as_polygons(part) for part in shapely.get_parts(geometry) if part.area]
    return shapely.union_all(parts) if parts else shapely.Polygon()


def clip(geometry: shapely.Geometry, region: shapely.Geometry) -> shapely.Geometry:
    return geometry if region.covers(geometry) else as_polygons(geometry.intersection(region))


def trace_parts(pixels: NDArray[np.bool_], left: int = 0, top: int = 0) -> list[shapely.Geometry]:
    """The 4-connected parts, along their pixels' edges."""
    if not pixels.any():
        return []
    pixels, shift = np.ascontiguousarray(pixels), Affine.translation(left, top)
    with without_rasterio_warnings():
        outlines = list(features.shapes(pixels.view(np.uint8), pixels, 4, shift))
    return [as_polygons(shapely.geometry.shape(outline)) for outline, _ in outlines]


def trace(pixels: NDArray[np.bool_], left: int = 0, top: int = 0) -> shapely.Geometry:
    """All the parts as one geometry."""
    parts = trace_parts(pixels, left, top)
    return shapely.union_all(parts) if parts else shapely.Polygon()


def rasterise(geometries: Sequence[shapely.Geometry], shape: tuple[int, int]) -> NDArray[np.bool_]:
    if not (drawn := [geometry for geometry in geometries if not geometry.is_empty]):
        return np.zeros(shape, bool)
    with without_rasterio_warnings():
        return features.geometry_mask(drawn, shape, Affine.identity(), invert=True)
