"""Reads a raster mask as labels, whether its ids stand for instances or for classes."""

from pathlib import Path

import shapely

from mmrsod.geo.geometry import trace_ids, trace_mask
from mmrsod.imaging.masks import MAX_CLASSES, load_mask_ids
from mmrsod.labels.annotations import Annotation, ImageAnnotations, check_image_shape
from mmrsod.labels.formats import LabelFile
from mmrsod.utils.errors import UserError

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
    if _are_instances(parts_by_id):
        parts_by_id = {value: [shapely.union_all(parts)] for value, parts in parts_by_id.items()}
    annotations = [
        Annotation(part, fields={"value": value})
        for value, parts in parts_by_id.items()
        for part in parts
    ]
    if not mask.valid.all():  # nodata, the ignore index, or outside the mask's extent
        annotations.append(Annotation(trace_mask(~mask.valid), "ignore"))
    return ImageAnnotations(shape, annotations, use_of_255=mask.use_of_255)


def _are_instances(parts_by_id: dict[int, list[shapely.Polygon]]) -> bool:
    """Tell instance ids from class ids: an instance is usually in one piece, and a class seldom."""
    if len(parts_by_id) < 2:
        return False
    if len(parts_by_id) > MAX_CLASSES:
        return True
    pieces = 0
    for parts in parts_by_id.values():
        # Parts within a pixel of each other, as along a thin diagonal, are one piece.
        grown = shapely.union_all(shapely.buffer(parts, 0.6, quad_segs=1))
        pieces += int(shapely.get_num_geometries(grown))
    return pieces <= _MAX_PIECES_PER_INSTANCE * len(parts_by_id)
