"""Reads a raster mask as labels, whether its ids stand for instances or for classes."""

from collections import Counter
from pathlib import Path

import shapely
from numpy.typing import NDArray

from mmrsod.geo.geometry import trace_ids, trace_mask
from mmrsod.imaging.mask_values import read_layers
from mmrsod.imaging.masks import MAX_CLASSES, check_use_of_255, load_mask_ids
from mmrsod.imaging.sources import open_raster
from mmrsod.labels.annotations import (
    Annotation,
    DatasetAnnotations,
    ImageAnnotations,
    check_image_shape,
)
from mmrsod.labels.formats import LabelFile
from mmrsod.utils.errors import UserError

PartsById = dict[int, list[shapely.Geometry]]

_MAX_PIECES_PER_INSTANCE = 1.25  # on average


def read_mask_labels(file: LabelFile, image: Path) -> ImageAnnotations:
    """Return one annotation for each instance id, or for each 4-connected part of a class."""
    if file.path.samefile(image):
        raise UserError(
            f"{file.path} is given as both an image and its mask. Give a folder of masks, or the "
            "file that holds the labels."
        )
    # A mask without any 0 is ambiguous, unless the user has said which ids are objects.
    mask = load_mask_ids(file.path, image, require_background=not file.classes)
    height, width = mask.valid.shape
    shape = check_image_shape(image, (height, width), file.path)

    parts_by_id = trace_ids(mask)
    if parts_by_id and mask.kind == "binary":
        parts_by_id = {_read_only_id(file.path): parts_by_id[1]}
    annotations = [
        Annotation(outline, class_number=str(value), fields={"value": value})
        for value, outlines in _group_into_objects(parts_by_id).items()
        for outline in outlines
    ]
    if not mask.valid.all():  # nodata, the ignore index, or outside the mask's extent
        annotations.append(Annotation(trace_mask(~mask.valid), "ignore"))
    return ImageAnnotations(shape, annotations, use_of_255=mask.use_of_255)


def finish_masks(dataset: DatasetAnnotations, folder: Path) -> DatasetAnnotations:
    """Make the ids the objects' classes, unless they are instances or only mark the foreground."""
    check_use_of_255({stem: image.use_of_255 for stem, image in dataset.images.items()})
    by_image = [
        Counter(
            annotation.class_number for annotation in image.annotations if annotation.class_number
        )
        for image in dataset.images.values()
    ]
    ids = {int(number) for counts in by_image for number in counts}
    # Masks that each have one shade or colour may differ in it without any meaning.
    are_ids = any(len(counts) > 1 for counts in by_image) or all(n <= MAX_CLASSES for n in ids)
    objects, used_ids = sum(map(Counter.total, by_image)), sum(map(len, by_image))
    if are_ids and 1 < len(ids) <= MAX_CLASSES and objects > _MAX_PIECES_PER_INSTANCE * used_ids:
        return dataset.map(lambda item: item._replace(class_name=item.class_number))
    return dataset


def _read_only_id(path: Path) -> int:
    """Return the id that a binary mask's foreground has in masks with more classes. White is 1."""
    with open_raster(path) as raster:
        values = read_layers(raster).values
    if values.ndim == 3:
        return int.from_bytes(bytes(values.max(axis=(0, 1))), "big")
    value = values.max()
    return int(value) if 1 < value < 255 else 1


def _group_into_objects(parts_by_id: PartsById) -> PartsById:
    """Join the parts that belong to one instance. Each part of a class is an object of its own."""
    if len(parts_by_id) > MAX_CLASSES:
        return {value: [shapely.union_all(parts)] for value, parts in parts_by_id.items()}
    if not _could_be_instances(parts_by_id):
        return parts_by_id
    return {value: _join_occluded_parts(parts_by_id, value) for value in parts_by_id}


def _could_be_instances(parts_by_id: PartsById) -> bool:
    """Return whether most ids are in one piece, as instances are and classes seldom are."""
    if len(parts_by_id) < 2:
        return False
    pieces = sum(
        int(shapely.get_num_geometries(shapely.union_all(_grow(parts))))
        for parts in parts_by_id.values()
    )
    return pieces <= _MAX_PIECES_PER_INSTANCE * len(parts_by_id)


def _join_occluded_parts(parts_by_id: PartsById, value: int) -> list[shapely.Geometry]:
    """Join those parts of one id that touch each other, or the same object of another id."""
    parts = parts_by_id[value]
    if len(parts) == 1:
        return parts
    grown = _grow(parts)
    others = [part for other in parts_by_id if other != value for part in parts_by_id[other]]
    occluders = [other for other in others if shapely.intersects(grown, other).sum() > 1]
    groups = shapely.get_parts(shapely.union_all([*grown, *occluders]))
    return [
        shapely.union_all([part for part in parts if group.intersects(part)]) for group in groups
    ]


def _grow(parts: list[shapely.Geometry]) -> NDArray:
    """Grow parts so that those within a pixel of each other, as along a thin diagonal, overlap."""
    return shapely.buffer(parts, 0.6, quad_segs=1)
