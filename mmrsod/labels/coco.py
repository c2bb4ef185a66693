"""Reads COCO JSON. Each object has exactly the pixels that pycocotools draws for it."""

import warnings
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image
from pycocotools import mask as coco_mask
from shapely.affinity import rotate

from mmrsod.geo.geometry import as_polygons, trace_mask
from mmrsod.imaging.folders import get_stems
from mmrsod.imaging.maps import is_written_by_mmrsod
from mmrsod.imaging.rasters import check_fits_in_memory
from mmrsod.labels.annotations import (
    NOT_ON_IMAGES,
    Annotation,
    DatasetAnnotations,
    ImageAnnotations,
    Kind,
    as_text,
    check_image_shape,
    cut_out_later_shapes,
    from_geometry,
    image_shape,
    is_same_size,
    with_class,
)
from mmrsod.labels.formats import LabelFile, parsing
from mmrsod.utils.errors import UserError, count_of, some_of

_STEPS_PER_PIXEL = 5  # pycocotools rounds vertices to this grid
_MAX_COORDINATE = 1e6  # pycocotools walks along every edge, even far off the image
# The licence entries that these tools always write, by which their files are recognised.
_DATUMARO_LICENSES = [dict(name="", id=0, url="")]  # CVAT exports through Datumaro
_SUPERVISION_LICENSES = [
    dict(id=1, url="https://creativecommons.org/licenses/by/4.0/", name="CC BY 4.0")
]


def list_coco_stems(file: LabelFile) -> list[str]:
    """Return the stems of the images that a COCO file lists."""
    with parsing("COCO", file.path):
        return list(_image_entries(file))


def read_coco(file: LabelFile, images: Mapping[str, Path]) -> DatasetAnnotations:
    """Return the annotations of those `images` that the file lists.

    `file.crowds` says what iscrowd=1 stands for. If it is None, that is inferred from the file.
    """
    document, crowds = file.document, file.crowds
    by_stem = {}
    with parsing("COCO", file.path):
        entries = _image_entries(file)
        categories = {as_text(entry["id"]): entry for entry in document.get("categories") or []}
        records_by_image = _records_by_image(file)
        # CVAT gives every box a rotation. Where a class uses it, 0 is an angle like any other.
        rotated_categories = {
            as_text(record.get("category_id"))
            for record in document["annotations"]
            if _rotation(record)
        }
        for stem, entry in entries.items():
            if stem not in images:
                continue
            shape, scale = _shape_and_scale(file, entry, images[stem])
            annotations = []
            for record in records_by_image.pop(as_text(entry["id"]), []):
                category_id = as_text(record.get("category_id"))
                category = categories.get(category_id, {})
                annotation = _read_record(record, shape, scale, category_id in rotated_categories)
                class_name = as_text(category.get("name", category_id))
                fields = category | record | _cvat_attributes(record)
                annotation = annotation._replace(class_number=category_id)
                annotations.append(with_class(annotation, class_name, fields))
            by_stem[stem] = ImageAnnotations(shape, annotations)

        flagged_masks = [
            annotation
            for image in by_stem.values()
            for annotation in image.annotations
            if annotation.kind == "crowd_or_outline"
        ]
        inferred = _infer_kind_of_flagged_masks(document, flagged_masks)
        for stem, image in by_stem.items():
            resolved = [_resolve_crowd(item, inferred, crowds) for item in image.annotations]
            visible = cut_out_later_shapes(resolved, only_background=True)
            by_stem[stem] = image._replace(annotations=visible)

    assumptions = []
    if inferred == "outline" and not crowds:
        assumptions.append("iscrowd=1 is taken to mark single objects, as in CVAT and supervision.")
    on_other_images = sum(map(len, records_by_image.values()))
    return DatasetAnnotations(by_stem, assumptions, {NOT_ON_IMAGES: on_other_images})


def _image_entries(file: LabelFile) -> dict[str, dict[str, Any]]:
    """Return the entries of "images", by stem."""
    listed = file.document["images"]
    names = [PureWindowsPath(entry["file_name"]) for entry in listed]  # accepts either slash
    entries: dict[str, dict[str, Any]] = {}
    for stem, entry in zip(get_stems(names), listed, strict=True):
        if stem in entries:
            raise UserError(
                f"{file.path} lists {entries[stem]['file_name']} and {entry['file_name']}, which "
                "have the same stem. Give each image a name of its own."
            )
        entries[stem] = entry
    if len({as_text(entry["id"]) for entry in listed}) < len(listed):
        raise ValueError("two images have the same id")
    return entries


def _records_by_image(file: LabelFile) -> dict[str, list[dict[str, Any]]]:
    """Return the entries of "annotations", by image id."""
    records = defaultdict(list)
    for record in file.document["annotations"]:
        records[as_text(record["image_id"])].append(record)
    listed = {as_text(entry["id"]) for entry in file.document["images"]}
    if unlisted := sorted(records.keys() - listed):
        count = sum(len(records[image_id]) for image_id in unlisted)
        raise UserError(
            f"{file.path} has {count_of(count, 'annotation')} of "
            f"{len(file.document['annotations'])} with an image_id that it does not list: "
            f"{some_of(unlisted)}. List those images, or delete their annotations."
        )
    return records


def _shape_and_scale(
    file: LabelFile, entry: dict[str, Any], image: Path
) -> tuple[tuple[int, int], tuple[float, float]]:
    """Return the image's shape, and the factors that convert polygons' x and y to its pixels.

    Label Studio shows a photo upright, but scales its polygons by the size before EXIF rotation.
    """
    stated = entry.get("height"), entry.get("width")
    info = file.document.get("info")
    if isinstance(info, dict) and info.get("contributor") == "Label Studio":
        height, width = image_shape(image)
        is_transposed = is_same_size((width, height), stated)
        # In eval, a map stands in for its photo, and has no EXIF tags.
        if is_transposed and (is_written_by_mmrsod(image) or _has_stored_size(image, stated)):
            return (height, width), (width / height, height / width)
    return check_image_shape(image, stated, file.path), (1, 1)


def _has_stored_size(image: Path, stated: tuple[object, object]) -> bool:
    """Return whether a photo has the stated size before EXIF rotation."""
    try:
        with Image.open(image, formats=["JPEG", "PNG", "WEBP"]) as photo:
            return is_same_size(photo.size[::-1], stated)
    except (OSError, Image.DecompressionBombError):
        return False


def _cvat_attributes(record: dict[str, Any]) -> dict[str, Any]:
    attributes = record.get("attributes")
    return attributes if isinstance(attributes, dict) else {}


def _rotation(record: dict[str, Any]) -> float:
    """Return a CVAT box's angle, in degrees clockwise about its centre."""
    angle = _cvat_attributes(record).get("rotation")
    return angle if isinstance(angle, int | float) and not record.get("segmentation") else 0


def _is_flagged(record: dict[str, Any]) -> bool:
    """Return whether the record has iscrowd=1."""
    return bool(int(record.get("iscrowd") or 0))


def _read_record(
    record: dict[str, Any],
    shape: tuple[int, int],
    scale: tuple[float, float],
    class_has_rotated_boxes: bool,
) -> Annotation:
    """Return one record's geometry and kind, from its RLE, its polygons or else its box."""
    segmentation, is_flagged = record.get("segmentation"), _is_flagged(record)
    if segmentation and isinstance(segmentation, dict):
        geometry = _trace_rle(segmentation, shape)
        return Annotation(geometry, "crowd_or_outline" if is_flagged else "outline")
    if rings := _read_rings(segmentation or []):
        geometry = _trace_rings([ring * scale for ring in rings], shape)
        return Annotation(geometry, "crowd" if is_flagged else "outline")
    bbox = record.get("bbox")
    if not bbox or not any(bbox[2:4]):
        return _read_point(record)

    x, y, width, height = np.array(bbox[:4], float) * np.tile(scale, 2)
    if not np.isfinite([x, y, width, height, _rotation(record)]).all():
        raise ValueError("a box has a value that is not a number")
    box = as_polygons(rotate(shapely.box(x, y, x + width, y + height), _rotation(record)))
    if is_flagged:
        return Annotation(box, "crowd")
    is_rotated_box = class_has_rotated_boxes and "rotation" in _cvat_attributes(record)
    return Annotation(box, "oriented_box" if is_rotated_box else "box")


def _read_point(record: dict[str, Any]) -> Annotation:
    """Return a record's only keypoint, or else the place of its box without a size."""
    keypoints = np.array(record.get("keypoints") or [], float).reshape(-1, 3)
    points = keypoints[keypoints[:, 2] > 0, :2]  # the third value is 0 if a point is not labelled
    if not len(points) and any(record.get("bbox") or ()):
        points = np.array([record["bbox"][:2]], float)
    if not np.isfinite(points).all():
        raise ValueError("a point is not a number")
    if len(points) == 1:
        return from_geometry(shapely.Point(points[0]))
    return Annotation(shapely.MultiPoint(points), "line")  # of one object, whose centre is unknown


def _infer_kind_of_flagged_masks(document: dict[str, Any], masks: list[Annotation]) -> Kind:
    """Decide what iscrowd=1 means on this file's RLE masks, from the tool that wrote it.

    CVAT sets it on every mask, and supervision on every mask that one polygon cannot outline.
    """
    if not masks:
        return "crowd"
    records, licenses = document["annotations"], document.get("licenses")
    unflagged = [record.get("segmentation") for record in records if not _is_flagged(record)]
    if any(segmentation and isinstance(segmentation, dict) for segmentation in unflagged):
        return "crowd"  # the flag does not merely follow the encoding
    if licenses == _DATUMARO_LICENSES or any("occluded" in _cvat_attributes(r) for r in records):
        return "outline"
    if any("cocodataset.org" in str(entry.get("coco_url")) for entry in document["images"]):
        return "crowd"
    is_supervision = licenses == _SUPERVISION_LICENSES and not document.get("info")
    if is_supervision and not any(_is_solid(mask.geometry) for mask in masks):
        return "outline"
    return "crowd_or_outline"


def _is_solid(geometry: shapely.Geometry) -> bool:
    """Return whether a mask is one piece without holes, and more than a pixel wide and high."""
    left, top, right, bottom = geometry.bounds
    is_one_piece = isinstance(geometry, shapely.Polygon) and not geometry.interiors
    return is_one_piece and min(right - left, bottom - top) > 1


def _resolve_crowd(annotation: Annotation, inferred: Kind, crowds: str | None) -> Annotation:
    """Set the kind of an annotation with iscrowd=1, from `crowds` or else as it was inferred."""
    if annotation.kind not in ("crowd", "crowd_or_outline"):
        return annotation
    if crowds == "objects":
        kind: Kind = "outline" if annotation.fields.get("segmentation") else "box"
    elif crowds == "ignore" or annotation.kind == "crowd":
        kind = "crowd"
    else:
        kind = inferred
    return annotation._replace(kind=kind)


def _read_rings(segmentation: list) -> list[NDArray]:
    """Return the polygons with at least three vertices, as N x 2 arrays."""
    if segmentation and not isinstance(segmentation[0], list):  # some tools omit the outer list
        segmentation = [segmentation]
    rings = [np.array(ring, float).reshape(-1, 2) for ring in segmentation]
    if not all((np.abs(ring) < _MAX_COORDINATE).all() for ring in rings):
        raise ValueError("a polygon has a vertex that is not a pixel coordinate")
    return [ring for ring in rings if len(ring) >= 3]


def _trace_rings(rings: list[NDArray], shape: tuple[int, int]) -> shapely.Geometry:
    """Draw polygons with pycocotools and trace the result. Only the object's box is allocated."""
    vertices = np.concatenate(rings)
    origin = np.maximum(np.floor(vertices.min(axis=0)) - 1, 0).astype(int)
    far_corner = np.minimum(np.ceil(vertices.max(axis=0)) + 1, shape[::-1]).astype(int)
    width, height = far_corner - origin
    if min(width, height) <= 0:
        return shapely.Polygon(rings[0]).envelope  # off the image, which is reported later
    check_fits_in_memory("An object's box", (height, width))

    shifted = []
    for ring in rings:
        # Round before the shift, whose floating-point error would otherwise decide ties.
        rounded = np.floor(ring * _STEPS_PER_PIXEL + 0.5) / _STEPS_PER_PIXEL
        shifted.append((np.where(ring < 0, ring, rounded) - origin).ravel().tolist())
    rle = coco_mask.merge(coco_mask.frPyObjects(shifted, height, width))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # pycocotools' own, under NumPy 2
        mask = coco_mask.decode(rle) > 0
    return trace_mask(mask, *origin)


def _trace_rle(rle: dict[str, Any], shape: tuple[int, int]) -> shapely.Geometry:
    """Decode a run-length encoding and trace the result. Only the object's box is allocated."""
    if tuple(rle["size"]) != shape:
        raise ValueError(f"an RLE's size is {rle['size']}, and its image's {list(shape)}")
    image_height, image_width = shape
    counts = rle["counts"]
    runs = np.array(counts if isinstance(counts, list) else _decompress_rle(counts), np.int64)
    if runs.sum() != image_height * image_width or (runs < 0).any():
        raise ValueError("an RLE's counts do not add up to its size")

    # Runs go down the columns, and every second one is foreground.
    lengths, ends = runs[1::2], runs.cumsum()[1::2]
    if not lengths.any():
        return shapely.Polygon()
    lengths, ends = lengths[lengths > 0], ends[lengths > 0]
    columns, rows = np.divmod(ends - lengths, image_height)
    left, right = columns[0], (ends[-1] - 1) // image_height + 1
    top, bottom = rows.min(), (rows + lengths).max()
    if bottom > image_height:  # a run continues in the next column
        top, bottom = 0, image_height
    height, width = int(bottom - top), int(right - left)
    check_fits_in_memory("An object's box", (height, width))

    # Put +1 where a run starts and -1 where it ends, so that the cumulative sum is the mask.
    starts = (columns - left) * height + rows - top
    changes = np.zeros(height * width + 1, np.int8)
    changes[starts] += 1
    changes[starts + lengths] -= 1
    mask = changes.cumsum(dtype=np.int8)[:-1].reshape(width, height).T > 0
    return trace_mask(mask, left, top)


def _decompress_rle(text: str) -> list[int]:
    """Return the run lengths of a compressed RLE, which pycocotools only decodes to an image.

    Each character holds five bits, the lowest first, and a sixth that says whether more follow.
    From the fourth run on, the value is the difference from the run before the last.
    """
    runs: list[int] = []
    value = shift = 0
    for code in text.encode("ascii"):
        bits = code - 48
        value |= (bits & 31) << shift
        shift += 5
        if not bits & 32:
            if bits & 16:  # the sign
                value -= 1 << shift
            runs.append(value + runs[-2] if len(runs) > 2 else value)
            value = shift = 0
    return runs
