"""From labels in any format to each image's objects and labelled area."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import shapely

from mmrsod.imaging.label_files import CROWDS, check_label_paths
from mmrsod.imaging.labels.annotations import MIN_PIXELS, NO_GEOMETRY, Annotation
from mmrsod.imaging.labels.areas import read_area
from mmrsod.imaging.labels.classes import (
    UNNAMED,
    choose_classes,
    is_taken,
    note_other_spellings,
    warn_of_similar_classes,
)
from mmrsod.imaging.labels.counts import AnnotationCounts, Use, count_uses
from mmrsod.imaging.labels.formats import read_annotations
from mmrsod.imaging.labels.geometry import as_polygons, clip, frame_of
from mmrsod.imaging.labels.labelled import LabelledImage, Labels
from mmrsod.imaging.sources import open_raster
from mmrsod.utils.errors import UserError, check_choice, count_of, some_of

_DUPLICATE_IOU = 0.9  # copies differ by rounding or reprojection; neighbours never overlap so much

_DUPLICATES, _PARTS = "duplicates", "parts"
_TOO_SMALL, _OUTSIDE_AREA = "too small or off the image", "outside the area"
_IGNORED_KINDS = dict(
    box="boxes",
    mark="points and lines",
    crowd="crowds",
    gap="regions marked to ignore",
    covered="covered by later shapes",
)
_WARNINGS = {
    _DUPLICATES: "Duplicate outlines, counted once",
    _TOO_SMALL: "Outlines off their image or smaller than a pixel, left out",
    _IGNORED_KINDS["covered"]: "Outlines hidden by later shapes of other classes, left out",
    _IGNORED_KINDS["box"]: "Boxes with no outline, taken as unlabelled ground",
    _IGNORED_KINDS["crowd"]: "Crowd regions, ignored unless crowds are set to 'objects'",
    _IGNORED_KINDS["mark"]: "Points and lines, whose surroundings are taken as unlabelled ground",
    NO_GEOMETRY: "Annotations without geometry, left out",
}


def read_labels(
    labels: str | Path,
    images: Mapping[str, Path],
    classes: Sequence[str] = (),
    area: str | Path | None = None,
    crowds: str | None = None,
) -> Labels:
    """Read the objects of the images that the labels cover, in the order of `images`.

    Args:
        labels: A COCO, vector, LabelMe or mask file, or a folder with one file for each stem.
        images: As `find_images` gives them.
        classes: Names, or `FIELD=VALUE`. Needed where the labels have several classes.
        area: Polygons within which the labelling is complete. See `read_area`.
        crowds: What COCO's `iscrowd=1` marks: `objects`, or regions to `ignore`. Needed where the
            file does not tell.
    """
    check_label_paths(labels=labels, area=area)
    if crowds is not None:
        check_choice("crowds", crowds, CROWDS)
    path = Path(labels).expanduser()
    annotated, notes, unplaced = read_annotations(path, images, area is not None, crowds)
    notes += dict.fromkeys(note for image in annotated.values() for note in image.notes)
    everything = [annotation for image in annotated.values() for annotation in image.annotations]
    chosen = choose_classes(everything, classes, path)
    sorted_images = {
        stem: _SortedImage(annotated[stem].annotations, annotated[stem].shape, chosen)
        for stem in images
        if stem in annotated
    }
    objects = [one for image in sorted_images.values() for one in image.objects.values()]
    taken = [one for image in sorted_images.values() for one in image.taken.values()]
    _check_has_outlines(taken, len(objects), path)

    # A point says that an object is there, but not how large, so assume the usual size.
    radius = float(np.median(shapely.minimum_bounding_radius(objects))) if objects else 0.0
    labelled, uses = [], list[tuple[Hashable, Use, str]]()
    for stem, image in sorted_images.items():
        complete = frame = frame_of(image.shape)
        if area is not None:
            with open_raster(images[stem]) as raster:
                complete = read_area(
                    area, stem, image.shape, raster.georeference, str(images[stem])
                )
        uses += image.uses(stem, complete)
        complete = image.without_ignored(complete, radius)
        own = list(image.objects.values()), None if complete.covers(frame) else complete
        labelled.append(LabelledImage(stem, images[stem], image.shape, *own))
    unplaced = sum((Counter(image.unplaced) for image in annotated.values()), Counter(unplaced))
    counts = count_uses(uses, unplaced)
    notes += _warnings(taken, counts) + note_other_spellings(taken, chosen)
    notes += warn_of_similar_classes(counts.not_picked, chosen)

    outside = [image.stem for image in labelled if image.area is not None and image.area.is_empty]
    if len(outside) == len(labelled):
        if area is not None:
            raise UserError(
                f"{area} misses the labelled images. Check it, and its CRS. A GeoJSON in pixels "
                'needs "coordinates_in": "pixels".',
                "area",
            )
        raise UserError(f"{path} marks every pixel as a crowd or as nodata. Check the labels.")
    uncovered = [stem for stem in images if stem not in annotated]
    for reason, stems in ("Not labelled", uncovered), ("Outside the labelled area", outside):
        if stems:
            left_out = f"{count_of(len(stems), 'image')} ({some_of(stems)})"
            notes.append(f"{reason}, so left out: {left_out}.")
    return Labels([image for image in labelled if image.stem not in outside], notes, chosen, counts)


class _SortedImage:
    """One image's annotations, sorted into objects and the rest. Keys are their positions."""

    def __init__(
        self, annotations: list[Annotation], shape: tuple[int, int], classes: Sequence[str]
    ) -> None:
        self.annotations, self.shape = annotations, shape
        self.taken = {n: one for n, one in enumerate(annotations) if is_taken(one, classes)}
        frame = frame_of(shape)
        outlines = {
            n: clip(a.geometry, frame) for n, a in self.taken.items() if a.kind == "outline"
        }
        outlines = {n: outline for n, outline in outlines.items() if outline.area >= MIN_PIXELS}
        self._duplicates = _find_duplicates(outlines)
        self.objects = {n: one for n, one in outlines.items() if n not in self._duplicates}
        marks = {n: one.geometry for n, one in self.taken.items() if one.kind == "mark"}
        index = shapely.STRtree(list(self.objects.values()))
        self._keypoints = {n for n, mark in marks.items() if index.query(mark, "intersects").size}

    def uses(self, stem: str, area: shapely.Geometry) -> Iterator[tuple[Hashable, Use, str]]:
        """Yield the key, use and reason of each annotation in the file, for `count_uses`."""
        shapely.prepare(area)
        for number, annotation in enumerate(self.annotations):
            use, reason = self._use_of(number, area)
            key = (stem, number) if annotation.key is None else annotation.key
            for part in range(annotation.parts):
                yield (key, part), use, reason
                if use is Use.OBJECT:
                    use, reason = Use.MERGED, _PARTS

    def _use_of(self, number: int, area: shapely.Geometry) -> tuple[Use, str]:
        annotation = self.annotations[number]
        if number not in self.taken:
            return Use.NOT_PICKED, annotation.class_name or UNNAMED
        if number in self.objects:
            is_inside = area.intersects(self.objects[number].point_on_surface())
            return (Use.OBJECT, "") if is_inside else (Use.IGNORED, _OUTSIDE_AREA)
        if number in self._duplicates:
            return Use.MERGED, _DUPLICATES
        if number in self._keypoints:
            return Use.MERGED, _PARTS
        if annotation.kind == "outline":
            return Use.IGNORED, _TOO_SMALL
        if annotation.kind == "mark" and annotation.geometry.is_empty:
            return Use.IGNORED, NO_GEOMETRY
        return Use.IGNORED, _IGNORED_KINDS[annotation.kind]

    def without_ignored(self, area: shapely.Geometry, radius: float) -> shapely.Geometry:
        """Cut the ignored regions out of `area`. Points and lines are widened by `radius`."""
        regions = [
            as_polygons(one.geometry.buffer(radius) if one.kind == "mark" else one.geometry)
            for number, one in self.taken.items()
            if one.kind in ("box", "crowd", "gap", "mark") and number not in self._keypoints
        ]
        if not regions:
            return area
        # An outlined object is known, even within a crowd.
        unknown = shapely.union_all(regions) - shapely.union_all(list(self.objects.values()))
        return as_polygons(area - unknown)


def _find_duplicates(outlines: Mapping[int, shapely.Geometry]) -> set[int]:
    """Return the keys of the outlines that repeat an earlier one."""
    index = shapely.STRtree(list(outlines.values()))
    shapes, areas = index.geometries, shapely.area(index.geometries)
    first, second = index.query(shapes)
    smaller, larger = np.sort([areas[first], areas[second]], axis=0)
    may_repeat = (first < second) & (smaller >= _DUPLICATE_IOU * larger)
    first, second = first[may_repeat], second[may_repeat]
    shared = shapely.area(shapely.intersection(shapes[first], shapes[second]))
    repeats = second[shared >= _DUPLICATE_IOU * (areas[first] + areas[second] - shared)]
    keys = list(outlines)
    return {keys[position] for position in repeats}


def _check_has_outlines(taken: list[Annotation], objects: int, path: Path) -> None:
    kinds = Counter(annotation.kind for annotation in taken)
    if unsure := kinds["crowd_or_outline"]:
        raise UserError(
            f"{path} sets iscrowd=1 on {count_of(unsure, 'mask')}. COCO means a region to ignore "
            "by that, but some tools set it on single objects, and this file does not tell "
            "which. Say whether crowds are 'objects' or regions to 'ignore'.",
            "crowds",
        )
    if not kinds["outline"] and (kinds["box"] or kinds["mark"]):
        raise UserError(
            f"{path} has {'boxes' if kinds['box'] else 'points or lines'} but no outlines, so it "
            "does not say which pixels are objects. Draw the objects as polygons or masks."
        )
    if kinds["outline"] and not objects:
        raise UserError(
            f"The labels miss the images: every outline in {path} is off its image or smaller "
            "than a pixel. Check that they belong together, and the coordinates' unit."
        )


def _warnings(taken: list[Annotation], counts: AnnotationCounts) -> list[str]:
    """Describe the annotations that did not become an object as they stood."""
    reasons = counts.merged | counts.ignored
    lines = {"Invalid outlines, repaired": sum(annotation.is_repaired for annotation in taken)}
    lines |= {warning: reasons.get(reason, 0) for reason, warning in _WARNINGS.items()}
    return [f"{warning}: {count}." for warning, count in lines.items() if count]
