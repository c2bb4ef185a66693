"""Counts the objects that a method delivered: its polygons, or else the parts of its maps."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import shapely
from rasterio.windows import Window
from shapely.affinity import scale

from mmrsod.imaging.grids import grid_of, is_same_grid
from mmrsod.imaging.labels import LabelledImage
from mmrsod.imaging.labels.annotations import as_text
from mmrsod.imaging.labels.formats import read_paired
from mmrsod.imaging.labels.geometry import trace_parts
from mmrsod.imaging.labels.json_files import load_json
from mmrsod.imaging.rasters import MAX_PIXELS, ArrayRaster, Raster
from mmrsod.imaging.released_maps import load_map, map_of
from mmrsod.imaging.sources import open_raster
from mmrsod.imaging.windows import grid_windows
from mmrsod.scoring.objects import ObjectCounts, match_objects
from mmrsod.utils.errors import UserError, count_of
from mmrsod.utils.progress import with_progress

_HALF = 127  # of 255
_WINDOW_SIDE = 4096
_SCORE_FIELD = "mean_probability"


class Delivery(NamedTuple):
    counts: ObjectCounts
    source: str  # what was counted, in words


def count_delivered(truths: Sequence[LabelledImage], maps: Mapping[str, Path]) -> Delivery:
    """Pooled over the images."""
    counts, files = ObjectCounts(), 0
    for truth in with_progress(truths, len(truths), "Matching objects"):
        path = maps[truth.stem]
        with open_raster(truth.path) as reference, open_raster(path) as raster:
            grid, own = grid_of(reference), grid_of(raster)
        is_on_other_grid = bool(grid and own and not is_same_grid(own, grid))
        if polygons := _polygons_beside(path):
            found, scores, shape = _read_polygons(
                polygons, truth.path if is_on_other_grid else path
            )
            files += 1
        else:
            if is_on_other_grid:
                found, shape = trace_parts(load_map(path, grid).levels > _HALF), truth.shape
            else:
                with open_raster(path) as raster:
                    found, shape = _trace_map(raster), raster.shape
            scores = [1.0] * len(found)  # parts do not overlap, so their order decides nothing
        if shape != truth.shape:
            zoom = truth.shape[1] / shape[1], truth.shape[0] / shape[0]
            found = [scale(one, *zoom, origin=(0, 0)) for one in found]
        counts += match_objects(found, scores, truth)
    sources = [f"the polygons in {count_of(files, 'file')}"] if files else []
    if traced := len(truths) - files:
        sources.append(f"the parts above 0.5 of {count_of(traced, 'map')}")
    return Delivery(counts, " and ".join(sources))


def _polygons_beside(map_path: Path) -> Path | None:
    candidates = (map_path.with_suffix(suffix) for suffix in (".geojson", ".gpkg"))
    files = list(filter(Path.is_file, candidates))
    if len(files) > 1:
        raise UserError(f"{files[0]} and {files[1].name} both list its objects. Keep only one.")
    return files[0] if files else None


def _read_polygons(
    path: Path, map_path: Path
) -> tuple[list[shapely.Geometry], list[float], tuple[int, int]]:
    shape, annotations, *_ = read_paired(path, load_json(path), map_path)
    outlines = [found for found in annotations if found.geometry.area]
    try:  # one drawn by hand has no score, and is taken as certain
        scores = [float(as_text(found.fields.get(_SCORE_FIELD)) or 1) for found in outlines]
    except ValueError as error:
        raise UserError(f"{path} has a {_SCORE_FIELD} that is no number. Correct it.") from error
    return [found.geometry for found in outlines], scores, shape


def _trace_map(raster: Raster) -> list[shapely.Geometry]:
    band = raster.bands[0]
    # Deep levels with no scale are told from 0-255 by their maximum, which a window lacks.
    reads_alike_in_windows = band.dtype == "uint8" or band.scale != 1
    if math.prod(raster.shape) <= MAX_PIXELS or not reads_alike_in_windows:
        return trace_parts(map_of(raster).levels > _HALF)
    pieces = []
    for window in grid_windows(Window(0, 0, *raster.shape[::-1]), _WINDOW_SIDE, _WINDOW_SIDE):
        values, valid = raster.read(range(1, len(raster.bands) + 1), window)
        levels = map_of(ArrayRaster(values, raster.bands, raster.name, valid, raster.palette))
        pieces += trace_parts(levels.levels > _HALF, window.col_off, window.row_off)
    return list(shapely.get_parts(shapely.union_all(pieces)))
