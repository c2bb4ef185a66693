"""Describes labels: how many objects there are, how large, and how many touch."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from mmrsod.imaging.labels.holding_out import objects_in_area
from mmrsod.imaging.labels.labelled import Labels
from mmrsod.utils.errors import some_of

_TOUCHING_WITHIN = 0.5  # pixels; any closer, and no background is sure to lie between
_CLOSE_WITHIN = 3  # people leave such a gap between things that touch


def describe_labels(labels: Labels) -> Iterator[str]:
    images = labels.images
    empty = [image.stem for image in images if not image.objects]
    without = f", {len(empty)} without objects ({some_of(empty)})" if empty else ""
    yield f"images      {len(images)}{without}"
    yield f"classes     {', '.join(labels.classes) or 'not named'}"
    if any(image.area is not None for image in images):
        sizes = [math.prod(image.shape) for image in images]
        pairs = zip(images, sizes, strict=True)
        labelled = sum(size if image.area is None else image.area.area for image, size in pairs)
        yield f"labelled    {labelled / sum(sizes):.1%} of the pixels; the rest is ignored"
    yield f"annotations {labels.counts}"
    by_image = [objects_in_area(image) for image in images]
    objects, most = [one for own in by_image for one in own], max(map(len, by_image))
    yield f"objects     {len(objects)}, at most {most} in an image"
    if objects:
        low, first, median, third, top = np.percentile(shapely.area(objects), [0, 25, 50, 75, 100])
        yield (
            f"pixels      median {median:.0f}, quartiles {first:.0f} and {third:.0f}, "
            f"range {low:.0f} to {top:.0f}"
        )
        touching, close = (
            sum(_count_near_another(own, distance) for own in by_image)
            for distance in (_TOUCHING_WITHIN, _CLOSE_WITHIN)
        )
        yield f"touching    {touching}; within {_CLOSE_WITHIN} pixels of another: {close}"


def _count_near_another(objects: Sequence[shapely.Geometry], distance: float) -> int:
    index = shapely.STRtree(objects)
    one, other = index.query(index.geometries, "dwithin", distance)
    return len(set(one[one != other]))
