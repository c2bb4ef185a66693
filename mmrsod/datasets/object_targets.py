"""Turns labelled outlines, boxes and points into the regions that a model learns to predict.

A model predicts one kind of object, its `shape`. Except for outlines that seldom touch, it learns
only each object's core, so that neighbours stay apart. `predict` grows the cores back.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from shapely.affinity import scale

from mmrsod.imaging.masks import IGNORE_INDEX
from mmrsod.labels import LabelledImage

POINT_RADIUS = 5  # in pixels of the model's input
_IGNORED_RADIUS = 24  # the same, around a point among labels that have a size
_CORE = 0.55

# Each kind says less about an object than the one before it.
_KINDS = ("outline", "oriented_box", "box", "point")
_TO_SHAPE = dict(oriented_box=shapely.oriented_envelope, box=shapely.envelope)

# Outlines get cores if this share of them is nearer to another than this fraction of their size,
# and if they fill this much of their convex hulls. The core of a bent shape would lie beside it.
_MIN_CROWDED_SHARE = 0.5
_CROWDED_DISTANCE = 0.02
_MIN_SOLIDITY = 0.85


class ObjectTarget(NamedTuple):
    """What a model learns to predict. The fields are those of `PredictDefaults`."""

    shape: str = "outline"
    core: float = 1.0
    classes: Sequence[str] = ()  # to tell apart; empty if all objects are one class


def choose_target(
    images: Sequence[LabelledImage],
    classes: Sequence[str],
    shape: str | None = None,
    core: float | None = None,
) -> ObjectTarget:
    """Choose the commonest kind of label as the shape, and the core's size, unless given."""
    kinds = Counter(kind for image in images for kind in image.object_kinds)
    shape = shape or max(_KINDS, key=kinds.__getitem__)
    if core is None:
        has_cores = shape in _TO_SHAPE or (shape == "outline" and _are_crowded(images))
        core = _CORE if has_cores else 1.0
    return ObjectTarget(shape, core, classes if len(classes) > 1 else ())


def _are_crowded(images: Sequence[LabelledImage]) -> bool:
    """Return whether the outlines are compact, and most of them touch another."""
    touching, solidities = 0, []
    for image in images:
        outlines = np.array([one for one in image.objects if one.area], object)
        areas = shapely.area(outlines)
        distances = _CROWDED_DISTANCE * np.sqrt(areas)
        first, second = shapely.STRtree(outlines).query(outlines, "dwithin", distances)
        touching += len(set(first[first != second]))
        solidities += (areas / shapely.area(shapely.convex_hull(outlines))).tolist()
    is_compact = bool(solidities and np.median(solidities) >= _MIN_SOLIDITY)
    return is_compact and touching >= _MIN_CROWDED_SHARE * len(solidities)


def target_regions(
    image: LabelledImage, target: ObjectTarget, zoom: float
) -> list[tuple[shapely.Geometry, int]]:
    """Return the regions to paint on a background of 0, in order, each with its label.

    Args:
        image: The labelled image.
        target: What the model predicts. Labels count its classes from 1, or are all 1.
        zoom: Image pixels per pixel of the model's input.
    """
    ignored, regions = [], []
    names = image.object_classes
    for geometry, kind, name in zip(image.objects, image.object_kinds, names, strict=True):
        label = target.classes.index(name) + 1 if target.classes else 1
        if target.shape == "point":
            region = _disc(geometry, POINT_RADIUS * zoom)
        elif _KINDS.index(kind) > _KINDS.index(target.shape):
            # The label does not say where the object ends, so only its centre is learned.
            unknown = geometry if geometry.area else _disc(geometry, _IGNORED_RADIUS * zoom)
            ignored.append((unknown, IGNORE_INDEX))
            region = _disc(geometry, min(POINT_RADIUS * zoom, math.sqrt(unknown.area) / 4))
        else:
            region = _TO_SHAPE[target.shape](geometry) if target.shape in _TO_SHAPE else geometry
            if target.core < 1:
                region = scale(region, target.core, target.core, origin="centroid")
        regions.append((region, label))
    # Small objects come last, so that a ship shows within its harbour.
    return ignored + sorted(regions, key=lambda region: -region[0].area)


def _disc(geometry: shapely.Geometry, radius: float) -> shapely.Polygon:
    return geometry.centroid.buffer(radius, quad_segs=4)
