"""Reads COCO JSON. pycocotools draws each object, so areas and IoUs are exactly its own."""

import warnings
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from pycocotools import mask as coco_mask

from mmrsod.imaging.labels.annotations import AnnotatedImage, Annotation, as_text, checked_shape
from mmrsod.imaging.labels.geometry import trace
from mmrsod.imaging.labels.json_files import reading_as
from mmrsod.imaging.pairing import stems_of
from mmrsod.imaging.rasters import check_fits_in_memory
from mmrsod.utils.errors import UserError

_STEPS_PER_PIXEL = 5  # pycocotools rounds corners to this grid
_FARTHEST_CORNER = 1e6  # it walks every edge, on the image or not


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
    document: dict[str, Any], path: Path, images: Mapping[str, Path]
) -> dict[str, AnnotatedImage]:
    annotated = {}
    with reading_as("COCO", path):
        categories = {as_text(entry["id"]): entry for entry in document.get("categories") or []}
        records = defaultdict(list)
        for record in document["annotations"]:
            records[as_text(record["image_id"])].append(record)
        for stem, entry in list_coco_images(document, path).items():
            if stem in images:
                shape = checked_shape(images[stem], (entry.get("height"), entry.get("width")), path)
                own = records[as_text(entry["id"])]
                annotations = [_annotation_of(record, categories, shape) for record in own]
                annotated[stem] = AnnotatedImage(shape, annotations)
    return annotated


def _annotation_of(
    record: dict[str, Any], categories: dict[str, dict[str, Any]], shape: tuple[int, int]
) -> Annotation:
    segmentation = record.get("segmentation")
    if segmentation and isinstance(segmentation, dict):
        annotation = Annotation(_trace_rle(segmentation, shape))
    elif rings := _rings_of(segmentation or []):
        annotation = Annotation(_trace_rings(rings, shape))
    elif record.get("bbox"):
        x, y, width, height = map(float, record["bbox"][:4])
        annotation = Annotation(shapely.box(x, y, x + width, y + height), "box")
    else:
        annotation = Annotation(shapely.Point(), "mark")
    if int(record.get("iscrowd") or 0):
        annotation = annotation._replace(kind="crowd")
    category_id = as_text(record.get("category_id"))
    category = categories.get(category_id, {})
    attributes = record.get("attributes")  # CVAT's
    fields = category | record | (attributes if isinstance(attributes, dict) else {})
    return annotation._replace(class_name=as_text(category.get("name", category_id)), fields=fields)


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
    if tuple(rle["size"]) != shape:
        raise ValueError(f"an RLE's size is {rle['size']}, and its image's {list(shape)}")
    check_fits_in_memory("An RLE's image", shape)
    if isinstance(rle["counts"], list):
        if sum(rle["counts"]) != shape[0] * shape[1]:
            raise ValueError("an RLE's counts do not add up to its size")
        rle = coco_mask.frPyObjects(rle, *shape)
    pixels = _decode(rle)
    left, top, width, height = map(int, coco_mask.toBbox(rle))
    return trace(pixels[top : top + height, left : left + width], left, top)


def _decode(rle: dict[str, Any]) -> NDArray[np.bool_]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # of its own use of NumPy 2
        return coco_mask.decode(rle) > 0
