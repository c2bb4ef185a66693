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
from mmrsod.imaging.sources import open_raster
from mmrsod.labels.counts import AnnotationCounts
from mmrsod.utils.errors import UserError, some_of

WHOLE_AREA = "all"  # as the labelled area, says that every image is labelled completely

KIND_NOUNS = dict(
    outline=("outline", "outlines"),
    box=("box", "boxes"),
    oriented_box=("oriented box", "oriented boxes"),
    point=("point", "points"),
)
_TOUCHING_DISTANCE = 0.5  # pixels; any closer, and there may be no background in between
_CLOSE_DISTANCE = 3  # pixels; people leave such a gap when they outline things that touch

# Validation data is chosen in units: whole images, or square blocks of them.
Unit = TypeVar("Unit")
Bounds = tuple[int, int, int, int]
_MIN_UNITS = 4  # with fewer that have objects, all are needed for training
_MAX_VALIDATION_UNITS = 12  # more would be slow to score, and are of more use for training
_MAX_OVERSHOOT = 1.25  # of the fraction of objects that is held out
_MIN_BLOCKS_PER_SIDE = 4
_MAX_BLOCKS_PER_SIDE = 16  # a larger image would be slow to score whole
MIN_SCORED_OBJECTS = 5  # an F1 on fewer says nothing
_WANTED_SCORED_OBJECTS = 10
_MAX_SCORED_SHARE = 1 / 3  # of the objects, when more are held out in order to reach that number

# A scene's labels may be unfinished if they span little of it, or leave one side of it empty.
_MIN_LABELLED_SHARE = 0.2
_MAX_EMPTY_SIDE = 0.4  # of its width or height
_MAX_CHIP_SIDE = 2048  # a larger georeferenced image is a scene, even among many others
_MAX_LONE_PHOTO_SIDE = 512  # a larger image on its own is a scene, even without a georeference


class LabelledImage(NamedTuple):
    """An image and its objects. Geometries are in pixels: x right, y down, edges at integers.

    Attributes:
        stem: The image's name, without its suffix.
        path: The image's file.
        shape: Its height and width.
        objects: For each object, a Point, or a valid (Multi)Polygon that is clipped to the image.
        area: The region in which every object is labelled. None is the whole image.
        classes: Each object's class, as `Labels.classes` spells it, or "" if it has none. An empty
            sequence means that no object has one.
        kinds: Each object's kind: "outline", "box", "oriented_box" or "point". An empty sequence
            means that all are outlines.
        original: The image as the first source of labels alone has it, if that differs. Its area
            is empty if that source does not label the image. `hold_out` chooses by it.
    """

    stem: str
    path: Path
    shape: tuple[int, int]
    objects: list[shapely.Geometry]
    area: shapely.Geometry | None = None
    classes: Sequence[str] = ()
    kinds: Sequence[str] = ()
    original: "LabelledImage | None" = None

    @property
    def object_kinds(self) -> Sequence[str]:
        """Return one kind for each object, even if `kinds` is empty."""
        return self.kinds or ["outline"] * len(self.objects)

    @property
    def object_classes(self) -> Sequence[str]:
        """Return one class for each object, even if `classes` is empty."""
        return self.classes or [""] * len(self.objects)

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


def indices_in_area(image: LabelledImage) -> list[int]:
    """Return the positions of the objects whose representative point lies in the labelled area."""
    area = labelled_area(image)
    shapely.prepare(area)
    points = shapely.point_on_surface(np.array(image.objects, object))
    return np.flatnonzero(shapely.intersects(area, points)).tolist()


def objects_in_area(image: LabelledImage) -> list[shapely.Geometry]:
    """Return the objects whose representative point lies in the labelled area."""
    return [image.objects[index] for index in indices_in_area(image)]


def original_images(images: Sequence[LabelledImage]) -> list[LabelledImage]:
    """Return the images as the first source of labels has them, which corrections do not change."""
    originals = (image.original or image for image in images)
    return [image for image in originals if not labelled_area(image).is_empty]


def check_labels_span_scenes(images: Sequence[LabelledImage]) -> None:
    """Raise UserError if a scene's objects all lie in one part of it. Call it if no area is given.

    The labels cannot tell whether the rest is empty or was never labelled. Sets of photos or chips
    are not checked, since each of those is labelled as a whole.
    """
    for image in images:
        is_scene = len(images) < _MIN_UNITS or max(image.shape) > _MAX_CHIP_SIDE
        if not is_scene or len(image.objects) < 3:  # fewer span little, however they lie
            continue
        with open_raster(image.path) as raster:
            is_photo = len(images) > 1 or max(image.shape) <= _MAX_LONE_PHOTO_SIDE
            if is_photo and not raster.georeference:
                continue
        hull = shapely.GeometryCollection(image.objects).convex_hull
        spacing = math.sqrt(hull.area / len(image.objects))
        area = labelled_area(image)
        share = hull.buffer(spacing / 2).intersection(area).area / area.area
        margins = np.reshape(hull.bounds, (2, 2)) - np.reshape(area.bounds, (2, 2))
        empty_side = (margins * [[1], [-1]] / image.shape[::-1]).max()
        if share < _MIN_LABELLED_SHARE or empty_side > _MAX_EMPTY_SIDE:
            raise UserError(
                f"The labels span only {max(share, 0.01):.0%} of {image.path}, and the rest would "
                "be learned as background. Give the area in which every object is labelled, as a "
                f"file of polygons, or as '{WHOLE_AREA}' if the rest has no objects.",
                "area",
            )


def describe_labels(labels: Labels) -> Iterator[str]:
    """Yield the lines that `check` prints: the objects' classes, kinds, sizes and contacts."""
    images = labels.images
    by_image = [objects_in_area(image) for image in images]
    empty = [image.stem for image, objects in zip(images, by_image, strict=True) if not objects]
    without_objects = f", {len(empty)} without objects ({some_of(empty)})" if empty else ""
    yield f"images      {len(images)}{without_objects}"
    yield from _describe_classes(labels)
    if any(image.area is not None for image in images):
        labelled_pixels = sum(labelled_area(image).area for image in images)
        all_pixels = sum(math.prod(image.shape) for image in images)
        yield f"labelled    {labelled_pixels / all_pixels:.1%} of the pixels; the rest is ignored"
    yield f"annotations {labels.counts}"

    yield f"objects     {sum(map(len, by_image))}, at most {max(map(len, by_image))} in an image"
    by_image = [[outline for outline in objects if outline.area] for objects in by_image]
    if areas := [outline.area for objects in by_image for outline in objects]:
        minimum, first, median, third, maximum = np.percentile(areas, [0, 25, 50, 75, 100])
        yield (
            f"pixels      median {median:.0f}, quartiles {first:.0f} and {third:.0f}, "
            f"range {minimum:.0f} to {maximum:.0f}"
        )
        touching = sum(_count_near_another(objects, _TOUCHING_DISTANCE) for objects in by_image)
        close = sum(_count_near_another(objects, _CLOSE_DISTANCE) for objects in by_image)
        yield f"touching    {touching}; within {_CLOSE_DISTANCE} pixels of another: {close}"


def _describe_classes(labels: Labels) -> Iterator[str]:
    """Yield a line for each class, with the number of its objects of each kind."""
    kinds = {name: Counter[str]() for name in labels.classes or [""]}
    for image in labels.images:
        for index in indices_in_area(image):
            kinds[image.classes[index]][image.kinds[index]] += 1
    for row, (name, counts) in enumerate(kinds.items()):
        terms = [f"{count} {KIND_NOUNS[kind][count != 1]}" for kind, count in counts.most_common()]
        yield f"{'' if row else 'classes':12}{name or 'not named'}: {', '.join(terms) or 'none'}"


def _count_near_another(objects: Sequence[shapely.Geometry], distance: float) -> int:
    index = shapely.STRtree(objects)
    first, second = index.query(index.geometries, "dwithin", distance)
    return len(set(first[first != second]))


def hold_out(
    images: Sequence[LabelledImage], share: float, block: int
) -> tuple[list[LabelledImage], list[LabelledImage]]:
    """Split images into a training and a validation set, the same way on every machine.

    Whole images are held out if there are enough small ones. Otherwise blocks are, and an image
    may be in both sets, with labelled areas that do not overlap. Blocks hold at least
    `MIN_SCORED_OBJECTS` objects, or else nothing is held out. Only the first source of labels
    decides, so adding corrections does not change the choice. An image or block that has most of
    one class's objects is always used for training.

    Args:
        images: The labelled images.
        share: The fraction to hold out.
        block: The maximum side of a block, in pixels.
    """
    originals = original_images(images)
    objects = [(image.stem, name) for image in originals for name in _classes_in_area(image)]
    with_objects = _count_in_spare_units(objects)
    are_small = all(max(image.shape) <= _MAX_BLOCKS_PER_SIDE * block for image in originals)
    if len(with_objects) < _MIN_UNITS or not are_small:
        return _hold_out_blocks(images, share, block)
    empty = dict.fromkeys({image.stem for image in originals} - {stem for stem, _ in objects}, 0)
    chosen = _choose_units(with_objects, share) + _choose_units(empty, share)
    training = [image for image in images if image.stem not in chosen]
    validation = [image for image in images if image.stem in chosen]
    return training, validation


def _classes_in_area(image: LabelledImage) -> list[str]:
    """Return the class of each of `objects_in_area`."""
    return [image.classes[index] if image.classes else "" for index in indices_in_area(image)]


def _count_in_spare_units(objects: Sequence[tuple[Unit, str]]) -> Counter[Unit]:
    """Count the objects of each unit, except in those that have most of one of several classes.

    Args:
        objects: The unit and the class of each object.
    """
    totals = Counter(name for _, name in objects)
    needed = {unit for (unit, name), count in Counter(objects).items() if 2 * count > totals[name]}
    return Counter(unit for unit, _ in objects if len(totals) == 1 or unit not in needed)


def _hold_out_blocks(
    images: Sequence[LabelledImage], share: float, block: int
) -> tuple[list[LabelledImage], list[LabelledImage]]:
    chosen = _choose_blocks(original_images(images), share, block) if share else []
    training, validation = [], []
    for image in images:
        if boxes := [shapely.box(*bounds) for stem, bounds in chosen if stem == image.stem]:
            held_out = _keep_objects_whole(shapely.union_all(boxes), image)
            area = labelled_area(image)
            validation.append(image._replace(area=area.intersection(held_out)))
            image = image._replace(area=area.difference(held_out))
        training.append(image)
    return training, validation


def _choose_blocks(
    images: Sequence[LabelledImage], share: float, block: int
) -> list[tuple[str, Bounds]]:
    """Return the stem and bounds of blocks that hold enough objects for a score, if any do."""
    best: list[tuple[str, Bounds]] = []
    most = MIN_SCORED_OBJECTS - 1
    classes = [name for image in images for name in _classes_in_area(image)]
    for divisor in 1, 2, 4, 8:  # objects that lie together need smaller blocks
        blocks = [
            (image.stem, bounds)
            for image in images
            for bounds in _block_of_each_object(image, block, divisor)
        ]
        counts = _count_in_spare_units(list(zip(blocks, classes, strict=True)))
        chosen = _choose_units(counts, share)
        held_out = sum(counts[unit] for unit in chosen)
        limit = max(_MAX_SCORED_SHARE, _MAX_OVERSHOOT * share) * counts.total()
        for unit in sorted(counts.keys() - chosen, key=_stable_hash):
            if held_out < _WANTED_SCORED_OBJECTS and held_out + counts[unit] <= limit:
                chosen.append(unit)
                held_out += counts[unit]
        if most < held_out <= limit:
            best, most = chosen, held_out
        if most >= _WANTED_SCORED_OBJECTS:
            break
    return best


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


def _block_of_each_object(image: LabelledImage, max_side: int, divisor: int) -> list[Bounds]:
    """Return, for each object, the bounds of the block in which it lies."""
    objects = objects_in_area(image)
    if not objects:
        return []
    left, top, right, bottom = labelled_area(image).bounds
    extent = max(right - left, bottom - top)
    side = max(min(max_side, round(extent / _MIN_BLOCKS_PER_SIDE)) // divisor, 1)
    points = shapely.get_coordinates(shapely.point_on_surface(objects))
    corners = (points // side * side).astype(int).tolist()
    return [(x, y, x + side, y + side) for x, y in corners]


def _keep_objects_whole(blocks: shapely.Geometry, image: LabelledImage) -> shapely.Geometry:
    """Adjust the blocks' border, so that each object is entirely inside or entirely outside."""
    shapes = [shape if shape.area else shape.buffer(0.5, quad_segs=1) for shape in image.objects]
    overlapping = [outline for outline in shapes if blocks.intersects(outline)]
    inside, outside = [], []
    for outline in overlapping:
        # By the pixel's centre, so that a point on a block's edge lies in only one block.
        x, y = np.floor(outline.point_on_surface().coords[0]) + 0.5
        if shapely.contains_xy(blocks, x, y):
            inside.append(outline)
        else:
            outside.append(outline)
    return shapely.union_all([blocks.difference(shapely.union_all(outside)), *inside])
