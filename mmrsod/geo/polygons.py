"""Traces a map's objects, whole across tiles. The map is held on disk, so it may be of any size."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import rasterio
import shapely
from numpy.typing import NDArray
from rasterio import features
from rasterio.io import DatasetReader
from rasterio.windows import Window
from shapely.geometry import shape as as_geometry

from mmrsod.geo.areas import pixels_inside, window_around
from mmrsod.geo.locating import Locator
from mmrsod.geo.measures import Outline
from mmrsod.geo.object_rules import ObjectRules
from mmrsod.geo.objects import Objects
from mmrsod.geo.raster_files import RasterDraft
from mmrsod.imaging.gdal import without_rasterio_warnings
from mmrsod.imaging.windows import grid_windows

_WINDOW_SIDE = 4096


def find_objects(
    levels: Iterable[tuple[Window, NDArray[np.uint8]]],
    certain: int,
    shape: tuple[int, int],
    locator: Locator | None,
    rules: ObjectRules,
    scratch: Path | None = None,
) -> Objects:
    """Pixels that touch only at a corner are apart, since no valid polygon could join them.

    Args:
        levels: The whole map, by windows; 0 where it has no data.
        certain: The level that stands for a probability of 1.
        shape: The map's height and width.
        locator: Places its pixels on the ground.
        rules: What counts as an object.
        scratch: A folder for temporary files.
    """
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        with (  # with no grid, so that GDAL traces in pixels
            RasterDraft(Path(folder, "levels"), shape, None, "") as levels_draft,
            RasterDraft(Path(folder, "mask"), shape, None, "") as mask_draft,
        ):
            for window, values in levels:
                levels_draft.write(window, values)
                mask_draft.write(window, (values > rules.threshold * certain).astype(np.uint8))
        levels_draft.verify()
        mask_draft.verify()
        with _open(mask_draft.path) as mask_file, _open(levels_draft.path) as levels_file:
            found = (
                outline.as_object(
                    round(_mean_inside(outline.pixels, levels_file) / certain, 4), rules.simplify
                )
                for outline in _trace(mask_file, locator, rules)
            )
            kept = (
                one
                for one in found
                if one.mean_probability >= rules.sure or one.area_px >= rules.min_unsure_pixels
            )
            return Objects(kept, locator.crs if locator else None, shape)


def objects_of_polygons(
    polygons: list[shapely.Polygon],
    shape: tuple[int, int],
    locator: Locator | None,
    rules: ObjectRules,
) -> Objects:
    """Filter and measure polygons in pixels that are certain, such as those of a mask."""
    found = (one.as_object(1.0, rules.simplify) for one in _filter(polygons, locator, rules))
    return Objects(found, locator.crs if locator else None, shape)


def _trace(mask: DatasetReader, locator: Locator | None, rules: ObjectRules) -> Iterable[Outline]:
    band = rasterio.band(mask, 1)
    polygons = [as_geometry(part) for part, _ in features.shapes(band, mask=band, connectivity=4)]
    return _filter(polygons, locator, rules)


def _filter(
    polygons: list[shapely.Polygon], locator: Locator | None, rules: ObjectRules
) -> Iterable[Outline]:
    if rules.min_hole:
        polygons = _fill_holes(polygons, locator, rules.min_hole)
    outlines = (Outline(each, locator) for each in polygons if each.area >= rules.min_pixels)
    return (
        outline
        for outline in outlines
        if outline.area >= rules.min_area and outline.is_anywhere_as_wide_as(rules.min_width)
    )


def _fill_holes(
    polygons: list[shapely.Polygon], locator: Locator | None, min_hole: float
) -> list[shapely.Polygon]:
    """An island in a hole that is filled becomes part of what surrounds it."""
    results, filled = [], []
    for polygon in polygons:
        kept = []
        for ring in polygon.interiors:
            if Outline(hole := shapely.Polygon(ring), locator).area < min_hole:
                filled.append(hole)
            else:
                kept.append(ring)
        results.append(shapely.Polygon(polygon.exterior, kept))
    if not filled:
        return polygons
    islands = set(shapely.STRtree(results).query(filled, "covers")[1].tolist())
    return [polygon for index, polygon in enumerate(results) if index not in islands]


def _open(path: Path) -> DatasetReader:
    with without_rasterio_warnings():
        return rasterio.open(path)


def _mean_inside(polygon: shapely.Polygon, levels: DatasetReader) -> float:
    total = 0
    for window in grid_windows(window_around(polygon), _WINDOW_SIDE, _WINDOW_SIDE):
        inside = pixels_inside(polygon, window)
        total += int(levels.read(1, window=window)[inside].sum(dtype=np.int64))
    return total / polygon.area
