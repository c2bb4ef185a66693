"""Finds the objects in a probability map: grows its regions, and filters and measures them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path

import numpy as np
import shapely
from numpy.typing import NDArray

from mmrsod.geo.geometry import image_box, per_vertex
from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.geo.objects import PIXEL_DECIMALS, Objects, Outlines, SalientObject
from mmrsod.geo.regions import MapWindows, Regions, trace_regions
from mmrsod.geo.transform import PixelTransformer

_BATCH_VERTICES = 2**16  # measured at once, which bounds the temporary arrays
_MIN_DISC_RADIUS = 1.5  # pixels


def find_objects(
    windows: MapWindows,
    max_value: int,
    shape: tuple[int, int],
    transformer: PixelTransformer | None,
    object_filter: ObjectFilter,
    scratch: Path | None = None,
) -> Objects:
    """Trace, filter and measure the objects in a map.

    Pixels that touch only at a corner are separate objects, since no valid polygon could join them.

    Args:
        windows: The whole map, as windows and their H x W 8-bit values; 0 where there is no data.
            If the filter has classes, the values are 2 x H x W: these, then class indexes from 1.
        max_value: The 8-bit value that stands for a probability of 1.
        shape: The map's height and width.
        transformer: Locates the pixels on the ground. Without one, all sizes are in pixels.
        object_filter: The threshold, the objects' shape and the filters.
        scratch: A folder for temporary files.
    """
    regions = trace_regions(windows, max_value, shape, transformer, object_filter, scratch)
    return measure_regions(regions, shape, transformer, object_filter)


def measure_regions(
    regions: Regions,
    shape: tuple[int, int],
    transformer: PixelTransformer | None,
    object_filter: ObjectFilter,
    extent: shapely.Geometry | None = None,
) -> Objects:
    """Grow, filter and measure regions, and count those that each filter removes.

    An object that fails several filters is counted under the first of them. Grown objects are
    clipped to `extent`, which by default is the image.
    """
    removed: Counter[str] = Counter()
    if object_filter.shape != "point":
        is_large = shapely.area(regions.geometries) >= object_filter.min_pixels
        regions, removed["min_pixels"] = regions.select(is_large), int((~is_large).sum())
    objects: list[SalientObject] = []
    batch_of = shapely.get_num_coordinates(regions.geometries).cumsum() // _BATCH_VERTICES
    for indexes in np.split(np.arange(len(batch_of)), np.flatnonzero(np.diff(batch_of)) + 1):
        if indexes.size:
            batch = regions.select(indexes)
            grown = grow(batch.geometries, object_filter, extent or image_box(shape))
            outlines = Outlines(grown, transformer, batch.probabilities)
            objects += _filter_and_measure(outlines, batch, object_filter, removed)
    crs = transformer.crs if transformer else None
    return Objects(objects, crs, shape, +removed, None, object_filter.shape, object_filter.classes)


def _filter_and_measure(
    outlines: Outlines, cores: Regions, object_filter: ObjectFilter, removed: Counter[str]
) -> Iterator[SalientObject]:
    """Return the objects that pass the filters after `min_pixels`, and count the others."""
    names = [object_filter.classes[i] for i in cores.classes] if object_filter.classes else None
    objects = outlines.to_objects(object_filter.simplify, names)
    is_kept = np.ones(len(cores.geometries), bool)
    if object_filter.shape != "point":
        is_confident = cores.probabilities >= object_filter.confidence_threshold
        is_large = shapely.area(cores.geometries) >= object_filter.min_unsure_pixels
        tests = dict(
            min_area=outlines.areas >= object_filter.min_area,
            min_width=outlines.fit_disc(object_filter.min_width),
            min_unsure_pixels=is_confident | is_large,
        )
        for name, passes in tests.items():
            removed[name] += int((is_kept & ~passes).sum())
            is_kept &= passes
    return compress(objects, is_kept)


def grow(
    cores: NDArray[np.object_], object_filter: ObjectFilter, extent: shapely.Geometry
) -> NDArray[np.object_]:
    """Give traced cores the filter's shape and their full size, and clip them to `extent`."""
    if not (cores.size and object_filter.changes_shapes) or object_filter.shape == "point":
        return cores
    # From its own corner, a core gives the same numbers wherever it lies, in a file or a mosaic.
    corners = shapely.bounds(cores)[:, :2]
    shapes = shapely.transform(cores, lambda points: points - per_vertex(corners, cores))
    if object_filter.shape == "box":
        shapes = shapely.envelope(shapes)
    elif object_filter.shape == "oriented_box":
        shapes = shapely.oriented_envelope(shapes)
    centres = per_vertex(shapely.get_coordinates(shapely.centroid(shapes)), shapes)

    def scale(points: NDArray) -> NDArray:
        scaled = ((points - centres) / object_filter.core + centres).round(PIXEL_DECIMALS)
        return (scaled + per_vertex(corners, shapes)).round(PIXEL_DECIMALS)

    grown = shapely.transform(shapes, scale)
    shapely.prepare(extent)
    for index in np.flatnonzero(~shapely.covers(extent, grown)):
        # A bent outline may fall into parts, and a ring may grow out of the image altogether.
        part = max(shapely.get_parts(grown[index] & extent), key=shapely.area, default=None)
        grown[index] = part if part and part.area else cores[index]
    return grown


def as_drawn(
    geometries: Sequence[shapely.Geometry] | NDArray[np.object_], object_filter: ObjectFilter
) -> NDArray[np.object_]:
    """Return the polygons that show objects in masks and pictures. A point is a small disc."""
    if object_filter.shape != "point":
        return np.asarray(geometries, object)
    radius = max(object_filter.min_distance / 2, _MIN_DISC_RADIUS)
    return shapely.buffer(np.asarray(geometries, object), radius, quad_segs=4)
