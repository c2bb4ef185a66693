"""Adds a later source of labels to the earlier ones.

Later objects are added. One that marks the same object as an earlier one replaces it, and a
`_background_` shape removes the earlier objects under it. Nothing else is ever removed.
"""

from collections import Counter

import numpy as np
import shapely
from numpy.typing import NDArray

from mmrsod.labels.annotations import OBJECT_KINDS, Annotation, DatasetAnnotations, class_key
from mmrsod.utils.errors import count_of

_MIN_IOU = 0.5  # as for a match in `eval`
_MIN_OVERLAP = 0.7  # of the smaller shape; the boxes of diagonal neighbours share up to about 0.6
_MAX_BOX_RATIO = 3  # of areas; a much smaller object may lie in another's box
_MAX_POINT_DISTANCE = 8.0  # pixels


def add_corrections(
    earlier: DatasetAnnotations, later: DatasetAnnotations, name: str
) -> DatasetAnnotations:
    """Return the annotations of both sources, with a warning that says what `later` changed."""
    images = dict(earlier.images)
    replaced = set()
    for stem, image in later.images.items():
        if before := images.get(stem):
            annotations = list(before.annotations)
            for position in _find_replaced(annotations, image.annotations):
                replaced.add(annotations[position].key or (stem, position))
                annotations[position] = annotations[position]._replace(kind="replaced")
            image = image._replace(
                annotations=annotations + image.annotations,
                warnings=[*before.warnings, *image.warnings],
                skipped=Counter(before.skipped) + Counter(image.skipped),
            )
        images[stem] = image

    labelled = later.images.keys() - later.assumed_empty
    new = labelled - (earlier.images.keys() - earlier.assumed_empty)
    added = {item.key or id(item) for item in later.annotations() if item.kind in OBJECT_KINDS}
    summary = (
        f"{name} adds {count_of(len(added), 'object')} on {count_of(len(labelled), 'image')} "
        f"({len(new)} not labelled before), and replaces or removes {len(replaced)} of the earlier "
        "objects. The others are kept."
    )
    return earlier._replace(
        images=images,
        warnings=[*earlier.warnings, *later.warnings, summary],
        skipped=Counter(earlier.skipped) + Counter(later.skipped),
        assumed_empty=[stem for stem in earlier.assumed_empty if stem not in labelled],
    )


def _find_replaced(earlier: list[Annotation], later: list[Annotation]) -> set[int]:
    """Return the positions of the earlier objects that the later annotations replace or remove."""
    positions = [position for position, item in enumerate(earlier) if item.kind in OBJECT_KINDS]
    index = shapely.STRtree([earlier[position].geometry for position in positions])
    distance = _same_point_distance(index.geometries)
    replaced = set()
    for new in later:
        if new.kind == "point":
            near = index.query(new.geometry, "dwithin", distance)
            points = [positions[hit] for hit in near if earlier[positions[hit]].kind == "point"]
            points.sort(key=lambda position: earlier[position].geometry.distance(new.geometry))
            replaced.update(points[:1])
        elif new.kind in (*OBJECT_KINDS, "background"):
            near = [positions[hit] for hit in index.query(new.geometry, "intersects")]
            same = [position for position in near if _replaces(new, earlier[position])]
            if new.kind == "box":  # it may also cover much of its neighbours
                same.sort(key=lambda at: new.geometry.hausdorff_distance(earlier[at].geometry))
                same = same[:1]
            replaced.update(same)
    return replaced


def _same_point_distance(geometries: NDArray) -> float:
    """Return how far a corrected point may have moved: less than halfway to a usual neighbour."""
    points = geometries[shapely.get_dimensions(geometries) == 0]
    if len(points) < 2:
        return _MAX_POINT_DISTANCE
    _, gaps = shapely.STRtree(points).query_nearest(points, return_distance=True, exclusive=True)
    return min(float(np.median(gaps)) / 2 if gaps.size else np.inf, _MAX_POINT_DISTANCE)


def _replaces(new: Annotation, old: Annotation) -> bool:
    """Return whether a later shape stands for the same object as an earlier one that it touches."""
    if new.kind == "background":
        return bool(new.geometry.intersects(old.geometry.point_on_surface()))
    is_same_class = class_key(new.class_name) == class_key(old.class_name)
    if old.kind == "point":
        return is_same_class
    first, second = new.geometry, old.geometry
    if "box" in (new.kind, old.kind):
        first, second = first.envelope, second.envelope
    common = first.intersection(second).area
    if common >= _MIN_IOU * (first.area + second.area - common):
        return True
    smaller, larger = sorted([first.area, second.area])
    if "box" in (new.kind, old.kind) and larger > _MAX_BOX_RATIO * smaller:
        return False
    return bool(is_same_class and common >= _MIN_OVERLAP * smaller)
