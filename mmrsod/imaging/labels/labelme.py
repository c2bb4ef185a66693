"""Reads one LabelMe file."""

import base64
import io
import math
from collections import defaultdict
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
    outline_of,
)
from mmrsod.imaging.labels.geometry import trace
from mmrsod.imaging.labels.json_files import reading_as

_IGNORE = "__ignore__"  # LabelMe's own name for ground that is not labelled


def read_labelme(document: dict[str, Any], path: Path, image: Path) -> AnnotatedImage:
    shape = checked_shape(image, (document.get("imageHeight"), document.get("imageWidth")), path)
    annotations = []
    groups = defaultdict(list)
    with reading_as("LabelMe", path):
        for record in document["shapes"]:
            name = as_text(record["label"])
            fields = record | (record.get("flags") or {})
            annotation = _annotation_of(record)._replace(class_name=name, fields=fields)
            if name == _IGNORE:
                annotations.append(annotation._replace(kind="gap"))
            elif record.get("group_id") is None:
                annotations.append(annotation)
            else:
                groups[name, record["group_id"]].append(annotation)
    for members in groups.values():
        annotations += _join(members)
    return AnnotatedImage(shape, annotations)


def _join(members: list[Annotation]) -> list[Annotation]:
    """A group's outlines are one object, which its boxes and points only describe again."""
    if not (parts := [member for member in members if member.kind == "outline"]):
        return members
    whole = shapely.union_all([part.geometry for part in parts])
    return [parts[0]._replace(geometry=whole, is_repaired=any(p.is_repaired for p in parts))]


def _annotation_of(record: dict[str, Any]) -> Annotation:
    points = np.array(record["points"], float).reshape(-1, 2)
    if not np.isfinite(points).all():
        raise ValueError("a point is not a number")
    shape_type = record.get("shape_type") or "polygon"
    if shape_type == "polygon" and len(points) >= 3:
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
    if shape_type in ("rectangle", "oriented_rectangle"):
        return Annotation(shapely.MultiPoint(points).envelope, "box")
    return Annotation(shapely.MultiPoint(points), "mark")
