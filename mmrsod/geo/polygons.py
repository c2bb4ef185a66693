"""Traces the objects in a probability map, and filters them by size and confidence.

The map is kept on disk, so it may be of any size, and objects stay whole across tiles.
"""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import rasterio
import shapely
from numpy.typing import NDArray
from rasterio import features
from rasterio.io import DatasetReader
from rasterio.windows import Window, subdivide

from mmrsod.geo.geometry import bounding_window, pixels_inside
from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.geo.objects import Objects, Outline
from mmrsod.geo.raster_files import RasterDraft, open_quietly
from mmrsod.geo.transform import PixelTransformer

_WINDOW_SIDE = 4096


def find_objects(
    windows: Iterable[tuple[Window, NDArray[np.uint8]]],
    max_value: int,
    shape: tuple[int, int],
    transformer: PixelTransformer | None,
    object_filter: ObjectFilter,
    scratch: Path | None = None,
) -> Objects:
    """Trace, filter and measure the objects in a map.

    Pixels that touch only at a corner are separate objects, since no valid polygon could join them.

    Args:
        windows: The whole map, as windows and their 8-bit values; 0 where there is no data.
        max_value: The 8-bit value that stands for a probability of 1.
        shape: The map's height and width.
        transformer: Locates the pixels on the ground. Without one, all sizes are in pixels.
        object_filter: The threshold and the filters.
        scratch: A folder for temporary files.
    """
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        with (  # without georeferencing, so that GDAL traces in pixels
            RasterDraft(Path(folder, "map"), shape, None, "") as map_draft,
            RasterDraft(Path(folder, "mask"), shape, None, "") as mask_draft,
        ):
            for window, values in windows:
                map_draft.write(window, values)
                mask_draft.write(
                    window, (values > object_filter.threshold * max_value).astype(np.uint8)
                )
        map_draft.verify()
        mask_draft.verify()

        with open_quietly(mask_draft.path) as mask_file, open_quietly(map_draft.path) as map_file:
            return measure_polygons(
                _trace_file(mask_file),
                shape,
                transformer,
                object_filter,
                lambda polygon: round(_mean_inside(polygon, map_file) / max_value, 4),
            )


def measure_polygons(
    polygons: list[shapely.Polygon],
    shape: tuple[int, int],
    transformer: PixelTransformer | None,
    object_filter: ObjectFilter,
    mean_probability: Callable[[shapely.Polygon], float] = lambda polygon: 1.0,
) -> Objects:
    """Filter and measure polygons in pixels, and count those that each filter removes.

    An object that fails several filters is counted under the first of them.
    """
    if object_filter.min_hole:
        polygons = _fill_holes(polygons, transformer, object_filter.min_hole)
    objects = []
    removed: Counter[str] = Counter()
    for polygon in polygons:
        if polygon.area < object_filter.min_pixels:
            removed["min_pixels"] += 1
            continue
        outline = Outline(polygon, transformer)
        if outline.area < object_filter.min_area:
            removed["min_area"] += 1
        elif not outline.fits_disc(object_filter.min_width):
            removed["min_width"] += 1
        else:
            outline.mean_probability = mean_probability(polygon)
            is_confident = outline.mean_probability >= object_filter.confidence_threshold
            if is_confident or polygon.area >= object_filter.min_unsure_pixels:
                objects.append(outline.to_object(object_filter.simplify))
            else:
                removed["min_unsure_pixels"] += 1
    return Objects(objects, transformer.crs if transformer else None, shape, removed)


def _trace_file(mask: DatasetReader) -> list[shapely.Polygon]:
    """Return the 4-connected parts of a mask file, which GDAL reads line by line."""
    band = rasterio.band(mask, 1)
    shapes = features.shapes(band, mask=band, connectivity=4)
    return [shapely.geometry.shape(outline) for outline, _ in shapes]


def _fill_holes(
    polygons: list[shapely.Polygon], transformer: PixelTransformer | None, min_hole: float
) -> list[shapely.Polygon]:
    """Fill the holes smaller than `min_hole`. An island in such a hole joins its surroundings."""
    results, filled_holes = [], []
    for polygon in polygons:
        kept_holes = []
        for ring in polygon.interiors:
            hole = shapely.Polygon(ring)
            if Outline(hole, transformer).area < min_hole:
                filled_holes.append(hole)
            else:
                kept_holes.append(ring)
        results.append(shapely.Polygon(polygon.exterior, kept_holes))
    if not filled_holes:
        return polygons
    _, covered = shapely.STRtree(results).query(filled_holes, "covers")
    islands = set(covered.tolist())
    return [polygon for index, polygon in enumerate(results) if index not in islands]


def _mean_inside(polygon: shapely.Polygon, map_file: DatasetReader) -> float:
    """Return the mean 8-bit value of the pixels inside a traced polygon."""
    total = 0
    for window in subdivide(bounding_window(polygon), _WINDOW_SIDE, _WINDOW_SIDE):
        inside = pixels_inside(polygon, window)
        total += int(map_file.read(1, window=window)[inside].sum(dtype=np.int64))
    return total / polygon.area
