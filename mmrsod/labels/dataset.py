"""Holds labelled images, whatever their format, describes them and splits off a validation set."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import shapely
from rasterio.windows import Window

from mmrsod.geo.geometry import image_box, rasterize
from mmrsod.imaging.masks import Mask
from mmrsod.imaging.rasters import check_fits_in_memory
from mmrsod.labels.counts import AnnotationCounts
from mmrsod.utils.errors import some_of

_TOUCHING_DISTANCE = 0.5  # pixels; any closer, and there may be no background in between
_CLOSE_DISTANCE = 3  # pixels; people leave such a gap when they outline things that touch

# Validation data is chosen in units: whole images, or square blocks of them.
Unit = TypeVar("Unit")
_MIN_UNITS = 4  # with fewer that have objects, all are needed for training
_MAX_VALIDATION_UNITS = 12  # more would be slow to score, and are of more use for training
_MAX_OVERSHOOT = 1.25  # of the fraction of objects that is held out
_MIN_BLOCKS_PER_SIDE = 4
_MAX_BLOCKS_PER_SIDE = 16  # a larger image would be slow to score whole


class LabelledImage(NamedTuple):
    """An image and its objects. Geometries are in pixels: x right, y down, edges at integers.

    Attributes:
        stem: The image's name, without its suffix.
        path: The image's file.
        shape: Its height and width.
        objects: One valid (Multi)Polygon for each object, clipped to the image.
        area: The region in which every object is labelled. None is the whole image.
    """

    stem: str
    path: Path
    shape: tuple[int, int]
    objects: list[shapely.Geometry]
    area: shapely.Geometry | None = None

    def to_mask(self) -> Mask:
        """Rasterize the labels.

        Returns:
            Two boolean arrays: `foreground` for the pixels whose centres lie on an object in the
            labelled area, and `valid` for all those whose centres lie in that area.
        """
        check_fits_in_memory(str(self.path), self.shape)
        height, width = self.shape
        window = Window(0, 0, width, height)
        valid = rasterize([labelled_area(self)], window)
        return Mask(rasterize(self.objects, window) & valid, valid)


@dataclass(frozen=True)
class Labels:
    """The result of `read_labels`.

    Attributes:
        images: The images that the labels cover.
        notes: Warnings about what was assumed, repaired or left out.
        classes: The classes that count as objects.
        counts: What became of each annotation.
    """

    images: list[LabelledImage]
    notes: list[str]
    classes: list[str]
    counts: AnnotationCounts


def labelled_area(image: LabelledImage) -> shapely.Geometry:
    """Return the image's labelled area, which may be the whole image."""
    return image_box(image.shape) if image.area is None else image.area


def objects_in_area(image: LabelledImage) -> list[shapely.Geometry]:
    """Return the objects whose representative point lies in the labelled area."""
    area = labelled_area(image)
    shapely.prepare(area)
    return [outline for outline in image.objects if area.intersects(outline.point_on_surface())]


def describe_labels(labels: Labels) -> Iterator[str]:
    """Yield the lines that `check` prints: the objects' number and sizes, and how many touch."""
    images = labels.images
    empty = [image.stem for image in images if not image.objects]
    without_objects = f", {len(empty)} without objects ({some_of(empty)})" if empty else ""
    yield f"images      {len(images)}{without_objects}"
    yield f"classes     {', '.join(labels.classes) or 'not named'}"
    if any(image.area is not None for image in images):
        labelled_pixels = sum(labelled_area(image).area for image in images)
        all_pixels = sum(math.prod(image.shape) for image in images)
        yield f"labelled    {labelled_pixels / all_pixels:.1%} of the pixels; the rest is ignored"
    yield f"annotations {labels.counts}"

    by_image = [objects_in_area(image) for image in images]
    areas = [outline.area for objects in by_image for outline in objects]
    yield f"objects     {len(areas)}, at most {max(map(len, by_image))} in an image"
    if areas:
        minimum, first, median, third, maximum = np.percentile(areas, [0, 25, 50, 75, 100])
        yield (
            f"pixels      median {median:.0f}, quartiles {first:.0f} and {third:.0f}, "
            f"range {minimum:.0f} to {maximum:.0f}"
        )
        touching = sum(_count_near_another(objects, _TOUCHING_DISTANCE) for objects in by_image)
        close = sum(_count_near_another(objects, _CLOSE_DISTANCE) for objects in by_image)
        yield f"touching    {touching}; within {_CLOSE_DISTANCE} pixels of another: {close}"


def _count_near_another(objects: Sequence[shapely.Geometry], distance: float) -> int:
    index = shapely.STRtree(objects)
    first, second = index.query(index.geometries, "dwithin", distance)
    return len(set(first[first != second]))


def hold_out(
    images: Sequence[LabelledImage], share: float, block: int
) -> tuple[list[LabelledImage], list[LabelledImage]]:
    """Split images into a training and a validation set, the same way on every machine.

    Whole images are held out if there are enough small ones. Otherwise blocks are, and an image
    may be in both sets, with labelled areas that do not overlap.

    Args:
        images: The labelled images.
        share: The fraction to hold out.
        block: The maximum side of a block, in pixels.
    """
    counts = {image.stem: len(objects_in_area(image)) for image in images}
    with_objects = {stem: count for stem, count in counts.items() if count}
    are_small = all(max(image.shape) <= _MAX_BLOCKS_PER_SIDE * block for image in images)
    if len(with_objects) < _MIN_UNITS or not are_small:
        return _hold_out_blocks(images, share, block)
    empty = {stem: 0 for stem in counts if stem not in with_objects}
    chosen = _choose_units(with_objects, share) + _choose_units(empty, share)
    training = [image for image in images if image.stem not in chosen]
    validation = [image for image in images if image.stem in chosen]
    return training, validation


def _hold_out_blocks(
    images: Sequence[LabelledImage], share: float, block: int
) -> tuple[list[LabelledImage], list[LabelledImage]]:
    counts = Counter(
        (image.stem, bounds) for image in images for bounds in _block_of_each_object(image, block)
    )
    chosen = _choose_units(counts, share)
    training, validation = [], []
    for image in images:
        if boxes := [shapely.box(*bounds) for stem, bounds in chosen if stem == image.stem]:
            held_out = _keep_objects_whole(shapely.union_all(boxes), image)
            area = labelled_area(image)
            validation.append(image._replace(area=area.intersection(held_out)))
            image = image._replace(area=area.difference(held_out))
        training.append(image)
    return training, validation


def _choose_units(object_counts: Mapping[Unit, int], share: float) -> list[Unit]:
    """Choose units in the order of their hashes, skipping any that has too many objects."""
    if len(object_counts) < _MIN_UNITS or not share:
        return []
    wanted = min(max(round(share * len(object_counts)), 1), _MAX_VALIDATION_UNITS)
    objects_left = _MAX_OVERSHOOT * share * sum(object_counts.values())
    chosen: list[Unit] = []
    for unit in sorted(object_counts, key=_stable_hash):
        if len(chosen) < wanted and object_counts[unit] <= objects_left:
            chosen.append(unit)
            objects_left -= object_counts[unit]
    return chosen or [min(object_counts, key=object_counts.__getitem__)]


def _stable_hash(unit: object) -> bytes:
    return hashlib.sha256(ascii(unit).encode()).digest()


def _block_of_each_object(image: LabelledImage, max_side: int) -> list[tuple[int, int, int, int]]:
    """Return, for each object, the bounds of the block in which it lies."""
    objects = objects_in_area(image)
    if not objects:
        return []
    left, top, right, bottom = labelled_area(image).bounds
    extent = max(right - left, bottom - top)
    side = max(min(max_side, round(extent / _MIN_BLOCKS_PER_SIDE)), 1)
    points = shapely.get_coordinates(shapely.point_on_surface(objects))
    corners = (points // side * side).astype(int).tolist()
    return [(x, y, x + side, y + side) for x, y in corners]


def _keep_objects_whole(blocks: shapely.Geometry, image: LabelledImage) -> shapely.Geometry:
    """Adjust the blocks' border, so that each object is entirely inside or entirely outside."""
    overlapping = [outline for outline in image.objects if blocks.intersects(outline)]
    inside = [item for item in overlapping if blocks.intersects(item.point_on_surface())]
    outside = [item for item in overlapping if not blocks.intersects(item.point_on_surface())]
    return shapely.union_all([blocks.difference(shapely.union_all(outside)), *inside])
