"""S-, F- and E-measure from histograms, for N images at once: one alone is all overhead.

`counts` is N x 2 x 256: the pixels at each level of the map, on the mask's background and on its
foreground. `values`, N x 256, holds each level's scaled value. S is Fan et al. 2017, and E is
Fan et al. 2018.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mmrsod.scoring.protocols import Protocol

BETA_SQUARED = 0.3
EPS = float(np.spacing(1))


class Quadrants(NamedTuple):
    """Of one image. A centroid on the last row or column leaves some without pixels."""

    shape: tuple[int, ...]
    places: list[tuple[slice, slice]]
    counts: NDArray[np.int64]  # 4 x 2 x 256


def count_quadrants(
    saliency: NDArray, mask: NDArray, valid: NDArray | None, protocol: Protocol
) -> Quadrants:
    """Cut at the mask's centroid and count the levels: the only pass over the pixels.

    Map and mask are 0 wherever they are not `valid`.
    """
    height, width = mask.shape
    counts = np.zeros((4, 2, 256), np.int64)
    cut_y, cut_x = height, width
    foreground = np.flatnonzero(mask)
    if foreground.size:
        y = foreground // width
        x = foreground - y * width
        cut_y = protocol.split(int(y.sum()) / foreground.size)
        cut_x = protocol.split(int(x.sum()) / foreground.size)
        bins = saliency.take(foreground).astype(np.intp)  # 256 for each quadrant
        bins[x >= cut_x] += 256
        bins[y.searchsorted(cut_y) :] += 2 * 256
        counts[:, 1] = np.bincount(bins, minlength=4 * 256).reshape(4, 256)
    # Pillow counts bytes as they are; bincount first widens each to 64 bits.
    levels = Image.fromarray(np.ascontiguousarray(saliency))
    rows, columns = [slice(0, cut_y), slice(cut_y, height)], [slice(0, cut_x), slice(cut_x, width)]
    places = list(product(rows, columns))
    for own, (down, across) in zip(counts, places, strict=True):
        if down.start < down.stop and across.start < across.stop:
            own[0] = levels.crop((across.start, down.start, across.stop, down.stop)).histogram()
            own[0] -= own[1]
            if valid is not None:
                own[0, 0] -= np.count_nonzero(~valid[down, across])
    return Quadrants(mask.shape, places, counts)


def weighted_sum(histograms: NDArray, values: NDArray) -> NDArray[np.float64]:
    """Over the levels. Unlike a matrix product, it rounds the same in a batch of any size."""
    return (histograms * values).sum(axis=-1)


def s_measure(images: Sequence[Quadrants], values: NDArray, protocol: Protocol) -> NDArray:
    counts = np.array([image.counts for image in images])
    background, foreground = counts.sum(axis=1).swapaxes(0, 1)
    background_area, object_area = background.sum(axis=1), foreground.sum(axis=1)
    area = background_area + object_area
    objects = _object_score(foreground, values) + _object_score(background, 1 - values)
    weights = counts.sum(axis=(2, 3))
    regions = (weights * _similarities(images, counts, values, protocol)).sum(axis=1)
    mean = weighted_sum(background + foreground, values) / area
    mixed = np.maximum((objects + regions) / (2 * area), 0)
    return np.select([object_area == 0, background_area == 0], [1 - mean, mean], mixed)


def _object_score(histograms: NDArray, values: NDArray) -> NDArray:
    """How high and even the values are, times the number of pixels."""
    area = histograms.sum(axis=1)
    mean = weighted_sum(histograms, values) / np.maximum(area, 1)
    variance = weighted_sum(histograms, (values - mean[:, None]) ** 2) / np.maximum(area - 1, 1)
    return area * 2 * mean / (mean**2 + 1 + np.sqrt(variance) + EPS)


def _similarities(
    images: Sequence[Quadrants], counts: NDArray, values: NDArray, protocol: Protocol
) -> NDArray:
    """N x 4, from the N x 4 x 2 x 256 `counts`."""
    foreground, histograms = counts[:, :, 1], counts.sum(axis=2)
    area, object_area = histograms.sum(axis=2), foreground.sum(axis=2)
    map_mean = weighted_sum(histograms, values[:, None]) / np.maximum(area, 1)
    mask_mean, degrees = object_area / np.maximum(area, 1), np.maximum(area - 1, 1)
    centred = values[:, None] - map_mean[:, :, None]
    covariance = weighted_sum(foreground, centred) / degrees
    variances = (weighted_sum(histograms, centred**2) + object_area * (1 - mask_mean)) / degrees
    spread = (map_mean**2 + mask_mean**2) * variances + EPS
    similarities = 4 * map_mean * mask_mean * covariance / spread

    has_flat_mask = (object_area == 0) | (object_area == area)
    similarities[has_flat_mask] = 0
    is_flat = has_flat_mask & (histograms.max(axis=2) == area) & (area > 0)
    for image, quadrant in np.argwhere(is_flat).tolist():
        value = values[image, histograms[image, quadrant].argmax()]
        shape, places, _ = images[image]
        similarities[image, quadrant] = protocol.flat_similarity(value, shape, places[quadrant])
    return similarities


def count_from_level(counts: NDArray) -> NDArray[np.int64]:
    """N x 2 x 257: the false and true positives when each level and those above are foreground."""
    positives = np.zeros((len(counts), 2, 257), np.int64)
    positives[:, :, :256] = counts[:, :, ::-1].cumsum(axis=2)[:, :, ::-1]
    return positives


def positives_at(positives: NDArray, cuts: NDArray) -> NDArray[np.int64]:
    """The false and the true ones, each N x K as `cuts` is."""
    return np.take_along_axis(positives, cuts[:, None], axis=2).swapaxes(0, 1)


def f_measure(positives: NDArray, cuts: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Precision, recall and F at each cut; 0 where nothing is found or nothing is there."""
    false, true = positives_at(positives, cuts)
    called, object_area = np.maximum(false + true, 1), positives[:, 1, :1]
    f = (1 + BETA_SQUARED) * true / (BETA_SQUARED * object_area + called)
    return true / called, true / np.maximum(object_area, 1), f


def e_measure(positives: NDArray, cuts: NDArray) -> NDArray:
    """E at each cut. Map and mask are both binary, so pixels are of only four kinds."""
    false, true = positives_at(positives, cuts)
    background_area, object_area = positives[:, 0, :1], positives[:, 1, :1]
    area, called = background_area + object_area, false + true
    pixels = np.array([true, false, object_area - true, background_area - false])
    in_map = np.reshape([1, 1, 0, 0], (4, 1, 1)) - called / area
    in_mask = np.reshape([1, 0, 1, 0], (4, 1, 1)) - object_area / area
    alignment = 2 * in_map * in_mask / (in_map**2 + in_mask**2 + EPS)
    mixed = (pixels * (alignment + 1) ** 2).sum(axis=0) / 4
    total = np.select([object_area == 0, background_area == 0], [area - called, called], mixed)
    return total / np.maximum(area - 1, 1)
