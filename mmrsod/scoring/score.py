"""Scores one saliency map against its mask, and averages the scores of many images."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mmrsod.scoring import measures
from mmrsod.scoring.protocols import PROTOCOLS
from mmrsod.utils.errors import UserError

METRICS = ("S", "MAE", "F_max", "F_mean", "F_adp", "E_max", "E_mean", "E_adp")
EXTRAS = ("wF", "IoU", "bIoU")  # computed only on request
CURVES = ("precision", "recall", "F", "E")
MAX_SIZE = 8192


@dataclass(frozen=True, eq=False)
class ImageScore:
    """One image's scores, which take 8 KiB whatever its size.

    Attributes:
        metrics: The metrics that do not depend on other images, by name.
        curves: Each of `CURVES` at the thresholds 0 to 255.
    """

    metrics: dict[str, float]
    curves: dict[str, NDArray[np.float64]]


class PixelCounts(NamedTuple):
    """Everything that the metrics need from one image's pixels. See `measures` for the terms."""

    quadrants: measures.Quadrants
    values: NDArray[np.float64]
    cuts: NDArray[np.intp]  # 2 x 256, for F and for E
    adaptive_cuts: tuple[int, int]  # for F and for E
    extras: dict[str, float]


class NothingToScoreError(UserError):
    """Raised for an image that is all nodata."""


def score_map(
    saliency: NDArray[np.uint8],
    mask: NDArray[np.bool_],
    protocol: str = "matlab",
    size: int | None = None,
    extras: Collection[str] = (),
    valid: NDArray[np.bool_] | None = None,
) -> ImageScore:
    """Score a saliency map against its mask.

    Args:
        saliency: The H x W `uint8` map.
        mask: The H x W `bool` ground truth.
        protocol: `matlab`, as in most published tables, or `pysod`, as in PySODMetrics.
        size: Resize the map and the mask to `size` x `size` first.
        extras: Further metrics to compute, from `wF`, `IoU` and `bIoU`.
        valid: A `bool` array of the mask's shape that is False at nodata, which is not scored.

    Returns:
        The image's scores. Pass those of all images to `summarise`.
    """
    counts = count_pixels(saliency, mask, protocol, size, extras, valid)
    return score_counts([counts], protocol)[0]


def summarise(scores: Iterable[ImageScore]) -> dict[str, float]:
    """Compute the metrics of a set of images.

    Args:
        scores: The result of `score_map` for each image.

    Returns:
        The eight `METRICS` by name, followed by any extras.
    """
    per_image = per_image_metrics(list(scores))
    return {name: float(values.mean()) for name, values in per_image.items()}


def per_image_metrics(scores: Sequence[ImageScore]) -> dict[str, NDArray[np.float64]]:
    """Return each metric's value for every image, such that their mean is the set's metric.

    F_max and E_max are therefore taken at the threshold that is best for all the images together.
    """
    if not scores:
        raise UserError("There are no scores to summarise. Score at least one image.")
    metrics = {
        name: np.array([score.metrics[name] for score in scores]) for name in scores[0].metrics
    }
    for name in "F", "E":
        curves = np.array([score.curves[name] for score in scores])
        best_threshold = curves.mean(axis=0).argmax()
        metrics[f"{name}_max"] = curves[:, best_threshold].copy()
        metrics[f"{name}_mean"] = curves.mean(axis=1)
    return {name: metrics[name] for name in METRICS + EXTRAS if name in metrics}


def mean_curve(scores: Sequence[ImageScore], name: str) -> NDArray[np.float64]:
    """Average one of `CURVES` over the images."""
    return np.mean([score.curves[name] for score in scores], axis=0)


def count_pixels(
    saliency: NDArray[np.uint8],
    mask: NDArray[np.bool_],
    protocol: str,
    size: int | None,
    extras: Collection[str],
    valid: NDArray[np.bool_] | None,
) -> PixelCounts:
    """Reduce an image to histograms. This is the first half of `score_map`."""
    check_settings(protocol, size, extras)
    _check_arrays(saliency, mask, valid)
    rules = PROTOCOLS[protocol]
    valid = None if valid is None or valid.all() else valid
    saliency, mask, valid = resize_for_scoring(saliency, mask, valid, protocol, size)
    if valid is not None:
        saliency, mask, valid = _crop_to_valid(saliency, mask, valid)
    quadrants = measures.count_quadrants(saliency, mask, valid, rules)
    counts = quadrants.counts.sum(axis=0)
    histogram = counts[0] + counts[1]
    (present,) = histogram.nonzero()
    values, cuts = _values_and_cuts(protocol, int(present[0]), int(present[-1]))

    mean = histogram @ values / int(histogram.sum())
    if mean > 0 and np.abs(values[present] - 2 * mean).min() < 1e-12:
        # A value lies exactly on the adaptive threshold, so the last bit of the mean decides.
        # Sum pixel by pixel, as other implementations do.
        mean = values[saliency if valid is None else saliency[valid]].mean()
    adaptive_f_cut = int(values.searchsorted(min(2 * mean, 1)))
    adaptive_cuts = adaptive_f_cut, rules.adaptive_e_cut(values, mean)

    extra_metrics = {}
    if "wF" in extras:
        extra_metrics["wF"] = measures.weighted_f_measure(values[saliency], mask, valid)
    if "IoU" in extras:
        fp, tp = counts[:, values > 0.5].sum(axis=1)
        extra_metrics["IoU"] = float(tp / max(fp + counts[1].sum(), 1))
    if "bIoU" in extras:
        extra_metrics["bIoU"] = measures.boundary_iou((values > 0.5)[saliency], mask)
    return PixelCounts(quadrants, values, cuts, adaptive_cuts, extra_metrics)


def score_counts(images: Sequence[PixelCounts], protocol: str) -> list[ImageScore]:
    """Score a batch of images from their histograms. This is the second half of `score_map`."""
    quadrants = [image.quadrants for image in images]
    counts = np.array([image.quadrants.counts for image in images]).sum(axis=1)
    values = np.array([image.values for image in images])
    # The adaptive threshold is appended to the curves' 256 thresholds.
    cuts = np.dstack([[image.cuts for image in images], [image.adaptive_cuts for image in images]])
    positives = measures.count_positives(counts)
    precision, recall, f = measures.f_measure(positives, cuts[:, 0])
    e = measures.e_measure(positives, cuts[:, 1])
    metrics = {
        "S": measures.s_measure(quadrants, values, PROTOCOLS[protocol]),
        "MAE": measures.mean_absolute_error(counts, values),
        "F_adp": f[:, -1],
        "E_adp": e[:, -1],
    }
    curves = dict(zip(CURVES, (precision, recall, f, e), strict=True))
    return [
        ImageScore(
            {name: float(metric[index]) for name, metric in metrics.items()} | image.extras,
            {name: curve[index, :-1] for name, curve in curves.items()},
        )
        for index, image in enumerate(images)
    ]


def resize_for_scoring(
    saliency: NDArray[np.uint8],
    mask: NDArray[np.bool_],
    valid: NDArray[np.bool_] | None,
    protocol: str,
    size: int | None,
) -> tuple[NDArray[np.uint8], NDArray[np.bool_], NDArray[np.bool_] | None]:
    """Return the map, the mask and `valid` at the size at which they are scored."""
    if size is not None:
        # Bilinear without antialiasing, unlike Pillow's: only this reproduces RDNet's Table I.
        import cv2

        if saliency.shape != mask.shape:  # as if the map had been saved at its image's size
            saliency = np.asarray(cv2.resize(saliency, mask.shape[::-1]), np.uint8)
        soft_mask = cv2.resize(mask * np.uint8(255), (size, size))
        if valid is not None:  # a pixel that is blended with nodata is not scored either
            valid = cv2.resize(valid * np.uint8(255), (size, size)) == 255
        return np.asarray(cv2.resize(saliency, (size, size)), np.uint8), soft_mask > 128, valid
    if saliency.shape != mask.shape:
        return PROTOCOLS[protocol].resize(saliency, mask.shape), mask, valid
    return saliency, mask, valid


def _crop_to_valid(
    saliency: NDArray[np.uint8], mask: NDArray[np.bool_], valid: NDArray[np.bool_]
) -> tuple[NDArray[np.uint8], NDArray[np.bool_], NDArray[np.bool_]]:
    """Crop to the bounding box of the valid pixels, and set the nodata inside it to 0."""
    rows, columns = np.flatnonzero(valid.any(axis=1)), np.flatnonzero(valid.any(axis=0))
    if not rows.size:
        raise NothingToScoreError("No pixel holds data, so there is nothing to score.")
    box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    return (saliency * valid)[box], (mask & valid)[box], valid[box]


@lru_cache(maxsize=256)
def _values_and_cuts(protocol: str, low: int, high: int) -> tuple[NDArray, NDArray]:
    """Return the lookup tables for a map's range. Most maps share theirs: 0 to 255."""
    values = PROTOCOLS[protocol].scale(low, high)
    return values, np.array(PROTOCOLS[protocol].curve_cuts(values))


def check_settings(protocol: str, size: int | None, extras: Collection[str] = ()) -> None:
    """Raise `UserError` for an unknown protocol or extra metric, or a size out of range."""
    if protocol not in PROTOCOLS:
        raise UserError(f"There is no protocol {protocol!r}. Use {' or '.join(PROTOCOLS)}.")
    if size is not None and not 2 <= size <= MAX_SIZE:
        raise UserError(f"Maps cannot be scored at size {size}. Give 2 to {MAX_SIZE}, or none.")
    if not set(extras) <= set(EXTRAS):
        raise UserError(f"Unknown extra metrics {extras!r}. List any of {', '.join(EXTRAS)}.")


def _check_arrays(saliency: NDArray, mask: NDArray, valid: NDArray | None) -> None:
    for name, array, dtype in ("map", saliency, "uint8"), ("mask", mask, "bool"):
        if array.dtype.type is not np.dtype(dtype).type or array.ndim != 2 or not array.size:
            raise UserError(
                f"The {name} is {array.dtype} of shape {array.shape}. Pass H x W {dtype}."
            )
    if valid is not None and (valid.shape != mask.shape or valid.dtype != bool):
        raise UserError(
            f"valid is {valid.dtype} of shape {valid.shape}. Pass a bool array of the mask's shape."
        )
