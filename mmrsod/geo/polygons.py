"""Finds the objects in a probability map: grows its regions, and filters and measures them."""

from collections import Counter
from pathlib import Path

import numpy as np
import shapely
from numpy.typing import NDArray

from mmrsod.geo.geometry import image_box
from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.geo.objects import Objects, Outline
from mmrsod.geo.regions import MapWindows, Regions, trace_regions
from mmrsod.geo.transform import PixelTransformer

_DECIMALS = 3  # of a pixel, in a grown outline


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
    extent: shapely.Polygon | None = None,
) -> Objects:
    """Grow, filter and measure regions, and count those that each filter removes.

    An object that fails several filters is counted under the first of them. Grown objects are
    clipped to `extent`, which by default is the image.
    """
    grown = grow(regions.geometries, object_filter, extent or image_box(shape))
    objects = []
    removed: Counter[str] = Counter()
    has_size = object_filter.shape != "point"
    for geometry, core, probability, index in zip(grown, *regions, strict=True):
        if has_size and core.area < object_filter.min_pixels:
            removed["min_pixels"] += 1
            continue
        outline = Outline(geometry, transformer)
        outline.mean_probability = float(probability)
        is_unsure = probability < object_filter.confidence_threshold
        if has_size and outline.area < object_filter.min_area:
            removed["min_area"] += 1
        elif has_size and not outline.fits_disc(object_filter.min_width):
            removed["min_width"] += 1
        elif has_size and is_unsure and core.area < object_filter.min_unsure_pixels:
            removed["min_unsure_pixels"] += 1
        else:
            name = object_filter.classes[index] if object_filter.classes else None
            objects.append(outline.to_object(object_filter.simplify)._replace(class_name=name))
    return Objects(objects, transformer.crs if transformer else None, shape, removed)


def grow(
    cores: NDArray[np.object_], object_filter: ObjectFilter, extent: shapely.Polygon
) -> NDArray[np.object_]:
    """Give traced cores the filter's shape and their full size, and clip them to `extent`."""
    if not (cores.size and object_filter.changes_shapes) or object_filter.shape == "point":
        return cores
    # From its own corner, a core gives the same numbers wherever it lies, in a file or a mosaic.
    corners = shapely.bounds(cores)[:, :2]
    shapes = shapely.transform(cores, lambda points: points - _per_vertex(corners, cores))
    if object_filter.shape == "box":
        shapes = shapely.envelope(shapes)
    elif object_filter.shape == "oriented_box":
        shapes = shapely.oriented_envelope(shapes)
    centres = _per_vertex(shapely.get_coordinates(shapely.centroid(shapes)), shapes)

    def scale(points: NDArray) -> NDArray:
        scaled = ((points - centres) / object_filter.core + centres).round(_DECIMALS)
        return (scaled + _per_vertex(corners, shapes)).round(_DECIMALS)

    grown = shapely.transform(shapes, scale)
    shapely.prepare(extent)
    for index in np.flatnonzero(~shapely.covers(extent, grown)):
        # A bent outline may fall into parts, and a ring may grow out of the image altogether.
        part = max(shapely.get_parts(grown[index] & extent), key=shapely.area, default=None)
        grown[index] = part if part and part.area else cores[index]
    return grown


def _per_vertex(rows: NDArray, geometries: NDArray[np.object_]) -> NDArray:
    """Repeat each geometry's row for each of its vertices."""
    return rows.repeat(shapely.get_num_coordinates(geometries), axis=0)
