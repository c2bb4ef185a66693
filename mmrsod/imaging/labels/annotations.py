"""What each format's reader gives, before any class is picked."""

import math
import re
import unicodedata
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

import shapely

from mmrsod.imaging.labels.geometry import as_polygons
from mmrsod.imaging.sources import open_raster
from mmrsod.utils.errors import UserError

Kind = Literal[
    "outline",
    "box",
    "mark",  # a point or a line
    "crowd",  # unlabelled, if its class is picked
    "crowd_or_outline",  # the file does not tell which
    "gap",  # unlabelled, whichever classes are picked
    "background",  # LabelMe's _background_
    "covered",  # an outline that later shapes hide completely
]
MIN_PIXELS = 0.5  # of an object's area

# Reasons for which an annotation lies on no image.
NO_GEOMETRY, OFF_IMAGES = "without geometry", "not on these images"
_KINDS_BY_CLASS: dict[str, Kind] = {"__ignore__": "gap", "_background_": "background"}


class Annotation(NamedTuple):
    geometry: shapely.Geometry  # valid
    kind: Kind = "outline"
    class_name: str = ""
    fields: Mapping[str, object] = {}
    is_repaired: bool = False
    parts: int = 1  # how many of the file's annotations it joins
    key: Hashable = None  # identifies a feature, which may lie on several images


class AnnotatedImage(NamedTuple):
    shape: tuple[int, int]
    annotations: list[Annotation]  # in pixels
    notes: tuple[str, ...] = ()
    unplaced: Mapping[str, int] = {}  # the other annotations of its own label file, by reason


class Annotated(NamedTuple):
    images: dict[str, AnnotatedImage]  # those that the labels cover, by stem
    notes: list[str]
    unplaced: Mapping[str, int] = {}  # the other annotations of a file for all images, by reason


def outline_of(geometry: shapely.Geometry) -> Annotation:
    """As it was drawn, which may be with crossing edges."""
    if shapely.get_dimensions(geometry) < 2:
        return Annotation(geometry, "mark")
    return Annotation(as_polygons(geometry), is_repaired=not geometry.is_valid)


def with_class(annotation: Annotation, name: str, fields: Mapping[str, object]) -> Annotation:
    """Set the class and fields. LabelMe's two reserved names also set the kind."""
    kind = _KINDS_BY_CLASS.get(name.lower(), annotation.kind)
    return annotation._replace(kind=kind, class_name=name, fields=fields)


def paint_in_order(annotations: list[Annotation], only_background: bool) -> list[Annotation]:
    """Cut each shape out of the earlier shapes of other classes, as LabelMe paints them."""
    cutters = [
        number
        for number, one in enumerate(annotations)
        if one.geometry.area and (one.kind == "background" or not only_background)
    ]
    index = shapely.STRtree([annotations[number].geometry for number in cutters])
    classes = [class_key(one.class_name) for one in annotations]
    painted = []
    for number, one in enumerate(annotations):
        near = [cutters[found] for found in index.query(one.geometry)]
        later = [
            annotations[n].geometry for n in near if n > number and classes[n] != classes[number]
        ]
        if later and one.geometry.area:
            rest = as_polygons(one.geometry - shapely.union_all(later))
            is_covered = one.kind == "outline" and rest.area < MIN_PIXELS <= one.geometry.area
            one = one._replace(geometry=rest, kind="covered" if is_covered else one.kind)
        painted.append(one)
    return painted


def as_text(value: object) -> str:
    """A name or a field's value as a user types it. Integers beside nulls arrive as floats."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return unicodedata.normalize("NFC", str(value)).strip()


def class_key(name: str) -> str:
    """Return a key that is equal for names that differ only in case or in how words are joined."""
    return re.sub(r"[\s_-]+", " ", name.casefold())


def image_shape(image: Path) -> tuple[int, int]:
    with open_raster(image) as raster:
        return raster.shape


def has_size(shape: tuple[int, ...], stated: tuple[object, object]) -> bool:
    return tuple(map(as_text, stated)) == tuple(map(str, shape))


def checked_shape(image: Path, stated: tuple[object, object], labels: Path) -> tuple[int, int]:
    """The image's height and width, which must be the `stated` ones unless those are absent."""
    height, width = image_shape(image)
    if not all(stated) or has_size((height, width), stated):
        return height, width
    advice = "Use the images that were labelled, neither resized nor rotated."
    if has_size((width, height), stated):
        advice = (
            "mmrsod turns a photo upright by its EXIF orientation, which the labelling tool may "
            "have ignored. If the photo lay on its side there, remove that tag (exiftool "
            "-Orientation= PHOTO); otherwise save it upright and export the labels again."
        )
    raise UserError(
        f"{labels} labels an image of {stated[1]} x {stated[0]}, but {image} is {width} x "
        f"{height}. {advice}"
    )
