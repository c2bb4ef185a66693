"""Loads a method's predicted objects for scoring, from its vector files or from its maps."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from rasterio.windows import Window, subdivide
from shapely.affinity import scale

from mmrsod.geo.geometry import clip, trace_parts
from mmrsod.imaging.grids import is_same_grid
from mmrsod.imaging.rasters import MAX_PIXELS, ArrayRaster, Raster
from mmrsod.imaging.released_maps import decode_map, load_map
from mmrsod.imaging.sources import open_raster
from mmrsod.labels import LabelledImage
from mmrsod.labels.annotations import ImageAnnotations, as_text
from mmrsod.labels.reading import read_image_annotations
from mmrsod.scoring.ground_truth import read_grid
from mmrsod.scoring.scenes import Scene, read_map_layers
from mmrsod.utils.errors import UserError

_THRESHOLD = 127  # 8-bit values above this have a probability above 0.5
_WINDOW_SIZE = 4096
_SCORE_FIELD = "mean_probability"


class Prediction(NamedTuple):
    """A predicted polygon or point. The components of a map do not overlap, so need no score."""

    geometry: shapely.Geometry
    score: float = math.nan
    class_name: str = ""
    kind: str = "outline"


def load_predictions(
    scene: Scene, maps: Mapping[str, Path], layers: Mapping[Path, Path]
) -> list[Prediction]:
    """Return the predicted objects of all a scene's files, in its pixels.

    Args:
        scene: The labelled files.
        maps: The method's maps, by stem.
        layers: The vector file of each map that has one. Other maps' components are traced.
    """
    if not scene.georeference:
        map_path = maps[scene.labels.stem]
        return _load_image_predictions(scene.labels, map_path, layers.get(map_path))
    predicted, pieces = [], []
    for tile in *scene.tiles, *scene.neighbours:
        if tile.image.stem not in maps:
            continue
        map_path = maps[tile.image.stem]
        layer = layers.get(map_path)
        if layer and (features := read_map_layers(layer)) is not None:
            # An object is whole in one file's layer, and may reach past that file's edge.
            objects = _as_predictions(scene.reproject(features), layer)
        else:
            objects = _load_image_predictions(tile.image, map_path, layer)
            objects = [each._replace(geometry=tile.to_scene(each.geometry)) for each in objects]
        if layer:
            predicted += objects
        else:
            pieces += [each.geometry for each in objects]
    traced = shapely.get_parts(shapely.union_all(pieces))
    inner_points = shapely.point_on_surface(np.array([each.geometry for each in predicted], object))
    _, listed = shapely.STRtree(traced).query(inner_points, "intersects")
    predicted += map(Prediction, np.delete(traced, listed))
    clipped = [each._replace(geometry=clip(each.geometry, scene.extent)) for each in predicted]
    return [each for each in clipped if not each.geometry.is_empty]


def find_layer(map_path: Path) -> Path | None:
    """Return the vector file beside a map that lists its objects, if there is one."""
    candidates = (map_path.with_suffix(suffix) for suffix in (".geojson", ".gpkg"))
    files = [path for path in candidates if path.is_file()]
    if len(files) > 1:
        raise UserError(f"{files[0]} and {files[1].name} both list a map's objects. Keep only one.")
    return files[0] if files else None


def _load_image_predictions(
    image: LabelledImage, map_path: Path, layer: Path | None
) -> list[Prediction]:
    """Return one map's predicted objects, in the pixel coordinates of `image`."""
    image_grid, map_grid = read_grid(image.path), read_grid(map_path)
    grids_differ = bool(image_grid and map_grid and not is_same_grid(map_grid, image_grid))
    if layer:
        annotations = read_image_annotations(layer, image.path if grids_differ else map_path)
        predicted, shape = _as_predictions(annotations, layer), annotations.shape
    elif grids_differ:
        resampled = load_map(map_path, image_grid).values
        predicted, shape = list(map(Prediction, trace_parts(resampled > _THRESHOLD))), image.shape
    else:
        with open_raster(map_path) as raster:
            predicted, shape = list(map(Prediction, _trace_components(raster))), raster.shape
    if shape == image.shape:
        return predicted
    x_factor, y_factor = image.shape[1] / shape[1], image.shape[0] / shape[0]
    return [
        each._replace(geometry=scale(each.geometry, x_factor, y_factor, origin=(0, 0)))
        for each in predicted
    ]


def _as_predictions(image: ImageAnnotations, path: Path) -> list[Prediction]:
    """Return the features of the file `path`, with their scores and classes."""
    predicted = []
    for annotation in image.annotations:
        geometry, fields = annotation.geometry, annotation.fields
        if geometry.is_empty:
            continue
        if not geometry.area:  # a line that an analyst added counts as an object in objects.csv
            geometry = geometry.centroid
        try:  # an object that was drawn by hand has no score, and is taken as certain
            score = float(as_text(fields.get(_SCORE_FIELD)) or 1)
        except ValueError as error:
            message = f"{path} has a {_SCORE_FIELD} that is not a number. Correct it."
            raise UserError(message) from error
        kind = annotation.kind if geometry.area else "point"
        predicted.append(Prediction(geometry, score, as_text(fields.get("class")), kind))
    return predicted


def _trace_components(raster: Raster) -> list[shapely.Geometry]:
    """Trace a map's connected components above 0.5. A large map is read in windows."""
    band = raster.bands[0]
    # Without a scale, the range of a 16-bit or float map is inferred from the whole map's maximum.
    can_read_windows = band.dtype == "uint8" or band.scale != 1
    if math.prod(raster.shape) <= MAX_PIXELS or not can_read_windows:
        return trace_parts(decode_map(raster).values > _THRESHOLD)
    height, width = raster.shape
    pieces = []
    for window in subdivide(Window(0, 0, width, height), _WINDOW_SIZE, _WINDOW_SIZE):
        values, valid = raster.read(range(1, len(raster.bands) + 1), window)
        saliency = decode_map(ArrayRaster(values, raster.bands, raster.name, valid, raster.palette))
        pieces += trace_parts(saliency.values > _THRESHOLD, window.col_off, window.row_off)
    return list(shapely.get_parts(shapely.union_all(pieces)))
