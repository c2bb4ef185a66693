"""Reads the JSON files of LabelMe and X-AnyLabeling, each of which labels one image."""

import base64
import io
import math
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image

from mmrsod.geo.geometry import trace_mask
from mmrsod.labels.annotations import (
    Annotation,
    ImageAnnotations,
    as_text,
    check_image_shape,
    class_key,
    cut_out_later_shapes,
    from_corners,
    from_geometry,
    split_points,
    with_class,
)
from mmrsod.labels.formats import LabelFile, parsing
from mmrsod.utils.errors import UserError, count_of, some_of

_ROTATED_BOXES = ("oriented_rectangle", "rotation", "quadrilateral")  # the last two: X-AnyLabeling
_POINTS_AND_LINES = ("point", "points", "line", "linestrip")
_SHAPE_TYPES = ("polygon", "circle", "mask", "rectangle", *_ROTATED_BOXES, *_POINTS_AND_LINES)
_NO_GROUP = ("", "none", "null", "-1")  # how converters write a missing group_id


def read_labelme(file: LabelFile, image: Path) -> ImageAnnotations:
    """Return a LabelMe file's annotations. Shapes with one label and group_id are joined."""
    stated_shape = file.document.get("imageHeight"), file.document.get("imageWidth")
    shape = check_image_shape(image, stated_shape, file.path)
    annotations = []
    groups = defaultdict(list)
    with parsing("LabelMe", file.path):
        records = file.document["shapes"]
        if unknown := [name for name in map(_shape_type, records) if name not in _SHAPE_TYPES]:
            raise UserError(
                f"{file.path} has {count_of(len(unknown), 'shape')} of an unknown type: "
                f"{some_of(sorted(set(unknown)))}. Draw them as polygons, or delete them."
            )
        drawn = [
            with_class(annotation, as_text(record["label"]), _read_fields(record))
            for record in records
            for annotation in _read_shape(record)
        ]
        for annotation in cut_out_later_shapes(drawn, only_background=False):
            group = as_text(annotation.fields.get("group_id"))
            if group.lower() in _NO_GROUP:
                annotations.append(annotation)
            else:
                groups[class_key(annotation.class_name), group].append(annotation)
    for members in groups.values():
        annotations += _join_group(members)
    return ImageAnnotations(shape, annotations)


def _shape_type(record: Mapping[str, Any]) -> str:
    return as_text(record.get("shape_type")) or "polygon"


def _read_fields(record: dict[str, Any]) -> dict[str, Any]:
    """Return a shape's own keys, together with its flags and X-AnyLabeling's attributes."""
    fields = dict(record)
    for name in "attributes", "flags":
        if isinstance(record.get(name), dict):
            fields |= record[name]
    return fields


def _read_shape(record: dict[str, Any]) -> list[Annotation]:
    """Return one shape's geometry and kind. Only a shape of several points gives several."""
    points = np.array(record["points"], float).reshape(-1, 2)
    if not np.isfinite(points).all():
        raise ValueError("a point is not a number")
    shape_type = _shape_type(record)
    if shape_type == "polygon" and len(points) >= 3:
        return [from_geometry(shapely.Polygon(points))]
    if shape_type in _ROTATED_BOXES and len(points) >= 3:
        return [from_corners(points, "oriented_box")]
    if shape_type == "circle":
        centre, on_circle = points
        return [Annotation(shapely.Point(centre).buffer(math.dist(centre, on_circle)))]
    if shape_type == "mask":
        left, top = points.min(axis=0).astype(int)
        return [Annotation(trace_mask(_decode_mask(record["mask"]), left, top))]
    if shape_type == "rectangle":
        return [from_corners(points, "box")]
    if shape_type in ("point", "points"):
        return [from_geometry(point) for point in split_points(shapely.MultiPoint(points))]
    return [Annotation(shapely.MultiPoint(points), "line")]


def _decode_mask(base64_png: str) -> NDArray[np.bool_]:
    try:
        with Image.open(io.BytesIO(base64.b64decode(base64_png)), formats=["PNG"]) as png:
            return np.asarray(png.convert("L")) > 0
    except OSError as error:
        raise ValueError("a mask is not a PNG") from error


def _join_group(members: list[Annotation]) -> list[Annotation]:
    """Join a group's outlines into one object. Its boxes and points describe the same object."""
    parts = [member for member in members if member.kind == "outline"]
    for kind in "oriented_box", "box":
        parts = parts or [member for member in members if member.kind == kind]
    if not parts:
        return members
    joined = parts[0]._replace(
        geometry=shapely.union_all([part.geometry for part in parts]),
        is_repaired=any(part.is_repaired for part in parts),
        parts=len(members),
    )
    return [joined]
