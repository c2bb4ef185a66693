"""Object-level precision, recall and F1: matches predicted objects to true ones, as COCO does."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio.windows import Window, subdivide
from shapely.affinity import scale

from mmrsod.geo.geometry import clip, trace_parts
from mmrsod.imaging.grids import is_same_grid
from mmrsod.imaging.rasters import MAX_PIXELS, ArrayRaster, Raster
from mmrsod.imaging.released_maps import decode_map, load_map
from mmrsod.imaging.sources import open_raster
from mmrsod.labels import LabelledImage
from mmrsod.labels.annotations import ImageAnnotations, as_text, class_key
from mmrsod.labels.reading import read_image_annotations
from mmrsod.scoring.ground_truth import read_grid
from mmrsod.scoring.scenes import Scene, read_map_layers
from mmrsod.utils.errors import UserError, count_of
from mmrsod.utils.progress import with_progress

Indices = NDArray[np.intp]

DEFAULT_DISTANCE = 10  # pixels, within which a prediction matches a labelled point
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

    @property
    def error(self) -> int:
        """Return the number of predicted objects minus the number of labelled ones."""
        return self.false - self.missed

    def metrics(self) -> dict[str, float]:
        """Return precision, recall and F1. A metric with nothing to count is 0."""
        return {
            "precision": self.true / max(self.true + self.false, 1),
            "recall": self.true / max(self.true + self.missed, 1),
            "F1": 2 * self.true / max(2 * self.true + self.false + self.missed, 1),
        }


class Match(NamedTuple):
    """A predicted object that is true or false, or a labelled object that was missed."""

    result: Literal["true", "false", "missed"]
    geometry: shapely.Geometry
    class_name: str = ""  # the label's, or else the prediction's
    score: float = math.nan  # the mean probability, if it is known
    iou: float = math.nan  # of a true object with its label, if both have an area
    distance: float = math.nan  # between their centroids in pixels, if either is a point


def match_objects(
    predicted: Sequence[shapely.Geometry],
    scores: Sequence[float],
    labels: LabelledImage,
    iou: float = 0.5,
    *,
    classes: Sequence[str | None] | None = None,
    distance: float | None = None,
    shape: str | None = None,
) -> ObjectCounts:
    """Count the results of `find_matches`."""
    options: dict[str, Any] = dict(classes=classes, distance=distance, shape=shape)
    return count_matches(find_matches(predicted, scores, labels, iou, **options))


def count_matches(matches: Iterable[Match]) -> ObjectCounts:
    """Count the true, false and missed objects."""
    counts = Counter(match.result for match in matches)
    return ObjectCounts(counts["true"], counts["false"], counts["missed"])


def find_matches(
    predicted: Sequence[shapely.Geometry],
    scores: Sequence[float],
    labels: LabelledImage,
    iou: float = 0.5,
    *,
    classes: Sequence[str | None] | None = None,
    distance: float | None = None,
    shape: str | None = None,
) -> list[Match]:
    """Match one image's predicted objects to its labels, one to one.

    Areas are matched as in COCO: in order of score, each prediction takes the unmatched label with
    the highest IoU. If one of the two is a box, the other's box of that kind is compared with it.
    Points are paired so that there are as many matches as possible.

    A label that lies mostly outside the labelled area is ignored. So is its match, and so is an
    unmatched prediction there.

    Args:
        predicted: Polygons or points, in the image's pixels.
        scores: The confidence of each prediction.
        labels: The true objects.
        iou: The minimum IoU of two areas that match.
        classes: The class of each prediction. Two objects that both have a class match only if it
            is the same.
        distance: The maximum distance in pixels from a labelled point to a prediction's centroid.
            The default is `DEFAULT_DISTANCE`. A predicted point matches an area that contains it.
        shape: "box" or "oriented_box" if the predicted polygons are such boxes.
    """
    if len(scores) != len(predicted):
        raise ValueError(f"There are {len(predicted)} objects, but {len(scores)} scores.")
    found, true = np.array(predicted, object), np.array(labels.objects, object)
    found_classes = [name or "" for name in classes] if classes else [""] * len(found)
    true_classes = labels.classes or [""] * len(true)
    found_keys, true_keys = _class_keys(found_classes), _class_keys(true_classes)
    is_inside = _mostly_inside(true, labels.area)
    label_of = np.full(len(found), -1)
    ious, distances = np.full((2, len(found)), np.nan)

    def have_same_class(rows: Indices, columns: Indices) -> NDArray[np.bool_]:
        first, second = found_keys[rows], true_keys[columns]
        return (first == second) | (first == "") | (second == "")

    order = np.argsort(-np.asarray(scores, float), kind="stable")
    is_unmatched = np.ones(len(true), bool)
    kinds = labels.kinds or ["outline"] * len(true)
    rows, columns, overlaps = _overlapping_pairs(found, true, shape or "outline", kinds, iou)
    # As in COCO: prefer a label that is not ignored, then the higher IoU, then the later one.
    pairs = np.lexsort((-columns, -overlaps, ~is_inside[columns], np.argsort(order)[rows]))
    for pair in pairs[have_same_class(rows, columns)[pairs]]:
        row, column = rows[pair], columns[pair]
        if label_of[row] < 0 and is_unmatched[column]:
            label_of[row], ious[row], is_unmatched[column] = column, overlaps[pair], False

    rows, columns, gaps = _point_pairs(found, true, distance or DEFAULT_DISTANCE)
    is_open = have_same_class(rows, columns) & (label_of[rows] < 0) & is_unmatched[columns]
    rows, columns, gaps = rows[is_open], columns[is_open], gaps[is_open]
    pairs = _assign(rows, columns, gaps, is_inside[columns])
    label_of[rows[pairs]], distances[rows[pairs]] = columns[pairs], gaps[pairs]
    is_unmatched[columns[pairs]] = False

    matches = []
    found_is_inside = _mostly_inside(found, labels.area)
    for row, column in zip(order.tolist(), label_of[order].tolist(), strict=True):
        if column < 0 and found_is_inside[row]:
            matches.append(Match("false", found[row], found_classes[row], scores[row]))
        elif column >= 0 and is_inside[column]:
            name = true_classes[column] or found_classes[row]
            matches.append(Match("true", found[row], name, scores[row], ious[row], distances[row]))
    missed = np.flatnonzero(is_inside & is_unmatched)
    return matches + [Match("missed", true[column], true_classes[column]) for column in missed]


def _class_keys(names: Sequence[str]) -> NDArray[np.str_]:
    keys = {name: class_key(name) for name in set(names)}
    return np.array([keys[name] for name in names], str)


def _overlapping_pairs(
    found: NDArray, true: NDArray, shape: str, kinds: Sequence[str], min_iou: float
) -> tuple[Indices, Indices, NDArray[np.float64]]:
    """Return the prediction, the label and the IoU of each pair of areas that overlap enough."""
    rows, columns = shapely.STRtree(true).query(found)
    are_areas = (shapely.area(found) > 0)[rows] & (shapely.area(true) > 0)[columns]
    rows, columns = rows[are_areas], columns[are_areas]
    first, second, label_kinds = found[rows], true[columns], np.array(kinds, str)[columns]
    # The shape that says more about the object is reduced to the one that says less.
    for kind, to_box, finer in (
        ("oriented_box", shapely.oriented_envelope, ["outline"]),
        ("box", shapely.envelope, ["outline", "oriented_box"]),
    ):
        if shape in finer:
            first[label_kinds == kind] = to_box(first[label_kinds == kind])
        elif shape == kind:
            is_finer = np.isin(label_kinds, finer)
            second[is_finer] = to_box(second[is_finer])

    # Intersections are slow, so skip the pairs whose bounds and areas already rule a match out.
    bounds, areas = shapely.bounds([first, second]), shapely.area([first, second])
    sides = (bounds[..., 2:].min(axis=0) - bounds[..., :2].max(axis=0)).clip(0)
    common = np.minimum(sides.prod(axis=1), areas.min(axis=0))
    may_match = common / (areas.sum(axis=0) - common) > min_iou - 1e-6
    common[may_match] = shapely.area(shapely.intersection(first[may_match], second[may_match]))
    ious = common / (areas.sum(axis=0) - common)
    kept = ious >= min_iou
    return rows[kept], columns[kept], ious[kept]


def _point_pairs(
    found: NDArray, true: NDArray, distance: float
) -> tuple[Indices, Indices, NDArray[np.float64]]:
    """Return the prediction, the label and the distance of each possible match with a point."""
    found_is_point, true_is_point = shapely.area(found) == 0, shapely.area(true) == 0
    if not found_is_point.any() and not true_is_point.any():
        return np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0)
    centroids = shapely.centroid(found)
    # An STRtree skips None, but keeps the positions.
    near = shapely.STRtree(np.where(true_is_point, true, np.array(None))).query(
        centroids,
        "dwithin",
        distance * (1 + 1e-6),  # reprojection rounds an exact distance
    )
    within = shapely.STRtree(np.where(true_is_point, np.array(None), true)).query(
        np.where(found_is_point, found, np.array(None)), "intersects"
    )
    rows, columns = np.hstack([near, within])
    return rows, columns, shapely.distance(centroids[rows], shapely.centroid(true)[columns])


def _assign(
    rows: Indices, columns: Indices, distances: NDArray[np.float64], is_counted: NDArray[np.bool_]
) -> Indices:
    """Choose as many pairs as possible that share no row or column. Return their positions.

    Among such choices, take the one with the most counted pairs, and then the least total distance.
    """
    if not rows.size:
        return rows
    from scipy.sparse import csgraph, csr_array  # slow to import

    rows, columns = (np.unique(each, return_inverse=True)[1] for each in (rows, columns))
    height, width = rows.max() + 1, columns.max() + 1
    # Whole numbers keep the solver's sums exact. It takes a cost of 0 for no pair.
    costs = 1 + np.rint(1000 * distances / (distances.max() or 1))
    penalty = costs.max() * (height + 1)  # more than all the distances together
    # Each row also gets a column of its own, at the highest cost, that stands for no match.
    own = np.arange(height)
    costs = np.append(costs + penalty * ~is_counted, np.full(height, 2 * penalty))
    indices = np.array([np.append(rows, own), np.append(columns, width + own)], np.int32)
    _, chosen = csgraph.min_weight_full_bipartite_matching(csr_array((costs, tuple(indices))))
    return np.flatnonzero(chosen[rows] == columns)


def _mostly_inside(objects: NDArray, area: shapely.Geometry | None) -> NDArray[np.bool_]:
    """Tell which objects have more than half of their area in `area`. None covers everything."""
    if area is None:
        return np.ones(len(objects), bool)
    shapely.prepare(area)
    inside = shapely.covers(area, objects)
    crosses = ~inside & shapely.intersects(area, objects)
    parts = shapely.intersection(area, objects[crosses])
    inside[crosses] = shapely.area(parts) > shapely.area(objects[crosses]) / 2
    return inside


class ObjectScores(NamedTuple):
    """One method's object counts on one dataset.

    Attributes:
        by_scene: The counts of each image. Joined files are one image.
        matches: Each counted object, in the pixels of the file that holds most of it.
        source: A phrase that says whether polygon files or maps were counted.
    """

    by_scene: dict[str, ObjectCounts]
    matches: list[tuple[LabelledImage, Match]]
    source: str

    def metrics(self) -> dict[str, float]:
        """Return the pooled metrics and counts, and the count error in total and per image."""
        total = sum(self.by_scene.values(), ObjectCounts())
        errors = [abs(counts.error) for counts in self.by_scene.values()]
        count_errors = dict(count_error=total.error, count_MAE=float(np.mean(errors)))
        return total.metrics() | total._asdict() | count_errors

    def per_image(self) -> dict[str, dict[str, int]]:
        """Return each image's numbers of labelled and predicted objects, and their difference."""
        return {
            name: dict(
                labelled=counts.true + counts.missed,
                predicted=counts.true + counts.false,
                count_error=counts.error,
                **counts._asdict(),
            )
            for name, counts in self.by_scene.items()
        }


def score_objects(
    scenes: Sequence[Scene], maps: Mapping[str, Path], layers: Mapping[Path, Path]
) -> ObjectScores:
    """Match one method's objects in all the scenes. `maps` has its maps by stem.

    A map's objects are the polygons in its file in `layers`, or else in the file beside it, or
    else its connected components.
    """
    by_scene, located = {}, []
    for scene in with_progress(scenes, len(scenes), "Matching objects"):
        matches = find_matches(*_load_scene_predictions(scene, maps, layers), scene.labels)
        by_scene[scene.labels.stem] = count_matches(matches)
        boxes = np.array([tile.box for tile in scene.tiles])
        index = shapely.STRtree(boxes)
        for match in matches:
            near = np.sort(index.query(match.geometry))
            shares = shapely.area(shapely.intersection(boxes[near], match.geometry))
            tile = scene.tiles[near[shares.argmax()] if near.size else 0]
            located.append((tile.image, match._replace(geometry=tile.from_scene(match.geometry))))

    paths = [maps[tile.image.stem] for scene in scenes for tile in scene.tiles]
    files = [_find_polygon_file(path, {}) for path in paths if path not in layers]
    listed, traced_maps = len(paths) - len(files), files.count(None)
    sources = [f"the objects of {count_of(listed, 'input')} in objects.csv"] if listed else []
    if polygon_files := len(files) - traced_maps:
        sources.append(f"the polygons in {count_of(polygon_files, 'file')}")
    if traced_maps:
        sources.append(f"the parts above 0.5 of {count_of(traced_maps, 'map')}")
    return ObjectScores(by_scene, located, " and ".join(sources))


def _load_scene_predictions(
    scene: Scene, maps: Mapping[str, Path], layers: Mapping[Path, Path]
) -> tuple[list[shapely.Geometry], list[float]]:
    """Return the predicted objects of all a scene's files, in its pixels, and their scores."""
    if not scene.georeference:
        map_path = maps[scene.labels.stem]
        return _load_predictions(scene.labels, map_path, _find_polygon_file(map_path, layers))
    predicted, scores, pieces = [], [], []
    for tile in *scene.tiles, *scene.neighbours:
        if tile.image.stem not in maps:
            continue
        map_path = maps[tile.image.stem]
        polygon_file = _find_polygon_file(map_path, layers)
        if polygon_file and (features := read_map_layers(polygon_file)) is not None:
            # An object is whole in one file's layer, and may reach past that file's edge.
            objects, its_scores = _scored_polygons(scene.reproject(features), polygon_file)
        else:
            objects, its_scores = _load_predictions(tile.image, map_path, polygon_file)
            objects = list(map(tile.to_scene, objects))
        if polygon_file:
            predicted += objects
            scores += its_scores
        else:
            pieces += objects
    traced = shapely.get_parts(shapely.union_all(pieces))
    _, listed = shapely.STRtree(traced).query(
        shapely.point_on_surface(np.array(predicted, object)), "intersects"
    )
    predicted += list(np.delete(traced, listed))
    scores += [math.nan] * (len(predicted) - len(scores))
    clipped = [clip(geometry, scene.extent) for geometry in predicted]
    kept = [number for number, geometry in enumerate(clipped) if geometry.area]
    return [clipped[number] for number in kept], [scores[number] for number in kept]


def _find_polygon_file(map_path: Path, layers: Mapping[Path, Path]) -> Path | None:
    if map_path in layers:
        return layers[map_path]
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
        annotations = read_image_annotations(polygon_file, raster_path)
        (predicted, scores), shape = _scored_polygons(annotations, polygon_file), annotations.shape
    else:
        if grids_differ:
            resampled = load_map(map_path, image_grid).values
            predicted, shape = trace_parts(resampled > _THRESHOLD), image.shape
        else:
            with open_raster(map_path) as raster:
                predicted, shape = _trace_components(raster), raster.shape
        scores = [math.nan] * len(predicted)  # components do not overlap, so need no order
    if shape != image.shape:
        x_factor, y_factor = image.shape[1] / shape[1], image.shape[0] / shape[0]
        predicted = [scale(obj, x_factor, y_factor, origin=(0, 0)) for obj in predicted]
    return predicted, scores


def _scored_polygons(
    image: ImageAnnotations, path: Path
) -> tuple[list[shapely.Geometry], list[float]]:
    """Return the polygons among the annotations of the file `path`, and their scores."""
    # A point or a line that an analyst added counts as an object in objects.csv.
    polygons = [
        each._replace(geometry=each.geometry.buffer(0.5)) if each.kind == "point_or_line" else each
        for each in image.annotations
    ]
    polygons = [polygon for polygon in polygons if polygon.geometry.area]
    try:  # a polygon that was drawn by hand has no score, and is taken as certain
        scores = [float(as_text(polygon.fields.get(_SCORE_FIELD)) or 1) for polygon in polygons]
    except ValueError as error:
        raise UserError(f"{path} has a {_SCORE_FIELD} that is not a number. Correct it.") from error
    return [polygon.geometry for polygon in polygons], scores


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
