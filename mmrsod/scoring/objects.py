"""Matches found objects with true ones, as COCO does at one IoU."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from mmrsod.imaging.labels import LabelledImage


class ObjectCounts(NamedTuple):
    true: int = 0
    false: int = 0
    missed: int = 0

    def __add__(self, other: "ObjectCounts") -> "ObjectCounts":  # type: ignore[override]
        return ObjectCounts(*(a + b for a, b in zip(self, other, strict=True)))

    def metrics(self) -> dict[str, float]:
        """A metric with nothing to count is 0."""
        return {
            "precision": self.true / max(self.true + self.false, 1),
            "recall": self.true / max(self.true + self.missed, 1),
            "F1": 2 * self.true / max(2 * self.true + self.false + self.missed, 1),
        }


def match_objects(
    found: Sequence[shapely.Geometry],
    scores: Sequence[float],
    truth: LabelledImage,
    iou: float = 0.5,
) -> ObjectCounts:
    """In order of score, each found object takes the free true one that it overlaps best.

    A true object that lies mostly outside the labelled area counts for nothing, nor does its
    match, nor a found object there that has none.
    """
    if len(scores) != len(found):
        raise ValueError(f"There are {len(found)} objects, but {len(scores)} scores.")
    index = shapely.STRtree(truth.objects)
    counts_true, counts_found = _are_inside(truth.objects, truth), _are_inside(found, truth)
    is_free = np.ones(len(truth.objects), bool)
    false = 0
    for number in np.argsort(-np.asarray(scores, float), kind="stable"):
        near = index.query(found[number])
        near = near[is_free[near]]
        overlaps = _ious(found[number], index.geometries[near])
        # As in COCO: one that counts comes first, and of equals the last.
        matches = [
            (counts_true[candidate], overlap, candidate)
            for candidate, overlap in zip(near, overlaps, strict=True)
            if overlap >= iou
        ]
        if matches:
            is_free[max(matches)[2]] = False
        elif counts_found[number]:
            false += 1
    missed = int((counts_true & is_free).sum())
    return ObjectCounts(int(counts_true.sum()) - missed, false, missed)


def _ious(one: shapely.Geometry, others: NDArray) -> NDArray[np.float64]:
    shared = shapely.area(shapely.intersection(one, others))
    return shared / (one.area + shapely.area(others) - shared)


def _are_inside(objects: Sequence[shapely.Geometry], truth: LabelledImage) -> NDArray[np.bool_]:
    if (area := truth.area) is None:
        return np.ones(len(objects), bool)
    shapely.prepare(area)
    return np.array(
        [area.covers(one) or area.intersection(one).area > one.area / 2 for one in objects], bool
    )
