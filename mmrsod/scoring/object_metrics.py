"""Matches predicted objects to labelled outlines, boxes and points, and counts the results."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from mmrsod.labels import LabelledImage
from mmrsod.labels.annotations import class_key

Indices = NDArray[np.intp]

DEFAULT_DISTANCE = 10  # pixels, within which a prediction matches a labelled point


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
    distance: float = math.nan  # between their centroids, if either is a point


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
    pixel_axes: NDArray | None = None,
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
        pixel_axes: A 2 x 2 matrix that turns pixel offsets into metres. With it, `distance` and the
            matches' distances are in metres.
    """
    if len(scores) != len(predicted):
        raise ValueError(f"There are {len(predicted)} objects, but {len(scores)} scores.")
    found, true = np.array(predicted, object), np.array(labels.objects, object)
    found_classes = [name or "" for name in classes] if classes else [""] * len(found)
    true_classes = labels.object_classes
    found_keys, true_keys = _class_keys(found_classes), _class_keys(true_classes)
    is_inside = _mostly_inside(true, labels.area)
    label_of = np.full(len(found), -1)
    ious, distances = np.full((2, len(found)), np.nan)

    def have_same_class(rows: Indices, columns: Indices) -> NDArray[np.bool_]:
        first, second = found_keys[rows], true_keys[columns]
        return (first == second) | (first == "") | (second == "")

    order = np.argsort(-np.asarray(scores, float), kind="stable")
    is_unmatched = np.ones(len(true), bool)
    kinds = labels.object_kinds
    rows, columns, overlaps = _overlapping_pairs(found, true, shape or "outline", kinds, iou)
    # As in COCO: prefer a label that is not ignored, then the higher IoU, then the later one.
    pairs = np.lexsort((-columns, -overlaps, ~is_inside[columns], np.argsort(order)[rows]))
    for pair in pairs[have_same_class(rows, columns)[pairs]]:
        row, column = rows[pair], columns[pair]
        if label_of[row] < 0 and is_unmatched[column]:
            label_of[row], ious[row], is_unmatched[column] = column, overlaps[pair], False

    rows, columns, gaps = _point_pairs(found, true, distance or DEFAULT_DISTANCE, pixel_axes)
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
    found: NDArray, true: NDArray, distance: float, pixel_axes: NDArray | None
) -> tuple[Indices, Indices, NDArray[np.float64]]:
    """Return the prediction, the label and the distance of each possible match with a point."""
    found_is_point, true_is_point = shapely.area(found) == 0, shapely.area(true) == 0
    if not found_is_point.any() and not true_is_point.any():
        return np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0)
    if pixel_axes is not None:
        found, true = (
            shapely.transform(each, lambda xy: xy @ pixel_axes) for each in (found, true)
        )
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
