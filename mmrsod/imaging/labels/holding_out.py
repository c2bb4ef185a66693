"""Sets labelled ground aside for validation: whole images, or else separate blocks of them."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeVar

import shapely

from mmrsod.imaging.labels.geometry import frame_of
from mmrsod.imaging.labels.labelled import LabelledImage

Unit = TypeVar("Unit")

_LEAST_UNITS = 4  # with objects; of fewer, none can be spared
_MOST_HELD_OUT = 12  # more would take long to score, and teach more than they tell
_MOST_OVER_SHARE = 1.25
_BLOCKS_A_SIDE, _MOST_BLOCKS_A_SIDE = 4, 16


def hold_out(
    images: Sequence[LabelledImage], share: float, block: int
) -> tuple[list[LabelledImage], list[LabelledImage]]:
    """Return the training and the validation part, which are the same on every machine."""
    counts = {image.stem: len(objects_in_area(image)) for image in images}
    with_objects = {stem: count for stem, count in counts.items() if count}
    is_small = all(max(image.shape) <= _MOST_BLOCKS_A_SIDE * block for image in images)
    if len(with_objects) >= _LEAST_UNITS and is_small:  # a whole scene would take long to score
        empty = {stem: 0 for stem in counts if stem not in with_objects}
        chosen = _choose(with_objects, share) + _choose(empty, share)
        training = [image for image in images if image.stem not in chosen]
        return training, [image for image in images if image.stem in chosen]

    blocks = Counter((image.stem, box) for image in images for box in _blocks_of(image, block))
    chosen_blocks = _choose(blocks, share)
    training, validation = [], []
    for image in images:
        if own := [shapely.box(*box) for stem, box in chosen_blocks if stem == image.stem]:
            held, area = _around_whole_objects(shapely.union_all(own), image), area_of(image)
            validation.append(image._replace(area=area.intersection(held)))
            image = image._replace(area=area.difference(held))
        training.append(image)
    return training, validation


def _around_whole_objects(blocks: shapely.Geometry, image: LabelledImage) -> shapely.Geometry:
    """An object on a block's edge goes wholly to one side."""
    crossing = [one for one in image.objects if blocks.intersects(one)]
    inside = [one for one in crossing if blocks.intersects(one.point_on_surface())]
    outside = [one for one in crossing if not blocks.intersects(one.point_on_surface())]
    return shapely.union_all([blocks.difference(shapely.union_all(outside)), *inside])


def area_of(image: LabelledImage) -> shapely.Geometry:
    return frame_of(image.shape) if image.area is None else image.area


def objects_in_area(image: LabelledImage) -> list[shapely.Geometry]:
    shapely.prepare(area := area_of(image))
    return [one for one in image.objects if area.intersects(one.point_on_surface())]


def _choose(objects: Mapping[Unit, int], share: float) -> list[Unit]:
    """By a hash, but passing over any unit that would take far more than its share of objects."""
    if len(objects) < _LEAST_UNITS or not share:
        return []
    count = min(max(round(share * len(objects)), 1), _MOST_HELD_OUT)
    room, chosen = _MOST_OVER_SHARE * share * sum(objects.values()), list[Unit]()
    for unit in sorted(objects, key=lambda unit: hashlib.sha256(ascii(unit).encode()).digest()):
        if len(chosen) < count and objects[unit] <= room:
            chosen.append(unit)
            room -= objects[unit]
    return chosen or [min(objects, key=objects.__getitem__)]


def _blocks_of(image: LabelledImage, side: int) -> list[tuple[int, int, int, int]]:
    """For each object, the bounds of the block in which it lies."""
    objects = objects_in_area(image)
    if not objects:
        return []
    left, top, right, bottom = area_of(image).bounds
    side = max(min(side, round(max(right - left, bottom - top) / _BLOCKS_A_SIDE)), 1)
    points = shapely.get_coordinates(shapely.point_on_surface(objects))
    corners = (points // side * side).astype(int).tolist()
    return [(x, y, x + side, y + side) for x, y in corners]
