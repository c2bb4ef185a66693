"""Reads one LabelMe file."""

import base64
import io
import math
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from PIL import Image

from mmrsod.imaging.labels.annotations import (
    AnnotatedImage,
    Annotation,
    as_text,
    checked_shape,
    class_key,
    outline_of,
    paint_in_order,
    with_class,
)
from mmrsod.imaging.labels.geometry import trace
from mmrsod.imaging.labels.json_files import reading_as
from mmrsod.utils.errors import UserError, count_of, some_of

_ROTATED_BOXES = ("oriented_rectangle", "rotation", "quadrilateral")  # X-AnyLabeling's last two
_MARKS = ("point", "points", "line", "linestrip")
_SHAPE_TYPES = ("polygon", "circle", "mask", "rectangle", *_ROTATED_BOXES, *_MARKS)
_NO_GROUP = ("", "none", "null", "-1")  # as converters write it


def read_labelme(document: dict[str, Any], path: Path, image: Path) -> AnnotatedImage:
    shape = checked_shape(image, (document.get("imageHeight"), document.get("imageWidth")), path)
    annotations = []
    groups = defaultdict(list)
    with reading_as("LabelMe", path):
        records = document["shapes"]
        if unknown := [name for name in map(_shape_type, records) if name not in _SHAPE_TYPES]:
            raise UserError(
                f"{path} has {count_of(len(unknown), 'shape')} of an unknown type: "
                f"{some_of(sorted(set(unknown)))}. Draw them as polygons, or delete them."
            )
        drawn = [
            with_class(_annotation_of(record), as_text(record["label"]), _fields_of(record))
            for record in records
        ]
        for record, one in zip(records, paint_in_order(drawn, only_background=False), strict=True):
            group = as_text(record.get("group_id"))
            if group.lower() in _NO_GROUP:
                annotations.append(one)
            else:
                groups[class_key(one.class_name), group].append(one)
    for members in groups.values():
        annotations += _join(members)
    return AnnotatedImage(shape, annotations)


def _shape_type(record: Mapping[str, Any]) -> str:
    return as_text(record.get("shape_type")) or "polygon"


def _fields_of(record: dict[str, Any]) -> dict[str, Any]:
    fields = dict(record)
    for name in "attributes", "flags":  # X-AnyLabeling has both
        if isinstance(record.get(name), dict):
            fields |= record[name]
    return fields


def _join(members: list[Annotation]) -> list[Annotation]:
    """A group's outlines are one object, which its boxes and points only describe again."""
    if not (parts := [member for member in members if member.kind == "outline"]):
        return members
    parts = [part for part in parts if _shape_type(part.fields) not in _ROTATED_BOXES] or parts
    whole = shapely.union_all([part.geometry for part in parts])
    is_repaired = any(part.is_repaired for part in parts)
    return [parts[0]._replace(geometry=whole, is_repaired=is_repaired, parts=len(members))]


def _annotation_of(record: dict[str, Any]) -> Annotation:
    points = np.array(record["points"], float).reshape(-1, 2)
    if not np.isfinite(points).all():
        raise ValueError("a point is not a number")
    shape_type = _shape_type(record)
    if shape_type in ("polygon", *_ROTATED_BOXES) and len(points) >= 3:
        return outline_of(shapely.Polygon(points))
    if shape_type == "circle":
        centre, on_rim = points
        return Annotation(shapely.Point(centre).buffer(math.dist(centre, on_rim)))
    if shape_type == "mask":
        try:
            with Image.open(io.BytesIO(base64.b64decode(record["mask"])), formats=["PNG"]) as png:
                pixels = np.asarray(png.convert("L")) > 0
        except OSError as error:
            raise ValueError("a mask is no PNG") from error
        return Annotation(trace(pixels, *points.min(axis=0).astype(int)))
    if shape_type == "rectangle":
        return Annotation(shapely.MultiPoint(points).envelope, "box")
    return Annotation(shapely.MultiPoint(points), "mark")
