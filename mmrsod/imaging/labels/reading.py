"""From labels in any format to each image's objects and labelled area."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import shapely

from mmrsod.imaging.labels.annotations import Annotation
from mmrsod.imaging.labels.areas import read_area
from mmrsod.imaging.labels.classes import choose_classes, is_taken
from mmrsod.imaging.labels.formats import read_annotations
from mmrsod.imaging.labels.geometry import as_polygons, clip, frame_of
from mmrsod.imaging.labels.labelled import LabelledImage, Labels
from mmrsod.imaging.sources import open_raster
from mmrsod.utils.errors import UserError, count_of, some_of

_LEAST_PIXELS = 0.5


def read_labels(
    labels: str | Path,
    images: Mapping[str, Path],
    classes: Sequence[str] = (),
    area: str | Path | None = None,
) -> Labels:
    """The images that the labels cover, in the order of `images`.

    Args:
        labels: A COCO, vector, LabelMe or mask file, or a folder with one file for each stem.
        images: As `find_images` gives them.
        classes: Names, or `FIELD=VALUE`. Needed where the labels have several classes.
        area: Polygons within which the labelling is complete. See `read_area`.
    """
    path = Path(labels).expanduser()
    annotated, notes = read_annotations(path, images, has_area=area is not None)
    notes += dict.fromkeys(note for image in annotated.values() for note in image.notes)
    everything = [annotation for image in annotated.values() for annotation in image.annotations]
    chosen = choose_classes(everything, classes, path)
    taken = {
        stem: [found for found in annotated[stem].annotations if is_taken(found, chosen)]
        for stem in images
        if stem in annotated
    }
    labelled = [
        _assemble(stem, images[stem], annotated[stem].shape, annotations, area)
        for stem, annotations in taken.items()
    ]
    kept = sum(len(image.objects) for image in labelled)
    notes += _review([found for own in taken.values() for found in own], kept, path)

    outside = [image.stem for image in labelled if image.area is not None and image.area.is_empty]
    if len(outside) == len(labelled):
        if area is not None:
            raise UserError(f"{area} misses the labelled images. Check it, and its CRS.", "area")
        raise UserError(f"{path} marks every pixel as a crowd or as nodata. Check the labels.")
    uncovered = [stem for stem in images if stem not in annotated]
    for reason, stems in ("Not labelled", uncovered), ("Outside the labelled area", outside):
        if stems:
            left_out = f"{count_of(len(stems), 'image')} ({some_of(stems)})"
            notes.append(f"{reason}, so left out: {left_out}.")
    return Labels([image for image in labelled if image.stem not in outside], notes, chosen)


def _assemble(
    stem: str,
    path: Path,
    shape: tuple[int, int],
    annotations: list[Annotation],
    area: str | Path | None,
) -> LabelledImage:
    frame = frame_of(shape)
    outlines = [clip(found.geometry, frame) for found in annotations if found.kind == "outline"]
    objects = [outline for outline in outlines if outline.area >= _LEAST_PIXELS]
    complete = frame
    if area is not None:
        with open_raster(path) as raster:
            complete = read_area(area, stem, shape, raster.georeference, str(path))
    if gaps := [found.geometry for found in annotations if found.kind in ("box", "crowd", "gap")]:
        # An outlined object is known, even within a crowd.
        unknown = shapely.union_all(list(map(as_polygons, gaps))) - shapely.union_all(objects)
        complete = as_polygons(complete - unknown)
    return LabelledImage(stem, path, shape, objects, None if complete.covers(frame) else complete)


def _review(annotations: list[Annotation], kept: int, path: Path) -> list[str]:
    """Notes on all that did not become an object as it stood. Raises if nothing could."""
    kinds = Counter(annotation.kind for annotation in annotations)
    if not kinds["outline"] and (kinds["box"] or kinds["mark"]):
        raise UserError(
            f"{path} has {'boxes' if kinds['box'] else 'points or lines'} but no outlines, so it "
            "does not say which pixels are objects. Draw the objects as polygons or masks."
        )
    if kinds["outline"] and not kept:
        raise UserError(
            f"The labels miss the images: every outline in {path} is off its image or smaller "
            "than a pixel. Check that they belong together, and the coordinates' unit."
        )
    counts = {
        "Invalid outlines, repaired": sum(annotation.is_repaired for annotation in annotations),
        "Outlines off their image or smaller than a pixel, left out": kinds["outline"] - kept,
        "Boxes with no outline, taken as unlabelled ground": kinds["box"],
        "Crowd regions, taken as unlabelled ground": kinds["crowd"],
        "Points and lines, passed over": kinds["mark"],
    }
    return [f"{what}: {count}." for what, count in counts.items() if count]
