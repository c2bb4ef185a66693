"""The formulas of the saliency metrics.

S-measure (Fan et al. 2017), F-measure and E-measure (Fan et al. 2018) are computed from histograms,
for N images at once, because NumPy's overhead would dominate for a single image. They share these
arrays:

- `counts`, N x 2 x 256: the number of pixels with each 8-bit value of the map, on the mask's
  background and on its foreground.
- `values`, N x 256: each 8-bit value after min-max scaling, from 0 to 1.
- `cuts`, N x K: for each of K thresholds, the lowest 8-bit value that is predicted as foreground.

The weighted F-measure and the boundary IoU depend on where the pixels are, so they take one image.
"""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mmrsod.scoring.protocols import Protocol

BETA_SQUARED = 0.3
EPS = float(np.spacing(1))
_BAND_WIDTH = 0.02  # of the boundary IoU, as a fraction of the image's diagonal


class Quadrants(NamedTuple):
    """The histograms of one image, split in four at the mask's centroid as S-measure requires.

    If the centroid lies on the last row or column, some quadrants have no pixels.
    """

    shape: tuple[int, ...]  # of the whole image
    slices: list[tuple[slice, slice]]  # each quadrant's rows and columns
    counts: NDArray[np.int64]  # 4 x 2 x 256


def count_quadrants(
    saliency: NDArray, mask: NDArray, valid: NDArray | None, protocol: Protocol
) -> Quadrants:
    """Split an image at the mask's centroid, and count each quadrant's 8-bit values.

    This is the only pass over the pixels. The map and the mask must be 0 where `valid` is False.
    """
    height, width = mask.shape
    # Most of a map is usually 0. It is then quickest to list and count only the other pixels.
    is_sparse = np.count_nonzero(saliency) < saliency.size / 4
    listed = np.flatnonzero((saliency > 0) | mask if is_sparse else mask)
    on_mask = mask.take(listed)
    y = listed // width
    x = listed - y * width
    split_y, split_x = height, width
    if area := np.count_nonzero(on_mask):
        split_y = protocol.split(int(y.sum(where=on_mask)) / area)
        split_x = protocol.split(int(x.sum(where=on_mask)) / area)
    histograms = (x >= split_x) * np.uint16(2) + on_mask  # two for each quadrant
    histograms[y.searchsorted(split_y) :] += 4
    bins = histograms << 8 | saliency.take(listed)
    counts = np.bincount(bins, minlength=8 * 256).reshape(4, 2, 256)

    row_slices = [slice(0, split_y), slice(split_y, height)]
    column_slices = [slice(0, split_x), slice(split_x, width)]
    slices = list(product(row_slices, column_slices))
    for quadrant, part in zip(counts, slices, strict=True):
        values = saliency[part]
        if values.size and not is_sparse:
            # Pillow is faster than bincount, which first widens every byte to 64 bits.
            quadrant[0] = Image.fromarray(np.ascontiguousarray(values)).histogram() - quadrant[1]
        size = values.size if valid is None else np.count_nonzero(valid[part])
        quadrant[0, 0] += size - quadrant.sum()  # add the unlisted zeros, and take out the nodata
    return Quadrants(mask.shape, slices, counts)


def _weighted_sum(histograms: NDArray, values: NDArray) -> NDArray[np.float64]:
    """Sum over the 256 bins. Unlike a matrix product, this rounds alike for any batch size."""
    return (histograms * values).sum(axis=-1)


def mean_absolute_error(counts: NDArray, values: NDArray) -> NDArray:
    """Return each image's mean absolute error between the scaled map and the mask."""
    errors = np.stack([values, 1 - values], axis=1)  # on the background, and on the foreground
    return _weighted_sum(counts, errors).sum(axis=1) / counts.sum(axis=(1, 2))


def s_measure(images: Sequence[Quadrants], values: NDArray, protocol: Protocol) -> NDArray:
    """Return each image's S-measure: the mean of its object score and its region score."""
    counts = np.array([image.counts for image in images])
    background, foreground = counts.sum(axis=1).swapaxes(0, 1)
    background_area, object_area = background.sum(axis=1), foreground.sum(axis=1)
    area = background_area + object_area
    objects = _object_score(foreground, values) + _object_score(background, 1 - values)
    quadrant_areas = counts.sum(axis=(2, 3))
    regions = (quadrant_areas * _quadrant_ssim(images, counts, values, protocol)).sum(axis=1)
    mean = _weighted_sum(background + foreground, values) / area
    score = np.maximum((objects + regions) / (2 * area), 0)
    return np.select([object_area == 0, background_area == 0], [1 - mean, mean], score)


def _object_score(histograms: NDArray, values: NDArray) -> NDArray:
    """Return how high and uniform the values are, times the number of pixels."""
    area = histograms.sum(axis=1)
    mean = _weighted_sum(histograms, values) / np.maximum(area, 1)
    variance = _weighted_sum(histograms, (values - mean[:, None]) ** 2) / np.maximum(area - 1, 1)
    return area * 2 * mean / (mean**2 + 1 + np.sqrt(variance) + EPS)


def _quadrant_ssim(
    images: Sequence[Quadrants], counts: NDArray, values: NDArray, protocol: Protocol
) -> NDArray:
    """Return the N x 4 structural similarities of map and mask, from N x 4 x 2 x 256 `counts`."""
    foreground, histograms = counts[:, :, 1], counts.sum(axis=2)
    area, object_area = histograms.sum(axis=2), foreground.sum(axis=2)
    map_mean = _weighted_sum(histograms, values[:, None]) / np.maximum(area, 1)
    mask_mean = object_area / np.maximum(area, 1)
    degrees = np.maximum(area - 1, 1)
    centred = values[:, None] - map_mean[:, :, None]
    covariance = _weighted_sum(foreground, centred) / degrees
    variances = (_weighted_sum(histograms, centred**2) + object_area * (1 - mask_mean)) / degrees
    denominator = (map_mean**2 + mask_mean**2) * variances + EPS
    ssim = 4 * map_mean * mask_mean * covariance / denominator

    mask_is_constant = (object_area == 0) | (object_area == area)
    ssim[mask_is_constant] = 0
    both_are_constant = mask_is_constant & (histograms.max(axis=2) == area) & (area > 0)
    for image, quadrant in np.argwhere(both_are_constant).tolist():
        value = values[image, histograms[image, quadrant].argmax()]
        shape, slices, _ = images[image]
        ssim[image, quadrant] = protocol.constant_ssim(value, shape, slices[quadrant])
    return ssim


def count_positives(counts: NDArray) -> NDArray[np.int64]:
    """Return the N x 2 x 257 false and true positives at every cut from 0 to 256."""
    positives = np.zeros((len(counts), 2, 257), np.int64)
    positives[:, :, :256] = counts[:, :, ::-1].cumsum(axis=2)[:, :, ::-1]
    return positives


def _positives_at(positives: NDArray, cuts: NDArray) -> NDArray[np.int64]:
    """Return the false and the true positives at the given cuts, each N x K."""
    return np.take_along_axis(positives, cuts[:, None], axis=2).swapaxes(0, 1)


def f_measure(positives: NDArray, cuts: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Return precision, recall and F-measure at each cut. They are 0 for an empty map or mask."""
    fp, tp = _positives_at(positives, cuts)
    predicted_area, object_area = np.maximum(fp + tp, 1), positives[:, 1, :1]
    f = (1 + BETA_SQUARED) * tp / (BETA_SQUARED * object_area + predicted_area)
    return tp / predicted_area, tp / np.maximum(object_area, 1), f


def e_measure(positives: NDArray, cuts: NDArray) -> NDArray:
    """Return the E-measure at each cut."""
    fp, tp = _positives_at(positives, cuts)
    background_area, object_area = positives[:, 0, :1], positives[:, 1, :1]
    area, predicted_area = background_area + object_area, fp + tp
    # Map and mask are both binary, so there are only four kinds of pixel: TP, FP, FN and TN.
    pixels = np.array([tp, fp, object_area - tp, background_area - fp])
    map_bias = np.reshape([1, 1, 0, 0], (4, 1, 1)) - predicted_area / area
    mask_bias = np.reshape([1, 0, 1, 0], (4, 1, 1)) - object_area / area
    alignment = 2 * map_bias * mask_bias / (map_bias**2 + mask_bias**2 + EPS)
    enhanced = (pixels * (alignment + 1) ** 2).sum(axis=0) / 4
    total = np.select(
        [object_area == 0, background_area == 0], [area - predicted_area, predicted_area], enhanced
    )
    return total / np.maximum(area - 1, 1)


def weighted_f_measure(
    scaled: NDArray[np.float64], mask: NDArray[np.bool_], valid: NDArray[np.bool_] | None
) -> float:
    """Return the weighted F-measure of Margolin et al. 2014.

    The map and the mask must be 0 where `valid` is False. Such pixels count as outside the image.
    """
    from scipy import ndimage  # slow to import

    if not mask.any():
        return 0.0
    distance, nearest = ndimage.distance_transform_edt(~mask, return_indices=True)
    error = np.abs(scaled - mask)
    # A missed pixel costs less if its neighbours on the object are right.
    nearest_error = error[tuple(nearest)] if valid is None else error[tuple(nearest)] * valid
    smoothed = ndimage.gaussian_filter(nearest_error, sigma=5, radius=3, mode="constant")
    fn = np.minimum(error, smoothed)[mask].sum()
    # A false positive costs up to double, the further it lies from the object.
    fp = (error[~mask] * (2 - 0.5 ** (distance[~mask] / 5))).sum()
    tp = mask.sum() - fn
    precision, recall = tp / (tp + fp + EPS), tp / mask.sum()
    return float(2 * precision * recall / (precision + recall + EPS))


def boundary_iou(predicted: NDArray[np.bool_], mask: NDArray[np.bool_]) -> float:
    """Return the boundary IoU of Cheng et al. 2021: the IoU of the bands along two masks' edges.

    Both must be False at nodata, which then counts as outside the image. Two empty masks give 0.
    """
    width = max(round(_BAND_WIDTH * math.hypot(*mask.shape)), 1)
    predicted_band, true_band = _boundary_band(predicted, width), _boundary_band(mask, width)
    intersection = int(np.count_nonzero(predicted_band & true_band))
    union = int(np.count_nonzero(predicted_band | true_band))
    return intersection / max(union, 1)


def _boundary_band(mask: NDArray[np.bool_], width: int) -> NDArray[np.bool_]:
    """Return the foreground within `width` pixels of the background or of the image's edge."""
    from scipy import ndimage  # slow to import

    return mask & ~ndimage.minimum_filter(mask, size=2 * width + 1, mode="constant", cval=0)
