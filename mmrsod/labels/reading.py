"""Turns labels in any format into each image's objects and labelled area."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import shapely

from mmrsod.geo.geometry import image_box
from mmrsod.imaging.sources import open_raster
from mmrsod.labels.annotations import (
    OBJECT_KINDS,
    Annotation,
    DatasetAnnotations,
    ImageAnnotations,
    find_only_image,
    image_shape,
)
from mmrsod.labels.classes import (
    choose_classes,
    drop_identifiers,
    name_unnamed,
    warn_of_other_spellings,
    warn_of_similar_classes,
)
from mmrsod.labels.corrections import add_corrections
from mmrsod.labels.counts import SortedAnnotations, Use, count_uses, warn_of_changes
from mmrsod.labels.dataset import (
    WHOLE_AREA,
    LabelledImage,
    Labels,
    check_labels_span_scenes,
    labelled_area,
)
from mmrsod.labels.formats import (
    CROWDS,
    YOLO,
    LabelFile,
    LabelFormat,
    find_label_files,
    is_label_folder,
    open_label_file,
    recognise_format,
)
from mmrsod.labels.in_memory import Geometries, accepts_geometries
from mmrsod.labels.joined_layers import add_objects_of_joined_tiles
from mmrsod.labels.vectors import read_area
from mmrsod.outputs import OutputFolder
from mmrsod.utils.errors import UserError, check_choice, count_of, some_of


@accepts_geometries("labels", "area")
def read_labels(
    labels: str | Path | Geometries | Sequence[str | Path | Geometries],
    images: Mapping[str, Path],
    classes: Sequence[str] = (),
    area: str | Path | Geometries | None = None,
    crowds: str | None = None,
    *,
    for_training: bool = False,
) -> Labels:
    """Read the objects of the images that the labels cover.

    Args:
        labels: A label file, or a folder with one file for each image. A GeoDataFrame or shapely
            geometries stand for a vector file, here and in `area`. Of several sources, each adds
            its objects to the earlier ones, and replaces those that it marks again.
        images: The images by stem, as `find_images` returns them.
        classes: The classes that count as objects, by name, by number or as `FIELD=VALUE`. By
            default, all do.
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
    given = [labels] if isinstance(labels, str | PathLike) else labels
    paths = list(dict.fromkeys(Path(each).expanduser() for each in given))
    if not paths:
        raise UserError("The list of labels is empty. Give a file or a folder.", "labels")
    path = " + ".join(map(str, paths))
    first, dataset, chosen = _read_sources(paths, images, classes, crowds)
    warnings = list(dataset.warnings)
    if may_be_unfinished:
        warnings += _check_assumed_empty(dataset, paths[0], for_training)
    warnings += dict.fromkeys(text for image in dataset.images.values() for text in image.warnings)

    by_stem = {
        stem: SortedAnnotations(dataset.images[stem], chosen)
        for stem in images
        if stem in dataset.images
    }
    objects = [item for image in by_stem.values() for item in image.objects.values()]
    picked = [item for image in by_stem.values() for item in image.picked.values()]
    _check_usable(picked, len(objects), path)

    # A line says that an object is there, but not how large it is, so assume the usual size.
    radius = float(np.median(shapely.minimum_bounding_radius(objects))) if objects else 0.0
    labelled, outside_area = [], []
    uses: list[tuple[Hashable, Use, str]] = []
    for stem, annotations in by_stem.items():
        box = image_box(annotations.shape)
        region = box if area is None else _read_area_of_image(area, stem, images[stem])
        uses += annotations.uses(stem, region)
        image = _to_labelled_image(stem, images[stem], annotations, region, radius)
        if labelled_area(image).is_empty:
            outside_area.append(stem)
            continue
        if stem not in first.images or stem in first.assumed_empty:
            image = image._replace(original=image._replace(area=shapely.Polygon()))
        elif dataset.images[stem] is not first.images[stem]:
            before = SortedAnnotations(first.images[stem], chosen)
            image = image._replace(
                original=_to_labelled_image(stem, image.path, before, region, radius)
            )
        labelled.append(image)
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


def _read_sources(
    paths: list[Path], images: Mapping[str, Path], classes: Sequence[str], crowds: str | None
) -> tuple[DatasetAnnotations, DatasetAnnotations, list[str]]:
    """Return the first source's annotations, those of all sources, and the classes that count."""
    sources = {path: _read_annotations(path, images, classes, crowds) for path in paths}
    if not classes:
        sources = {path: drop_identifiers(source, path) for path, source in sources.items()}
    annotations = [item for source in sources.values() for item in source.annotations()]
    chosen = choose_classes(annotations, classes, " + ".join(map(str, paths)))
    first = merged = name_unnamed(sources[paths[0]], chosen, classes, paths[0])
    for path in paths[1:]:
        later = name_unnamed(sources[path], chosen, classes, path)
        # Corrections say nothing about the images that they leave out.
        empty = set(later.assumed_empty)
        touched = {stem: image for stem, image in later.images.items() if stem not in empty}
        merged = add_corrections(merged, later._replace(images=touched), str(path))
    return first, merged, chosen


def _check_assumed_empty(dataset: DatasetAnnotations, path: Path, for_training: bool) -> list[str]:
    """Return a warning about images that may be unlabelled, or raise it if training is at risk."""
    if not dataset.assumed_empty:
        return []
    empty = _list_stems(dataset.assumed_empty)
    missing = "file" if dataset.omits_empty else "feature"
    is_usual = dataset.omits_empty and len(dataset.assumed_empty) <= len(dataset.images) / 2
    if for_training and not is_usual:
        raise UserError(
            f"{path} has no {missing} for {empty}, which may be background or not labelled yet. "
            "Remove those images, or give the area in which every object is labelled, or "
            f"'{WHOLE_AREA}'.",
            "area",
        )
    advice = "move them out of the images" if dataset.omits_empty else "give the labelled area"
    return [
        f"No {missing}, so treated as all background: {empty}. If they were not labelled, {advice}."
    ]


def _to_labelled_image(
    stem: str, path: Path, annotations: SortedAnnotations, region: shapely.Geometry, radius: float
) -> LabelledImage:
    """Return an image's objects, and the part of `region` in which they are all labelled."""
    region = annotations.remove_unlabelled(region, radius)
    return LabelledImage(
        stem,
        path,
        annotations.shape,
        list(annotations.objects.values()),
        None if region.covers(image_box(annotations.shape)) else region,
        [annotations.classes[position] for position in annotations.objects],
        [annotations.picked[position].kind for position in annotations.objects],
    )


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
        dataset = DatasetAnnotations({stem: _read_one(file, images[stem])})
        return _finish(dataset, [file.format], path.parent)
    stems = _stems_in_file(file)
    warnings = [] if stems is None else _compare_stems(path, stems, images)
    dataset = resolve_name(file.format.read_many)(file, images)
    return dataset._replace(warnings=[*warnings, *dataset.warnings])


def _read_folder(
    folder: Path, images: Mapping[str, Path], classes: Sequence[str]
) -> DatasetAnnotations:
    """Read a folder with one label file for each image."""
    files = find_label_files(folder, images)
    warnings = _compare_stems(folder, list(files), images)
    if (folder / "labelme").is_dir():
        warnings.append(f"{folder / 'labelme'} is not read. If you edited those, give that folder.")
    by_stem, formats = {}, {}
    for stem, path in files.items():
        if stem in images:
            file = open_label_file(path, classes)
            by_stem[stem], formats[file.format.name] = _read_one(file, images[stem]), file.format
    warnings += _warn_of_second_formats([files[stem] for stem in by_stem])
    warnings += add_objects_of_joined_tiles(folder, files, images, by_stem)
    dataset = _finish(DatasetAnnotations(by_stem, warnings), list(formats.values()), folder)

    # YOLO's tools write no file for an image without objects, and neither do exports of points.
    kinds = {annotation.kind for annotation in dataset.annotations()}
    is_predicted = any(True for _ in OutputFolder(folder).input_records())
    if list(formats) != [YOLO.name] and (kinds != {"point"} or is_predicted):
        return dataset
    empty = {
        stem: ImageAnnotations(image_shape(path), [])
        for stem, path in images.items()
        if stem not in by_stem
    }
    return dataset._replace(images=dataset.images | empty, assumed_empty=[*empty], omits_empty=True)


def _finish(
    dataset: DatasetAnnotations, formats: list[LabelFormat], folder: Path
) -> DatasetAnnotations:
    """Let each format that was read complete the annotations, now that all its files are known."""
    for label_format in formats:
        if label_format.finish:
            dataset = resolve_name(label_format.finish)(dataset, folder)
    return dataset


def _warn_of_second_formats(files: list[Path]) -> list[str]:
    """Return a warning if a label file has a twin in another format, which may differ from it."""
    for path in files:
        for twin in map(path.with_suffix, (".xml", ".txt", ".csv")):
            if twin.suffix != path.suffix.lower() and recognise_format(twin):
                return [f"Only one label file is read for each image: {path}, not {twin.name}."]
    return []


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


def _check_usable(picked: list[Annotation], object_count: int, path: str) -> None:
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


def _nothing_labelled_error(path: str, area: str | Path | None) -> UserError:
    if area is None:
        return UserError(f"{path} marks every pixel as a crowd or as nodata. Check the labels.")
    return UserError(
        f"{area} overlaps none of the labelled images. Check it, and its CRS. A GeoJSON in pixels "
        'needs "coordinates_in": "pixels".',
        "area",
    )


def _list_stems(stems: Sequence[str]) -> str:
    return f"{count_of(len(stems), 'image')} ({some_of(list(stems))})"
