"""What each format's reader gives, before any class is picked."""

import math
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

import shapely

from mmrsod.imaging.labels.geometry import as_polygons
from mmrsod.imaging.sources import open_raster
from mmrsod.utils.errors import UserError

# A crowd is unlabelled ground for its own class, and a gap for all. A mark is a point or a line.
Kind = Literal["outline", "box", "crowd", "gap", "mark"]


class Annotation(NamedTuple):
    geometry: shapely.Geometry  # valid
    kind: Kind = "outline"
    class_name: str = ""
    fields: Mapping[str, object] = {}
    is_repaired: bool = False


class AnnotatedImage(NamedTuple):
    shape: tuple[int, int]
    annotations: list[Annotation]  # in pixels
    notes: tuple[str, ...] = ()


def outline_of(geometry: shapely.Geometry) -> Annotation:
    """As it was drawn, which may be with crossing edges."""
    if shapely.get_dimensions(geometry) < 2:
        return Annotation(geometry, "mark")
    return Annotation(as_polygons(geometry), is_repaired=not geometry.is_valid)


def as_text(value: object) -> str:
    """A name or a field's value as a user types it. Integers beside nulls arrive as floats."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return unicodedata.normalize("NFC", str(value)).strip()


def checked_shape(image: Path, stated: tuple[object, object], labels: Path) -> tuple[int, int]:
    """The image's height and width, which must be the `stated` ones unless those are absent."""
    with open_raster(image) as raster:
        height, width = raster.shape
    if all(stated) and tuple(map(as_text, stated)) != (str(height), str(width)):
        raise UserError(
            f"{labels} labels an image of {stated[1]} x {stated[0]}, but {image} is {width} x "
            f"{height}. Use the images that were labelled, neither resized nor rotated."
        )
    return height, width
