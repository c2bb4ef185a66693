"""S-, F- and E-measure from histograms.

`counts` is 2 x 256: the pixels at each level of the map, on the mask's background and on its
foreground. `values` holds each level's scaled value. S is Fan et al. 2017, E is Fan et al. 2018.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mmrsod.scoring.protocols import Protocol

BETA_SQUARED = 0.3
EPS = float(np.spacing(1))


class Quadrant(NamedTuple):
    where: tuple[slice, slice]
    counts: NDArray[np.int64]


def count_quadrants(
    saliency: NDArray, mask: NDArray, valid: NDArray | None, protocol: Protocol
) -> list[Quadrant]:
    """Cut at the mask's centroid and count the levels: the only pass over the pixels.

    Map and mask are 0 wherever they are not `valid`.
    """
    height, width = mask.shape
    foreground = np.flatnonzero(mask)
    inside = np.zeros((4, 256), np.int64)
    cut_y, cut_x = height, width
    if foreground.size:
        y = foreground // width
        x = foreground - y * width
        cut_y = protocol.split(int(y.sum()) / foreground.size)
        cut_x = protocol.split(int(x.sum()) / foreground.size)
        bins = saliency.take(foreground) + (x >= cut_x) * np.uint16(256)
        bins[y.searchsorted(cut_y) :] += 512
        inside = np.bincount(bins, minlength=4 * 256).reshape(4, 256)
    # Pillow counts bytes as they are; bincount first widens each to 64 bits.
    levels = Image.fromarray(np.ascontiguousarray(saliency))
    quadrants = []
    spans = product([(0, cut_y), (cut_y, height)], [(0, cut_x), (cut_x, width)])
    for on_object, ((top, bottom), (left, right)) in zip(inside, spans, strict=True):
        where = slice(top, bottom), slice(left, right)
        gaps = 0 if valid is None else np.count_nonzero(~valid[where])
        # A centroid on the last row or column leaves some of no weight.
        if (bottom - top) * (right - left) > gaps:
            counts = np.empty((2, 256), np.int64)
            counts[0], counts[1] = levels.crop((left, top, right, bottom)).histogram(), on_object
            counts[0] -= on_object
            counts[0, 0] -= gaps
            quadrants.append(Quadrant(where, counts))
    return quadrants


def s_measure(
    quadrants: list[Quadrant], values: NDArray, protocol: Protocol, shape: tuple[int, ...]
) -> float:
    background, foreground = np.sum([quadrant.counts for quadrant in quadrants], axis=0)
    area = int(background.sum() + foreground.sum())
    if not foreground.any():
        return float(1 - background @ values / area)
    if not background.any():
        return float(foreground @ values / area)
    objects = _object_score(foreground, values) + _object_score(background, 1 - values)
    regions = sum(
        quadrant.counts.sum() * _similarity(quadrant, values, protocol, shape)
        for quadrant in quadrants
    )
    return max(0.0, float(objects + regions) / (2 * area))


def _object_score(histogram: NDArray, values: NDArray) -> float:
    """How high and even the values are, times the number of pixels."""
    area = histogram.sum()
    mean = histogram @ values / area
    deviation = np.sqrt(histogram @ (values - mean) ** 2 / max(area - 1, 1))
    return area * 2 * mean / (mean**2 + 1 + deviation + EPS)


def _similarity(
    quadrant: Quadrant, values: NDArray, protocol: Protocol, shape: tuple[int, ...]
) -> float:
    background, foreground = quadrant.counts
    histogram = background + foreground
    area, object_area = int(histogram.sum()), int(foreground.sum())
    if object_area in (0, area):
        level = histogram.argmax()
        flat = histogram[level] == area
        return protocol.flat_similarity(values[level], shape, quadrant.where) if flat else 0.0
    map_mean, mask_mean = histogram @ values / area, object_area / area
    centred = values - map_mean
    covariance = foreground @ centred / (area - 1)
    variances = (histogram @ centred**2 + object_area * (1 - mask_mean)) / (area - 1)
    return 4 * map_mean * mask_mean * covariance / ((map_mean**2 + mask_mean**2) * variances + EPS)


def count_from_level(counts: NDArray) -> NDArray[np.int64]:
    """2 x 257: the false and the true positives when each level and those above are foreground."""
    positives = np.zeros((2, 257), np.int64)
    positives[:, :256] = counts[:, ::-1].cumsum(axis=1)[:, ::-1]
    return positives


def f_measure(positives: NDArray, cuts: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Precision, recall and F at each cut; 0 where nothing is found or nothing is there."""
    false, true = positives[:, cuts]
    called, object_area = np.maximum(false + true, 1), positives[1, 0]
    f = (1 + BETA_SQUARED) * true / (BETA_SQUARED * object_area + called)
    return true / called, true / max(object_area, 1), f


def e_measure(positives: NDArray, cuts: NDArray) -> NDArray:
    """E at each cut. Map and mask are both binary, so pixels are of only four kinds."""
    false, true = positives[:, cuts]
    background_area, object_area = positives[:, 0]
    area, called = background_area + object_area, false + true
    if object_area == 0:
        total = area - called
    elif background_area == 0:
        total = called
    else:
        pixels = np.array([true, false, object_area - true, background_area - false])
        in_map = np.array([[1], [1], [0], [0]]) - called / area
        in_mask = np.array([[1], [0], [1], [0]]) - object_area / area
        alignment = 2 * in_map * in_mask / (in_map**2 + in_mask**2 + EPS)
        total = (pixels * (alignment + 1) ** 2).sum(axis=0) / 4
    return total / max(area - 1, 1)
