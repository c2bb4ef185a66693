"""Turns labels in any format into each image's objects and labelled area."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import shapely

from mmrsod.geo.geometry import image_box
from mmrsod.imaging.masks import check_use_of_255
from mmrsod.imaging.sources import open_raster
from mmrsod.labels.annotations import (
    OBJECT_KINDS,
    Annotation,
    DatasetAnnotations,
    ImageAnnotations,
    find_only_image,
)
from mmrsod.labels.classes import choose_classes, warn_of_other_spellings, warn_of_similar_classes
from mmrsod.labels.counts import SortedAnnotations, Use, count_uses, warn_of_changes
from mmrsod.labels.dataset import WHOLE_AREA, LabelledImage, Labels, check_labels_span_scenes
from mmrsod.labels.formats import (
    CROWDS,
    LabelFile,
    find_label_files,
    is_label_folder,
    open_label_file,
)
from mmrsod.labels.in_memory import Geometries, accepts_geometries
from mmrsod.labels.joined_layers import add_objects_of_joined_tiles
from mmrsod.labels.vectors import read_area
from mmrsod.utils.errors import UserError, check_choice, count_of, some_of


@accepts_geometries("labels", "area")
def read_labels(
    labels: str | Path | Geometries,
    images: Mapping[str, Path],
    classes: Sequence[str] = (),
    area: str | Path | Geometries | None = None,
    crowds: str | None = None,
    *,
    for_training: bool = False,
) -> Labels:
    """Read the objects of the images that the labels cover.

    Args:
        labels: A COCO, vector, LabelMe or mask file, or a folder with one file for each image.
            A GeoDataFrame or shapely geometries stand for a vector file, here and in `area`.
        images: The images by stem, as `find_images` returns them.
        classes: The classes that count as objects, by name or as `FIELD=VALUE`. Required if the
            labels have several classes.
        area: A vector file, or a folder of them, with polygons within which every object is
            labelled; or `all` if every image is labelled completely.
        crowds: What COCO's `iscrowd=1` marks: `objects`, or regions to `ignore`. Required if the
            file does not tell.
        for_training: Require `area` if a vector file has no feature on some of the images, or
            if a scene's labels lie in one part of it. Without this, the rest is background.

    Returns:
        The labelled images in the order of `images`, with warnings and the annotations' counts.
    """
    if crowds is not None:
        check_choice("crowds", crowds, CROWDS)
    may_be_unfinished = area is None
    if str(area) == WHOLE_AREA:
        area = None
    path = Path(labels).expanduser()
    dataset = _read_annotations(path, images, classes, crowds)
    warnings = list(dataset.warnings)
    if dataset.assumed_empty and may_be_unfinished:
        empty = _list_stems(dataset.assumed_empty)
        if for_training:
            raise UserError(
                f"{path} has no feature on {empty}, which may be background or not labelled yet. "
                f"Give the area in which every object is labelled, or '{WHOLE_AREA}'.",
                "area",
            )
        warnings.append(
            f"No feature, so treated as all background: {empty}. If they were not labelled, give "
            "the labelled area."
        )
    warnings += dict.fromkeys(text for image in dataset.images.values() for text in image.warnings)

    annotations = [item for image in dataset.images.values() for item in image.annotations]
    chosen = choose_classes(annotations, classes, str(path))
    by_stem = {
        stem: SortedAnnotations(dataset.images[stem], chosen)
        for stem in images
        if stem in dataset.images
    }
    objects = [item for image in by_stem.values() for item in image.objects.values()]
    picked = [item for image in by_stem.values() for item in image.picked.values()]
    _check_usable(picked, len(objects), path)

    # A point says that an object is there, but not how large it is, so assume the usual size.
    radius = float(np.median(shapely.minimum_bounding_radius(objects))) if objects else 0.0
    labelled, outside_area = [], []
    uses: list[tuple[Hashable, Use, str]] = []
    for stem, image in by_stem.items():
        box = image_box(image.shape)
        region = box if area is None else _read_area_of_image(area, stem, images[stem])
        uses += image.uses(stem, region)
        region = image.remove_unlabelled(region, radius)
        if region.is_empty:
            outside_area.append(stem)
            continue
        outlines = list(image.objects.values())
        own_area = None if region.covers(box) else region
        names = [image.classes[position] for position in image.objects]
        kinds = [image.picked[position].kind for position in image.objects]
        labelled.append(
            LabelledImage(stem, images[stem], image.shape, outlines, own_area, names, kinds)
        )
    if not labelled:
        raise _nothing_labelled_error(path, area)
    if for_training and may_be_unfinished:
        check_labels_span_scenes(labelled)

    skipped = Counter(dataset.skipped)
    for image_annotations in dataset.images.values():
        skipped += Counter(image_annotations.skipped)
    counts = count_uses(uses, skipped)
    warnings += warn_of_changes(picked, counts)
    warnings += warn_of_other_spellings(picked, chosen)
    warnings += warn_of_similar_classes(counts.not_picked, chosen)
    if not_covered := [stem for stem in images if stem not in dataset.images]:
        warnings.append(f"Not labelled, so left out: {_list_stems(not_covered)}.")
    if outside_area:
        warnings.append(f"Outside the labelled area, so left out: {_list_stems(outside_area)}.")
    return Labels(labelled, warnings, chosen, counts)


def labelled_stems(path: Path) -> list[str] | None:
    """Return the stems of the images that the labels name, or None if they name no images."""
    if is_label_folder(path):
        return list(find_label_files(path))
    return _stems_in_file(open_label_file(path))


def read_image_annotations(path: Path, image: Path) -> ImageAnnotations:
    """Read a file that labels one image, without picking classes or clipping."""
    return _read_one(open_label_file(path), image)


def _stems_in_file(file: LabelFile) -> list[str] | None:
    return resolve_name(file.format.list_stems)(file) if file.format.list_stems else None


def _read_one(file: LabelFile, image: Path) -> ImageAnnotations:
    if not file.format.read_one:
        raise UserError(
            f"{file.path} is a {file.format.name} file, which labels several images. Give the "
            "file itself, not its folder."
        )
    return resolve_name(file.format.read_one)(file, image)


def _read_annotations(
    path: Path, images: Mapping[str, Path], classes: Sequence[str], crowds: str | None
) -> DatasetAnnotations:
    """Read a label file or a folder of them, and pair the annotations with the images."""
    if is_label_folder(path):
        return _read_folder(path, images, classes)
    file = open_label_file(path, classes, crowds)
    if not file.format.read_many:
        stem = find_only_image(path, images)
        return DatasetAnnotations({stem: _read_one(file, images[stem])})
    stems = _stems_in_file(file)
    warnings = [] if stems is None else _compare_stems(path, stems, images)
    dataset = resolve_name(file.format.read_many)(file, images)
    return dataset._replace(warnings=[*warnings, *dataset.warnings])


def _read_folder(
    folder: Path, images: Mapping[str, Path], classes: Sequence[str]
) -> DatasetAnnotations:
    """Read a folder with one label file for each image."""
    files = find_label_files(folder)
    warnings = _compare_stems(folder, list(files), images)
    if (folder / "labelme").is_dir():
        warnings.append(f"{folder / 'labelme'} is not read. If you edited those, give that folder.")
    by_stem = {
        stem: _read_one(open_label_file(path, classes), images[stem])
        for stem, path in files.items()
        if stem in images
    }
    warnings += add_objects_of_joined_tiles(folder, files, images, by_stem)
    check_use_of_255({stem: image.use_of_255 for stem, image in by_stem.items()})
    return DatasetAnnotations(by_stem, warnings)


def _compare_stems(path: Path, stems: list[str], images: Mapping[str, Path]) -> list[str]:
    """Return a warning if some labelled images are missing. Raise UserError if all are."""
    missing = [stem for stem in stems if stem not in images]
    if len(missing) == len(stems):
        advice = "give the file itself, if one labels them all" if path.is_dir() else "the split"
        raise UserError(
            f"{path} labels none of the images. It labels {some_of(stems, 3) or 'no image'}, "
            f"but the images are {some_of(list(images), 3)}. Check their names, or {advice}."
        )
    return [f"Labelled but not found: {_list_stems(missing)}."] if missing else []


def _read_area_of_image(area: str | Path, stem: str, image: Path) -> shapely.Geometry:
    with open_raster(image) as raster:
        return read_area(area, stem, raster.shape, raster.georeference, str(image))


def _check_usable(picked: list[Annotation], object_count: int, path: Path) -> None:
    """Raise UserError if the picked annotations are ambiguous, or should give objects but don't."""
    kinds = Counter(annotation.kind for annotation in picked)
    if ambiguous := kinds["crowd_or_outline"]:
        raise UserError(
            f"{path} sets iscrowd=1 on {count_of(ambiguous, 'mask')}. In COCO that marks a region "
            "to ignore, but some tools set it on single objects, and this file does not tell "
            "which is meant. Say whether crowds are 'objects' or regions to 'ignore'.",
            "crowds",
        )
    has_objects = any(kinds[kind] for kind in OBJECT_KINDS)
    if kinds["line"] and not has_objects:
        raise UserError(
            f"{path} has only lines, or annotations without a shape. Draw the objects as "
            "polygons, boxes or points."
        )
    if has_objects and not object_count:
        raise UserError(
            f"No label overlaps any image: every object in {path} is off its image or smaller "
            "than a pixel. Check that they belong together, and the unit of the coordinates."
        )


def _nothing_labelled_error(path: Path, area: str | Path | None) -> UserError:
    if area is None:
        return UserError(f"{path} marks every pixel as a crowd or as nodata. Check the labels.")
    return UserError(
        f"{area} overlaps none of the labelled images. Check it, and its CRS. A GeoJSON in pixels "
        'needs "coordinates_in": "pixels".',
        "area",
    )


def _list_stems(stems: Sequence[str]) -> str:
    return f"{count_of(len(stems), 'image')} ({some_of(list(stems))})"
