"""Scores one map, and sums up many."""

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
EXTRAS = ("wF", "IoU", "bIoU")
CURVES = ("precision", "recall", "F", "E")
MAX_SIZE = 8192


@dataclass(frozen=True, eq=False)
class ImageScore:
    """One image's metrics, and its `CURVES` at thresholds 0 to 255: 8 KiB whatever its size."""

    metrics: dict[str, float]
    curves: dict[str, NDArray[np.float64]]


class Tally(NamedTuple):
    """All that one image's metrics need from its pixels."""

    quadrants: measures.Quadrants
    values: NDArray[np.float64]  # each level's, scaled
    cuts: NDArray[np.intp]  # 2 x 256: the lowest level that is foreground, for F and for E
    adaptive_cuts: tuple[int, int]
    extras: dict[str, float]


class NothingToScoreError(UserError):
    """No pixel holds data."""


def align(
    saliency: NDArray[np.uint8],
    mask: NDArray[np.bool_],
    valid: NDArray[np.bool_] | None,
    protocol: str,
    size: int | None,
) -> tuple[NDArray[np.uint8], NDArray[np.bool_], NDArray[np.bool_] | None]:
    """Return map, mask and validity at the size at which they are scored."""
    if size is not None:
        # Bilinear without antialiasing, unlike Pillow's: only this reproduces RDNet's Table I.
        import cv2

        if saliency.shape != mask.shape:  # as it would be saved at its image's size
            saliency = np.asarray(cv2.resize(saliency, mask.shape[::-1]), np.uint8)
        shades = cv2.resize(mask * np.uint8(255), (size, size))
        if valid is not None:  # what nodata has bled into does not count either
            valid = cv2.resize(valid * np.uint8(255), (size, size)) == 255
        return np.asarray(cv2.resize(saliency, (size, size)), np.uint8), shades > 128, valid
    if saliency.shape != mask.shape:
        return PROTOCOLS[protocol].fit(saliency, mask.shape), mask, valid
    return saliency, mask, valid


def _crop_to_data(
    saliency: NDArray[np.uint8], mask: NDArray[np.bool_], valid: NDArray[np.bool_]
) -> tuple[NDArray[np.uint8], NDArray[np.bool_], NDArray[np.bool_]]:
    rows, columns = np.flatnonzero(valid.any(axis=1)), np.flatnonzero(valid.any(axis=0))
    if not rows.size:
        raise NothingToScoreError("No pixel holds data, so there is nothing to score.")
    box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    return (saliency * valid)[box], (mask & valid)[box], valid[box]


def score_map(
    saliency: NDArray[np.uint8],
    mask: NDArray[np.bool_],
    protocol: str = "matlab",
    size: int | None = None,
    extras: Collection[str] = (),
    valid: NDArray[np.bool_] | None = None,
) -> ImageScore:
    """Score an 8-bit H x W map against a boolean mask.

    `size` first resizes both to size x size. `extras` adds any of `EXTRAS`. Where `valid`, of the
    mask's shape, is False, a pixel counts in nothing.
    """
    return score_tallies([tally_map(saliency, mask, protocol, size, extras, valid)], protocol)[0]


def tally_map(
    saliency: NDArray[np.uint8],
    mask: NDArray[np.bool_],
    protocol: str,
    size: int | None,
    extras: Collection[str],
    valid: NDArray[np.bool_] | None,
) -> Tally:
    """The part of `score_map` that needs the pixels."""
    check_settings(protocol, size, extras)
    _check_arrays(saliency, mask)
    if valid is not None and (valid.shape != mask.shape or valid.dtype != bool):
        raise UserError(f"valid is {valid.dtype} of shape {valid.shape}. Pass the mask's, as bool.")
    rules = PROTOCOLS[protocol]
    valid = None if valid is None or valid.all() else valid
    saliency, mask, valid = align(saliency, mask, valid, protocol, size)
    if valid is not None:
        saliency, mask, valid = _crop_to_data(saliency, mask, valid)
    quadrants = measures.count_quadrants(saliency, mask, valid, rules)
    counts = quadrants.counts.sum(axis=0)
    histogram = counts[0] + counts[1]
    (present,) = histogram.nonzero()
    values, cuts = _scale(protocol, int(present[0]), int(present[-1]))

    mean = histogram @ values / int(histogram.sum())
    if mean > 0 and np.abs(values[present] - 2 * mean).min() < 1e-12:
        # A level lies on the adaptive threshold, so the sum's last bit decides: sum as others do.
        mean = values[saliency if valid is None else saliency[valid]].mean()
    adaptive_cuts = int(values.searchsorted(min(2 * mean, 1))), rules.adaptive_e_cut(values, mean)

    metrics = {}
    if "wF" in extras:
        from mmrsod.scoring.weighted_f import weighted_f  # SciPy is slow to import

        metrics["wF"] = weighted_f(values[saliency], mask, valid)
    if "IoU" in extras:
        false, true = counts[:, values > 0.5].sum(axis=1)
        metrics["IoU"] = float(true / max(false + counts[1].sum(), 1))
    if "bIoU" in extras:
        from mmrsod.scoring.boundary_iou import boundary_iou  # SciPy is slow to import

        metrics["bIoU"] = boundary_iou((values > 0.5)[saliency], mask)
    return Tally(quadrants, values, cuts, adaptive_cuts, metrics)


@lru_cache(maxsize=256)
def _scale(protocol: str, low: int, high: int) -> tuple[NDArray, NDArray]:
    """A tally's `values` and `cuts`, which most maps share."""
    values = PROTOCOLS[protocol].scale(low, high)
    return values, np.array(PROTOCOLS[protocol].curve_cuts(values))


def score_tallies(tallies: Sequence[Tally], protocol: str) -> list[ImageScore]:
    """The rest of `score_map`, for any number of images at once."""
    quadrants = [tally.quadrants for tally in tallies]
    counts = np.array([image.counts for image in quadrants]).sum(axis=1)
    values = np.array([tally.values for tally in tallies])
    # The adaptive threshold rides along as a 257th.
    cuts = np.dstack([[one.cuts for one in tallies], [one.adaptive_cuts for one in tallies]])
    positives = measures.count_from_level(counts)
    precision, recall, f = measures.f_measure(positives, cuts[:, 0])
    e = measures.e_measure(positives, cuts[:, 1])
    errors = measures.weighted_sum(counts, np.stack([values, 1 - values], axis=1)).sum(axis=1)
    columns = {
        "S": measures.s_measure(quadrants, values, PROTOCOLS[protocol]),
        "MAE": errors / counts.sum(axis=(1, 2)),
        "F_adp": f[:, -1],
        "E_adp": e[:, -1],
    }
    curves = dict(zip(CURVES, (precision, recall, f, e), strict=True))
    return [
        ImageScore(
            {name: float(column[number]) for name, column in columns.items()} | tally.extras,
            {name: curve[number, :-1] for name, curve in curves.items()},
        )
        for number, tally in enumerate(tallies)
    ]


def check_settings(protocol: str, size: int | None, extras: Collection[str] = ()) -> None:
    if protocol not in PROTOCOLS:
        raise UserError(f"There is no protocol {protocol!r}. Use {' or '.join(PROTOCOLS)}.")
    if size is not None and not 2 <= size <= MAX_SIZE:
        raise UserError(f"Maps cannot be scored at size {size}. Give 2 to {MAX_SIZE}, or none.")
    if not set(extras) <= set(EXTRAS):
        raise UserError(f"Unknown extra metrics {extras!r}. List any of {', '.join(EXTRAS)}.")


def _check_arrays(saliency: NDArray, mask: NDArray) -> None:
    for name, array, dtype in ("map", saliency, "uint8"), ("mask", mask, "bool"):
        if array.dtype.type is not np.dtype(dtype).type or array.ndim != 2 or not array.size:
            raise UserError(
                f"The {name} is {array.dtype} of shape {array.shape}. Pass H x W {dtype}."
            )


def mean_curve(scores: Sequence[ImageScore], name: str) -> NDArray[np.float64]:
    return np.mean([score.curves[name] for score in scores], axis=0)


def per_image(scores: Sequence[ImageScore]) -> dict[str, NDArray[np.float64]]:
    """One column per metric, whose mean is that metric.

    So F_max and E_max are taken at the threshold that is best for all the images together.
    """
    if not scores:
        raise UserError("There are no scores to sum up. Score at least one image.")
    columns = {
        name: np.array([score.metrics[name] for score in scores]) for name in scores[0].metrics
    }
    for name in "F", "E":
        curves = np.array([score.curves[name] for score in scores])
        columns[f"{name}_max"] = curves[:, curves.mean(axis=0).argmax()].copy()
        columns[f"{name}_mean"] = curves.mean(axis=1)
    return {name: columns[name] for name in METRICS + EXTRAS if name in columns}


def summarise(scores: Iterable[ImageScore]) -> dict[str, float]:
    """The metrics of a set of images: `METRICS`, then any extras."""
    return {name: float(column.mean()) for name, column in per_image(list(scores)).items()}
