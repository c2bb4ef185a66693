"""Defines what a format's reader returns, and the helpers that the readers share."""

import math
import re
import unicodedata
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from mmrsod.geo.geometry import as_polygons
from mmrsod.imaging.folders import get_stem
from mmrsod.imaging.masks import UseOf255
from mmrsod.imaging.sources import open_raster
from mmrsod.utils.errors import UserError

Kind = Literal[
    "outline",
    "box",  # upright
    "oriented_box",
    "point",
    "line",  # says that an object is there, but not which pixels it has
    "crowd",  # an unlabelled region, if its class is picked
    "crowd_or_outline",  # COCO's iscrowd=1, where the file does not tell which is meant
    "ignore",  # an unlabelled region, whichever classes are picked
    "background",  # LabelMe's _background_
    "covered",  # an outline that later shapes hide completely
    "replaced",  # an object that a later source of labels corrects or removes
]
OBJECT_KINDS: tuple[Kind, ...] = ("outline", "box", "oriented_box", "point")
MIN_AREA = 0.5  # of an object, in pixels

# The reasons for which a reader may skip an annotation.
NO_GEOMETRY = "without geometry"
NOT_ON_IMAGES = "not on these images"

_RESERVED_CLASSES: dict[str, Kind] = {"__ignore__": "ignore", "_background_": "background"}


class Annotation(NamedTuple):
    """One shape of a label file.

    Attributes:
        geometry: A valid geometry. In pixels, x is to the right, y down, and edges at integers.
        kind: What the shape stands for.
        class_name: Its class, if it has one.
        class_number: The number by which the file also knows that class, if any.
        fields: Its other attributes, which `--class FIELD=VALUE` can pick by.
        is_repaired: Whether it was invalid as drawn.
        parts: How many of the file's annotations were joined into it.
        key: Identifies a shape that may lie on several images, so that it is counted once.
    """

    geometry: shapely.Geometry
    kind: Kind = "outline"
    class_name: str = ""
    class_number: str = ""
    fields: Mapping[str, object] = {}
    is_repaired: bool = False
    parts: int = 1
    key: Hashable = None


class ImageAnnotations(NamedTuple):
    """The annotations of one image, of all classes.

    Attributes:
        shape: The image's height and width.
        annotations: In pixels. They may extend past the image's edges.
        warnings: What the reader assumed.
        skipped: The number of other annotations in this image's own label file, by reason.
        use_of_255: For a mask, what 255 stands for. The masks of one folder must agree.
    """

    shape: tuple[int, int]
    annotations: list[Annotation]
    warnings: Sequence[str] = ()
    skipped: Mapping[str, int] = {}
    use_of_255: UseOf255 = None


class DatasetAnnotations(NamedTuple):
    """The annotations of several images.

    Attributes:
        images: The images that the labels cover, by stem.
        warnings: What the reader assumed.
        skipped: The number of other annotations in a file shared by all images, by reason.
        assumed_empty: The stems of images without annotations that may never have been labelled.
        omits_empty: Whether it is usual, for such labels, to have no file for an empty image.
    """

    images: dict[str, ImageAnnotations]
    warnings: Sequence[str] = ()
    skipped: Mapping[str, int] = {}
    assumed_empty: Sequence[str] = ()
    omits_empty: bool = False

    def annotations(self) -> list[Annotation]:
        """Return the annotations of all images."""
        return [annotation for image in self.images.values() for annotation in image.annotations]

    def map(self, change: Callable[[Annotation], Annotation]) -> "DatasetAnnotations":
        """Return a copy in which `change` is applied to each annotation."""
        images = {
            stem: image._replace(annotations=list(map(change, image.annotations)))
            for stem, image in self.images.items()
        }
        return self._replace(images=images)


def from_geometry(geometry: shapely.Geometry) -> Annotation:
    """Return the annotation of a geometry as it was drawn, repairing any crossing edges."""
    if isinstance(geometry, shapely.Point) and not geometry.is_empty:
        return Annotation(geometry, "point")
    if shapely.get_dimensions(geometry) < 2:
        return Annotation(geometry, "line")
    return Annotation(as_polygons(geometry), is_repaired=not geometry.is_valid)


def from_corners(corners: ArrayLike, kind: Kind) -> Annotation:
    """Return a "box" or an "oriented_box" from the x and y of its corners, in any order."""
    points = np.array(corners, float).reshape(-1, 2)
    if not np.isfinite(points).all():
        raise ValueError("a corner is not a number")
    hull = shapely.multipoints(points).convex_hull
    return Annotation(as_polygons(hull.envelope if kind == "box" else hull), kind)


def split_points(geometry: shapely.Geometry) -> list[shapely.Geometry]:
    """Return each point of a MultiPoint, since each is an object, or else the geometry itself."""
    if shapely.get_dimensions(geometry) == 0 and not geometry.is_empty:
        return list(shapely.points(shapely.get_coordinates(geometry)))
    return [geometry]


def with_class(annotation: Annotation, name: str, fields: Mapping[str, object] = {}) -> Annotation:
    """Set the class and fields. The names `__ignore__` and `_background_` also set the kind."""
    kind = _RESERVED_CLASSES.get(name.lower(), annotation.kind)
    return annotation._replace(kind=kind, class_name=name, fields=fields)


def cut_out_later_shapes(annotations: list[Annotation], only_background: bool) -> list[Annotation]:
    """Cut each shape out of the earlier shapes of other classes, as LabelMe paints them.

    A box cuts nothing and is not cut, since it does not say which of its pixels are the object.
    With `only_background`, only shapes of the class `_background_` are cut out of others.
    """
    cutting_kinds = ("background",) if only_background else ("background", "ignore", "outline")
    cutters = [
        position
        for position, annotation in enumerate(annotations)
        if annotation.geometry.area and annotation.kind in cutting_kinds
    ]
    index = shapely.STRtree([annotations[position].geometry for position in cutters])
    classes = [class_key(annotation.class_name) for annotation in annotations]
    results = []
    for position, annotation in enumerate(annotations):
        geometry = annotation.geometry
        on_top = [
            annotations[other].geometry
            for other in (cutters[hit] for hit in index.query(geometry))
            if other > position and classes[other] != classes[position]
        ]
        if on_top and geometry.area and annotation.kind not in ("box", "oriented_box"):
            visible = as_polygons(geometry - shapely.union_all(on_top))
            annotation = annotation._replace(geometry=visible)
            if annotation.kind == "outline" and visible.area < MIN_AREA <= geometry.area:
                annotation = annotation._replace(kind="covered")
        results.append(annotation)
    return results


def as_text(value: object) -> str:
    """Return a name or a field's value as a user would type it. A missing value is empty."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():  # an integer column that has nulls
        value = int(value)
    return unicodedata.normalize("NFC", str(value)).strip()


@lru_cache(maxsize=1024)
def class_key(name: str) -> str:
    """Return a key that is equal for names that differ only in case or in how words are joined."""
    return re.sub(r"[\s_-]+", " ", name.casefold())


def image_shape(image: Path) -> tuple[int, int]:
    """Return an image's height and width, without decoding it."""
    with open_raster(image) as raster:
        return raster.shape


def is_same_size(shape: tuple[int, ...], stated: tuple[object, object]) -> bool:
    """Compare a shape with the one that a label file states, as numbers or as text."""
    return tuple(map(as_text, stated)) == tuple(map(str, shape))


def check_image_shape(image: Path, stated: tuple[object, object], labels: Path) -> tuple[int, int]:
    """Return an image's height and width. Raise UserError if the file `labels` states others."""
    height, width = image_shape(image)
    if not all(stated) or is_same_size((height, width), stated):
        return height, width
    advice = "Use the images that were labelled, neither resized nor rotated."
    if is_same_size((width, height), stated):
        advice = (
            "mmrsod turns a photo upright by its EXIF orientation, which the labelling tool may "
            "have ignored. If the photo lay on its side there, remove that tag (exiftool "
            "-Orientation= PHOTO); otherwise save it upright and export the labels again."
        )
    raise UserError(
        f"{labels} labels an image of {stated[1]} x {stated[0]}, but {image} is {width} x "
        f"{height}. {advice}"
    )


def find_only_image(labels: Path, images: Mapping[str, Path]) -> str:
    """Return the stem of the one image that a file in pixels labels."""
    if get_stem(labels) in images:
        return get_stem(labels)
    if len(images) != 1:
        raise UserError(
            f"{labels} labels the pixels of one image, but there are {len(images)}. Give that "
            "image alone, or a folder of labels named by the images' stems."
        )
    return next(iter(images))
