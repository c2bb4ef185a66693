"""Reads COCO JSON. pycocotools draws each object, so areas and IoUs are exactly its own."""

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

from mmrsod.imaging.labels.annotations import (
    OFF_IMAGES,
    Annotated,
    AnnotatedImage,
    Annotation,
    Kind,
    as_text,
    checked_shape,
    has_size,
    image_shape,
    paint_in_order,
    with_class,
)
from mmrsod.imaging.labels.geometry import as_polygons, trace
from mmrsod.imaging.labels.json_files import reading_as
from mmrsod.imaging.maps import is_marked
from mmrsod.imaging.pairing import stems_of
from mmrsod.imaging.rasters import check_fits_in_memory
from mmrsod.utils.errors import UserError, count_of, some_of

_STEPS_PER_PIXEL = 5  # pycocotools rounds corners to this grid
_FARTHEST_CORNER = 1e6  # it walks every edge, on the image or not
# The licence entries that these tools always write.
_DATUMARO_LICENSES = [dict(name="", id=0, url="")]  # CVAT exports through Datumaro
_SUPERVISION_LICENSES = [
    dict(id=1, url="https://creativecommons.org/licenses/by/4.0/", name="CC BY 4.0")
]


def list_coco_images(document: dict[str, Any], path: Path) -> dict[str, dict[str, Any]]:
    """The entries of "images", by stem."""
    entries: dict[str, dict[str, Any]] = {}
    with reading_as("COCO", path):
        # A Windows path takes either slash.
        names = [PureWindowsPath(entry["file_name"]) for entry in document["images"]]
        for stem, entry in zip(stems_of(names), document["images"], strict=True):
            if stem in entries:
                raise UserError(
                    f"{path} lists {entries[stem]['file_name']} and {entry['file_name']}, which "
                    "have the same stem. Give each image a name of its own."
                )
            entries[stem] = entry
        if len({as_text(entry["id"]) for entry in entries.values()}) < len(entries):
            raise ValueError("two images have the same id")
    return entries


def read_coco(
    document: dict[str, Any], path: Path, images: Mapping[str, Path], crowds: str | None
) -> Annotated:
    annotated, notes = {}, []
    with reading_as("COCO", path):
        entries = list_coco_images(document, path)
        categories = {as_text(entry["id"]): entry for entry in document.get("categories") or []}
        records = _records_by_image(document, path)
        # CVAT gives every box a rotation. Where a class uses it, 0 is an angle like any other.
        rotated = {as_text(r.get("category_id")) for r in document["annotations"] if _rotation(r)}
        for stem, entry in entries.items():
            if stem not in images:
                continue
            shape, scale = _shape_and_scale(document, entry, images[stem], path)
            annotations = []
            for record in records.pop(as_text(entry["id"]), []):
                category_id = as_text(record.get("category_id"))
                category = categories.get(category_id, {})
                annotation = _annotation_of(record, shape, scale, category_id in rotated)
                name = as_text(category.get("name", category_id))
                annotations.append(
                    with_class(annotation, name, category | record | _attributes(record))
                )
            annotated[stem] = AnnotatedImage(shape, annotations)

        masks = [
            a
            for image in annotated.values()
            for a in image.annotations
            if a.kind == "crowd_or_outline"
        ]
        kind = _kind_of_crowd_masks(document, masks) if masks else "crowd"
        if kind == "outline" and not crowds:
            notes.append("iscrowd=1 is taken to mark single objects, as in CVAT and supervision.")
        for stem, image in annotated.items():
            annotations = [_resolve_crowd(one, kind, crowds) for one in image.annotations]
            annotated[stem] = image._replace(
                annotations=paint_in_order(annotations, only_background=True)
            )
    return Annotated(annotated, notes, {OFF_IMAGES: sum(map(len, records.values()))})


def _records_by_image(document: dict[str, Any], path: Path) -> dict[str, list[dict[str, Any]]]:
    records = defaultdict(list)
    for record in document["annotations"]:
        records[as_text(record["image_id"])].append(record)
    if unlisted := sorted(records.keys() - {as_text(entry["id"]) for entry in document["images"]}):
        count = sum(len(records[image_id]) for image_id in unlisted)
        raise UserError(
            f"{path} has {count_of(count, 'annotation')} of {len(document['annotations'])} with "
            f"an image_id that it does not list: {some_of(unlisted)}. List those images, or "
            "delete their annotations."
        )
    return records


def _shape_and_scale(
    document: dict[str, Any], entry: dict[str, Any], image: Path, path: Path
) -> tuple[tuple[int, int], tuple[float, float]]:
    """Return the image's shape, and the factors that bring polygons' x and y into its pixels.

    Label Studio shows a photo upright, but scales its polygons by the size that is stored.
    """
    stated, info = (entry.get("height"), entry.get("width")), document.get("info")
    if isinstance(info, dict) and info.get("contributor") == "Label Studio":
        height, width = image_shape(image)
        # In eval, a map stands in for its photo, and has no EXIF tags.
        if has_size((width, height), stated) and (is_marked(image) or _is_stored_as(image, stated)):
            return (height, width), (width / height, height / width)
    return checked_shape(image, stated, path), (1, 1)


def _is_stored_as(image: Path, stated: tuple[object, object]) -> bool:
    try:
        with Image.open(image, formats=["JPEG", "PNG", "WEBP"]) as photo:
            return has_size(photo.size[::-1], stated)
    except (OSError, Image.DecompressionBombError):
        return False


def _attributes(record: dict[str, Any]) -> dict[str, Any]:
    attributes = record.get("attributes")  # CVAT's
    return attributes if isinstance(attributes, dict) else {}


def _rotation(record: dict[str, Any]) -> float:
    """Return a CVAT box's angle, in degrees clockwise about its centre."""
    angle = _attributes(record).get("rotation")
    return angle if isinstance(angle, int | float) and not record.get("segmentation") else 0


def _annotation_of(
    record: dict[str, Any], shape: tuple[int, int], scale: tuple[float, float], is_rotated: bool
) -> Annotation:
    segmentation, is_crowd = record.get("segmentation"), int(record.get("iscrowd") or 0)
    if segmentation and isinstance(segmentation, dict):
        geometry = _trace_rle(segmentation, shape)
        return Annotation(geometry, "crowd_or_outline" if is_crowd else "outline")
    if rings := _rings_of(segmentation or []):
        geometry = _trace_rings([ring * scale for ring in rings], shape)
        return Annotation(geometry, "crowd" if is_crowd else "outline")
    if not record.get("bbox"):
        return Annotation(shapely.Point(), "mark")
    x, y, width, height = map(float, record["bbox"][:4])
    if not np.isfinite([x, y, width, height, _rotation(record)]).all():
        raise ValueError("a box has a value that is not a number")
    box = as_polygons(rotate(shapely.box(x, y, x + width, y + height), _rotation(record)))
    if is_crowd:
        return Annotation(box, "crowd")
    return Annotation(box, "outline" if is_rotated and "rotation" in _attributes(record) else "box")


def _kind_of_crowd_masks(document: dict[str, Any], masks: list[Annotation]) -> Kind:
    """Decide what iscrowd=1 means on this file's RLE masks, from the tool that wrote it.

    CVAT sets it on every mask, and supervision on every mask that one polygon cannot outline.
    """
    records, licenses = document["annotations"], document.get("licenses")
    singles = [
        r["segmentation"]
        for r in records
        if r.get("segmentation") and not int(r.get("iscrowd") or 0)
    ]
    if any(isinstance(segmentation, dict) for segmentation in singles):
        return "crowd"  # the flag does not merely follow the encoding
    if licenses == _DATUMARO_LICENSES or any("occluded" in _attributes(r) for r in records):
        return "outline"
    if any("cocodataset.org" in str(entry.get("coco_url")) for entry in document["images"]):
        return "crowd"
    if any(_is_one_plain_polygon(mask.geometry) for mask in masks):  # so not supervision's doing
        return "crowd" if singles else "crowd_or_outline"
    is_supervision = licenses == _SUPERVISION_LICENSES and not document.get("info")
    return "outline" if is_supervision else "crowd_or_outline"


def _is_one_plain_polygon(geometry: shapely.Geometry) -> bool:
    left, top, right, bottom = geometry.bounds
    is_solid = isinstance(geometry, shapely.Polygon) and not geometry.interiors
    return is_solid and min(right - left, bottom - top) > 1


def _resolve_crowd(annotation: Annotation, kind_of_masks: Kind, crowds: str | None) -> Annotation:
    if annotation.kind not in ("crowd", "crowd_or_outline"):
        return annotation
    if crowds == "objects":
        return annotation._replace(
            kind="outline" if annotation.fields.get("segmentation") else "box"
        )
    is_crowd = crowds == "ignore" or annotation.kind == "crowd"
    return annotation._replace(kind="crowd" if is_crowd else kind_of_masks)


def _rings_of(segmentation: list) -> list[NDArray]:
    is_flat = bool(segmentation) and not isinstance(segmentation[0], list)
    rings = [
        np.array(ring, float).reshape(-1, 2)
        for ring in ([segmentation] if is_flat else segmentation)
    ]
    if not all((np.abs(ring) < _FARTHEST_CORNER).all() for ring in rings):
        raise ValueError("a polygon has a corner that is no pixel's")
    return [ring for ring in rings if len(ring) >= 3]


def _trace_rings(rings: list[NDArray], shape: tuple[int, int]) -> shapely.Geometry:
    """Drawn within the object's box, so the image's size costs nothing."""
    corners = np.concatenate(rings)
    origin = np.maximum(np.floor(corners.min(axis=0)) - 1, 0).astype(int)
    width, height = np.minimum(np.ceil(corners.max(axis=0)) + 1, shape[::-1]).astype(int) - origin
    if min(width, height) <= 0:
        return shapely.Polygon(rings[0]).envelope  # off the image, which the caller reports
    check_fits_in_memory("An object's box", (height, width))
    local = []
    for ring in rings:
        # Rounded before the shift, whose own error would otherwise decide ties.
        rounded = np.floor(ring * _STEPS_PER_PIXEL + 0.5) / _STEPS_PER_PIXEL
        local.append((np.where(ring < 0, ring, rounded) - origin).ravel().tolist())
    return trace(_decode(coco_mask.merge(coco_mask.frPyObjects(local, height, width))), *origin)


def _trace_rle(rle: dict[str, Any], shape: tuple[int, int]) -> shapely.Geometry:
    """Decoded within the object's box, so the image's size costs nothing."""
    if tuple(rle["size"]) != shape:
        raise ValueError(f"an RLE's size is {rle['size']}, and its image's {list(shape)}")
    counts = rle["counts"]
    runs = np.array(counts if isinstance(counts, list) else _decompress(counts), np.int64)
    if runs.sum() != shape[0] * shape[1] or (runs < 0).any():
        raise ValueError("an RLE's counts do not add up to its size")
    # Runs go down the columns, and every second one is foreground.
    lengths, ends = runs[1::2], runs.cumsum()[1::2]
    if not lengths.any():
        return shapely.Polygon()
    lengths, ends = lengths[lengths > 0], ends[lengths > 0]
    columns, rows = np.divmod(ends - lengths, shape[0])
    left, right = columns[0], (ends[-1] - 1) // shape[0] + 1
    top, bottom = rows.min(), (rows + lengths).max()
    if bottom > shape[0]:  # a run continues in the next column
        top, bottom = 0, shape[0]
    height, width = int(bottom - top), int(right - left)
    check_fits_in_memory("An object's box", (height, width))
    starts, steps = (columns - left) * height + rows - top, np.zeros(height * width + 1, np.int8)
    steps[starts] += 1
    steps[starts + lengths] -= 1
    return trace(steps.cumsum(dtype=np.int8)[:-1].reshape(width, height).T > 0, left, top)


def _decompress(text: str) -> list[int]:
    """Return the run lengths of a compressed RLE, which pycocotools only decodes to an image.

    Each character holds five bits, the lowest first, and a sixth that says whether more follow.
    """
    runs: list[int] = []
    value = shift = 0
    for code in text.encode("ascii"):
        bits = code - 48
        value, shift = value | (bits & 31) << shift, shift + 5
        if not bits & 32:
            if bits & 16:  # the sign
                value -= 1 << shift
            runs.append(value + runs[-2] if len(runs) > 2 else value)
            value = shift = 0
    return runs


def _decode(rle: dict[str, Any]) -> NDArray[np.bool_]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # of its own use of NumPy 2
        return coco_mask.decode(rle) > 0
