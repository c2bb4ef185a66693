"""Object-level precision, recall and F1: matches predicted objects to true ones, as COCO does."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio.windows import Window, subdivide
from shapely.affinity import scale

from mmrsod.geo.geometry import trace_parts
from mmrsod.imaging.grids import is_same_grid
from mmrsod.imaging.rasters import MAX_PIXELS, ArrayRaster, Raster
from mmrsod.imaging.released_maps import decode_map, load_map
from mmrsod.imaging.sources import open_raster
from mmrsod.labels import LabelledImage
from mmrsod.labels.annotations import as_text
from mmrsod.labels.reading import read_image_annotations
from mmrsod.scoring.ground_truth import read_grid
from mmrsod.utils.errors import UserError, count_of
from mmrsod.utils.progress import with_progress

_THRESHOLD = 127  # 8-bit values above this have a probability above 0.5
_WINDOW_SIZE = 4096
_SCORE_FIELD = "mean_probability"


class ObjectCounts(NamedTuple):
    """The numbers of true positives, false positives and missed objects. `+` pools them."""

    true: int = 0
    false: int = 0
    missed: int = 0

    def __add__(self, other: "ObjectCounts") -> "ObjectCounts":  # type: ignore[override]
        return ObjectCounts(*(a + b for a, b in zip(self, other, strict=True)))

    def metrics(self) -> dict[str, float]:
        """Return precision, recall and F1. A metric with nothing to count is 0."""
        return {
            "precision": self.true / max(self.true + self.false, 1),
            "recall": self.true / max(self.true + self.missed, 1),
            "F1": 2 * self.true / max(2 * self.true + self.false + self.missed, 1),
        }


def match_objects(
    predicted: Sequence[shapely.Geometry],
    scores: Sequence[float],
    labels: LabelledImage,
    iou: float = 0.5,
) -> ObjectCounts:
    """Match one image's predicted objects to its true ones, and count the result.

    In order of score, each prediction takes the unmatched true object with the highest IoU, if that
    is at least `iou`. A true object that lies mostly outside the labelled area is ignored. So is
    its match, and so is an unmatched prediction there.
    """
    if len(scores) != len(predicted):
        raise ValueError(f"There are {len(predicted)} objects, but {len(scores)} scores.")
    tree = shapely.STRtree(labels.objects)
    true_is_inside = _mostly_inside(labels.objects, labels.area)
    predicted_is_inside = _mostly_inside(predicted, labels.area)
    is_unmatched = np.ones(len(labels.objects), bool)
    false = 0
    for index in np.argsort(-np.asarray(scores, float), kind="stable"):
        candidates = tree.query(predicted[index])
        candidates = candidates[is_unmatched[candidates]]
        overlaps = _ious(predicted[index], tree.geometries[candidates])
        # As in COCO: prefer an object that is not ignored, then the higher IoU, then the later one.
        matches = [
            (true_is_inside[candidate], overlap, candidate)
            for candidate, overlap in zip(candidates, overlaps, strict=True)
            if overlap >= iou
        ]
        if matches:
            _, _, best = max(matches)
            is_unmatched[best] = False
        elif predicted_is_inside[index]:
            false += 1
    missed = int((true_is_inside & is_unmatched).sum())
    return ObjectCounts(int(true_is_inside.sum()) - missed, false, missed)


def _ious(geometry: shapely.Geometry, others: NDArray) -> NDArray[np.float64]:
    intersections = shapely.area(shapely.intersection(geometry, others))
    return intersections / (geometry.area + shapely.area(others) - intersections)


def _mostly_inside(
    objects: Sequence[shapely.Geometry], area: shapely.Geometry | None
) -> NDArray[np.bool_]:
    """Tell which objects have more than half of their area in `area`. None covers everything."""
    if area is None:
        return np.ones(len(objects), bool)
    shapely.prepare(area)
    inside = [area.covers(obj) or area.intersection(obj).area > obj.area / 2 for obj in objects]
    return np.array(inside, bool)


def count_objects(
    images: Sequence[LabelledImage], maps: Mapping[str, Path]
) -> tuple[ObjectCounts, str]:
    """Match one method's objects in all the images.

    An image's objects are the polygons in the file beside its map, if there is one, and otherwise
    the connected components of the map.

    Returns:
        The pooled counts, and a phrase that says which of the two were counted.
    """
    counts, polygon_files = ObjectCounts(), 0
    for image in with_progress(images, len(images), "Matching objects"):
        map_path = maps[image.stem]
        polygon_file = _find_polygon_file(map_path)
        polygon_files += polygon_file is not None
        predicted, scores = _load_predictions(image, map_path, polygon_file)
        counts += match_objects(predicted, scores, image)
    sources = [f"the polygons in {count_of(polygon_files, 'file')}"] if polygon_files else []
    if traced_maps := len(images) - polygon_files:
        sources.append(f"the parts above 0.5 of {count_of(traced_maps, 'map')}")
    return counts, " and ".join(sources)


def _find_polygon_file(map_path: Path) -> Path | None:
    candidates = (map_path.with_suffix(suffix) for suffix in (".geojson", ".gpkg"))
    files = [path for path in candidates if path.is_file()]
    if len(files) > 1:
        raise UserError(f"{files[0]} and {files[1].name} both list a map's objects. Keep only one.")
    return files[0] if files else None


def _load_predictions(
    image: LabelledImage, map_path: Path, polygon_file: Path | None
) -> tuple[list[shapely.Geometry], list[float]]:
    """Return the predicted objects, in the pixel coordinates of `image`, and their scores."""
    image_grid, map_grid = read_grid(image.path), read_grid(map_path)
    grids_differ = bool(image_grid and map_grid and not is_same_grid(map_grid, image_grid))
    if polygon_file:
        raster_path = image.path if grids_differ else map_path
        predicted, scores, shape = _read_polygons(polygon_file, raster_path)
    else:
        if grids_differ:
            resampled = load_map(map_path, image_grid).values
            predicted, shape = trace_parts(resampled > _THRESHOLD), image.shape
        else:
            with open_raster(map_path) as raster:
                predicted, shape = _trace_components(raster), raster.shape
        scores = [1.0] * len(predicted)  # components do not overlap, so their order is irrelevant
    if shape != image.shape:
        x_factor, y_factor = image.shape[1] / shape[1], image.shape[0] / shape[0]
        predicted = [scale(obj, x_factor, y_factor, origin=(0, 0)) for obj in predicted]
    return predicted, scores


def _read_polygons(
    path: Path, raster_path: Path
) -> tuple[list[shapely.Geometry], list[float], tuple[int, int]]:
    """Return a file's polygons in a raster's pixel coordinates, their scores, and its shape."""
    shape, annotations, *_ = read_image_annotations(path, raster_path)
    polygons = [annotation for annotation in annotations if annotation.geometry.area]
    try:  # a polygon that was drawn by hand has no score, and is taken as certain
        scores = [float(as_text(polygon.fields.get(_SCORE_FIELD)) or 1) for polygon in polygons]
    except ValueError as error:
        raise UserError(f"{path} has a {_SCORE_FIELD} that is not a number. Correct it.") from error
    return [polygon.geometry for polygon in polygons], scores, shape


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
