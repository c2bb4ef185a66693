"""Decides what becomes of each annotation, and counts the results so that none goes missing."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import shapely

from mmrsod.geo.geometry import as_polygons, clip, image_box
from mmrsod.labels.annotations import (
    MIN_AREA,
    NO_GEOMETRY,
    OBJECT_KINDS,
    Annotation,
    ImageAnnotations,
)
from mmrsod.labels.classes import MAX_LISTED, UNNAMED, is_picked, picked_class
from mmrsod.utils.errors import count_of, some_of

_DUPLICATE_IOU = 0.9  # copies differ by rounding or reprojection; neighbours never overlap so much
_DUPLICATE_DISTANCE = 0.5  # pixels, between two points

# The reasons for which an annotation is merged or ignored, as the counts show them.
_DUPLICATES = "duplicates"
_PARTS = "parts"
_TOO_SMALL = "too small or off the image"
_OUTSIDE_AREA = "outside the area"
_IGNORED_KINDS = dict(
    line="lines",
    crowd="crowds",
    ignore="regions marked to ignore",
    covered="covered by later shapes",
    replaced="replaced or removed by later labels",
)
# The reasons that deserve a warning.
_WARNINGS = {
    _DUPLICATES: "Duplicate objects, counted once",
    _TOO_SMALL: "Objects off their image or smaller than a pixel, left out",
    _IGNORED_KINDS["covered"]: "Outlines hidden by later shapes of other classes, left out",
    _IGNORED_KINDS["crowd"]: "Crowd regions, ignored unless crowds are set to 'objects'",
    _IGNORED_KINDS["line"]: "Lines, treated as unlabelled regions around them",
    NO_GEOMETRY: "Annotations without geometry, left out",
}


class Use(IntEnum):
    """What becomes of an annotation. One that lies on several images gets the lowest value."""

    OBJECT = 0
    MERGED = 1
    NOT_PICKED = 2
    IGNORED = 3


class AnnotationCounts(NamedTuple):
    """Counts each annotation exactly once. One that cannot be read raises an error instead.

    Attributes:
        objects: The number that became objects.
        merged: The number merged into an object that is already counted, by reason.
        not_picked: The number that are background, by class.
        ignored: The number that are neither object nor background, by reason.
    """

    objects: int
    merged: dict[str, int]
    not_picked: dict[str, int]
    ignored: dict[str, int]

    @property
    def total(self) -> int:
        """Return the number of annotations in the label files."""
        groups = self.merged, self.not_picked, self.ignored
        return self.objects + sum(sum(group.values()) for group in groups)

    def __str__(self) -> str:
        terms = [count_of(self.objects, "object")]
        for name, group in (
            ("merged into them", self.merged),
            ("of classes not picked", self.not_picked),
            ("ignored", self.ignored),
        ):
            if group:
                details = [f"{key}: {count}" for key, count in Counter(group).most_common()]
                terms.append(f"{sum(group.values())} {name} ({some_of(details, MAX_LISTED)})")
        return f"{self.total} = {' + '.join(terms)}"


class SortedAnnotations:
    """One image's annotations, sorted into objects, background and unlabelled regions.

    Attributes:
        shape: The image's height and width.
        picked: The annotations that apply to the classes, by their position in the image's list.
        objects: The objects among those, clipped to the image and without duplicates, likewise.
        classes: The class of each picked annotation, likewise.
    """

    def __init__(self, image: ImageAnnotations, classes: Sequence[str]) -> None:
        self.shape, self._annotations = image.shape, image.annotations
        self.picked = {
            position: annotation
            for position, annotation in enumerate(image.annotations)
            if is_picked(annotation, classes)
        }
        self.classes = {key: picked_class(item, classes) for key, item in self.picked.items()}
        box = image_box(image.shape)
        shapes, points = {}, {}
        for position, annotation in self.picked.items():
            if annotation.kind == "point":
                if box.intersects(annotation.geometry):
                    points[position] = annotation.geometry
            elif annotation.kind in OBJECT_KINDS:
                clipped = clip(annotation.geometry, box)
                if clipped.area >= MIN_AREA:
                    shapes[position] = clipped
        self._duplicates = _find_duplicates(shapes) | _find_repeated_points(points)
        # A box around an outline describes that object again, and says less about it.
        boxes = {key: shapes[key] for key in shapes if self.picked[key].kind == "box"}
        if 0 < len(boxes) < len(shapes):
            bounds = {key: shapes[key].envelope for key in shapes.keys() - boxes - self._duplicates}
            self._duplicates -= boxes.keys()
            self._duplicates |= _find_duplicates(bounds | boxes) & boxes.keys()

        # So does a point or a line on an object of its class.
        kept = [position for position in shapes if position not in self._duplicates]
        index = shapely.STRtree([shapes[position] for position in kept])
        self._keypoints = {
            position
            for position, annotation in self.picked.items()
            if annotation.kind in ("point", "line")
            for hit in index.query(annotation.geometry, "intersects")
            if self.classes[kept[hit]] == self.classes[position]
        }
        self.objects = {
            position: geometry
            for position, geometry in sorted((shapes | points).items())
            if position not in self._duplicates and position not in self._keypoints
        }

    def uses(self, stem: str, area: shapely.Geometry) -> Iterator[tuple[Hashable, Use, str]]:
        """Yield the key, use and reason of each annotation in the file, for `count_uses`."""
        shapely.prepare(area)
        for position, annotation in enumerate(self._annotations):
            use, reason = self._use_of(position, area)
            key = (stem, position) if annotation.key is None else annotation.key
            for part in range(annotation.parts):
                yield (key, part), use, reason
                if use is Use.OBJECT:  # only the first part counts as the object
                    use, reason = Use.MERGED, _PARTS

    def _use_of(self, position: int, area: shapely.Geometry) -> tuple[Use, str]:
        """Return an annotation's use, and the reason for it or its class."""
        annotation = self._annotations[position]
        if position not in self.picked:
            return Use.NOT_PICKED, annotation.class_name or UNNAMED
        if position in self.objects:
            is_inside = area.intersects(self.objects[position].point_on_surface())
            return (Use.OBJECT, "") if is_inside else (Use.IGNORED, _OUTSIDE_AREA)
        if position in self._duplicates:
            return Use.MERGED, _DUPLICATES
        if position in self._keypoints:
            return Use.MERGED, _PARTS
        if annotation.kind in OBJECT_KINDS:
            return Use.IGNORED, _TOO_SMALL
        if annotation.kind == "line" and annotation.geometry.is_empty:
            return Use.IGNORED, NO_GEOMETRY
        return Use.IGNORED, _IGNORED_KINDS[annotation.kind]

    def remove_unlabelled(self, area: shapely.Geometry, radius: float) -> shapely.Geometry:
        """Return `area` without the unlabelled regions. Lines grow by `radius`."""
        regions = []
        for position, annotation in self.picked.items():
            if annotation.kind in ("crowd", "ignore"):
                regions.append(as_polygons(annotation.geometry))
            elif annotation.kind == "line" and position not in self._keypoints:
                regions.append(as_polygons(annotation.geometry.buffer(radius)))
        if not regions:
            return area
        # An outlined object is labelled, even within a crowd.
        objects = [each if each.area else each.buffer(1) for each in self.objects.values()]
        unlabelled = shapely.union_all(regions) - shapely.union_all(objects)
        return as_polygons(area - unlabelled)


def _find_duplicates(outlines: Mapping[int, shapely.Geometry]) -> set[int]:
    """Return the keys of the outlines that repeat an earlier one."""
    index = shapely.STRtree(list(outlines.values()))
    shapes, areas = index.geometries, shapely.area(index.geometries)
    first, second = index.query(shapes)
    # Comparing areas is cheap, and rules out most pairs.
    smaller, larger = np.sort([areas[first], areas[second]], axis=0)
    may_repeat = (first < second) & (smaller >= _DUPLICATE_IOU * larger)
    first, second = first[may_repeat], second[may_repeat]
    intersection = shapely.area(shapely.intersection(shapes[first], shapes[second]))
    union = areas[first] + areas[second] - intersection
    keys = list(outlines)
    return {keys[position] for position in second[intersection >= _DUPLICATE_IOU * union]}


def _find_repeated_points(points: Mapping[int, shapely.Geometry]) -> set[int]:
    """Return the keys of the points that lie on an earlier one."""
    index = shapely.STRtree(list(points.values()))
    first, second = index.query(index.geometries, "dwithin", _DUPLICATE_DISTANCE)
    keys = list(points)
    return {keys[position] for position in second[first < second]}


def count_uses(
    uses: Iterable[tuple[Hashable, Use, str]], skipped: Mapping[str, int]
) -> AnnotationCounts:
    """Count the `uses` of all images, and the annotations that the readers `skipped`."""
    by_key: dict[Hashable, tuple[Use, str]] = {}
    for key, use, reason in uses:
        if key not in by_key or (use, reason) < by_key[key]:
            by_key[key] = use, reason
    groups = {use: Counter[str]() for use in Use}
    for use, reason in by_key.values():
        groups[use][reason] += 1
    groups[Use.IGNORED] += Counter(skipped)
    objects, merged, not_picked, ignored = groups.values()
    return AnnotationCounts(objects.total(), dict(merged), dict(not_picked), dict(ignored))


def warn_of_changes(picked: list[Annotation], counts: AnnotationCounts) -> list[str]:
    """Return warnings about the annotations that did not become objects as they were drawn."""
    by_reason = counts.merged | counts.ignored
    lines = {"Invalid outlines, repaired": sum(annotation.is_repaired for annotation in picked)}
    lines |= {warning: by_reason.get(reason, 0) for reason, warning in _WARNINGS.items()}
    return [f"{warning}: {count}." for warning, count in lines.items() if count]
