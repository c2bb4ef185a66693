"""The one rule by which values of any depth become the 256 levels that a model sees."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mmrsod.imaging.rasters import PATCH

_PERCENTILES = (0.1, 99.9)  # narrower, such as the usual 2 and 98, would burn out small objects
_OUTLIER_SPREADS = 5  # how many times the span of the middle 90% an outlier lies beyond it
_PLATEAU_GAP = 0.25  # between a plateau and the rest, as a share of their range
_MOST_PLATEAUS, _LEAST_REST = 6, 0.05
_NOISE_LEVELS = 2.5  # the most that noise is stretched to: about what the benchmarks' water has
_CALM_PERCENTILE = 5
_LEAST_LEVELS_FOR_A_STEP = 16


class Stretch(NamedTuple):
    """The values that become 0 and 255."""

    low: float
    high: float

    def to_levels(self, values: NDArray) -> NDArray[np.uint8]:
        """`values` are finite. Doubles, so that every type which holds a value rounds it alike."""
        levels = values.astype(np.float64).clip(self.low, self.high)
        levels -= self.low
        levels *= 255 / (self.high - self.low)
        return levels.round(out=levels).astype(np.uint8)


def inliers_of(values: NDArray) -> NDArray:
    """The values that set the brightness, sorted: no plateaus, outliers or tails."""
    ordered = _without_plateaus(np.sort(values, axis=None))
    low, high = _percentiles(ordered, (5, 95))
    if low < high:  # on a flat ground, everything else is the image
        reach = _OUTLIER_SPREADS * (high - low)
        ordered = _between(ordered, low - reach, high + reach)
    low, high = _percentiles(ordered, _PERCENTILES)
    return _between(ordered, low, high) if low < high else ordered


def _without_plateaus(ordered: NDArray) -> NDArray:
    """Saturation, or an unknown fill, repeats one value that lies apart from the rest."""
    starts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]])
    counts = np.diff(starts, append=len(ordered))
    common = np.flatnonzero(counts > max(len(ordered) * _PERCENTILES[0] / 100, 1))
    is_kept = np.ones(len(starts), bool)
    is_kept[common[np.argsort(-counts[common], kind="stable")[:_MOST_PLATEAUS]]] = False
    rest = ordered[np.repeat(is_kept, counts)]
    if len(rest) < _LEAST_REST * len(ordered):  # a drawing of a few flat colours
        return ordered
    low, high = _percentiles(rest, (2, 98))
    if low == high:
        return ordered
    reach, distinct = _PLATEAU_GAP * (high - low), ordered[starts].astype(np.float64)
    is_kept |= (distinct >= low - reach) & (distinct <= high + reach)
    return ordered[np.repeat(is_kept, counts)]


def find_8_bit_levels(ordered: NDArray) -> Stretch | None:
    """The exact way back, where sorted values are 8-bit levels times some step."""
    distinct = ordered[np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]])[:257]]
    if len(distinct) > 256 or distinct[0] < 0:
        return None
    distinct = distinct.astype(np.float64)
    steps = [1 / 255] * (ordered.dtype.kind == "f") + [1, 257]
    if len(distinct) >= _LEAST_LEVELS_FOR_A_STEP:
        steps.append(distinct[-1] / np.rint(distinct[-1] / np.diff(distinct).min()))
    tolerance = 0.2 if ordered.dtype == np.float16 else 0.01
    for step in steps:
        levels = distinct / step
        is_whole = np.abs(levels - levels.round()) < tolerance
        if levels[-1] < 255.5 and is_whole.all() and np.array_equal(levels > 0.5, distinct > 0):
            return Stretch(0.0, float(255 * step))
    return None


def measure_stretch(ordered: NDArray, sample: NDArray, valid: NDArray[np.bool_]) -> Stretch:
    """Over the sorted inliers of a sample. One range for all bands keeps their balance."""
    low, high = float(ordered[0]), float(ordered[-1])
    if low == high:
        return Stretch(low, low + max(abs(low), 1))

    # Open water has little range but its noise, which at full contrast would look like objects.
    reach = np.float64(_PLATEAU_GAP * (high - low))
    is_inlier = ((sample >= low - reach) & (sample <= high + reach)).all(axis=0)
    missing_range = measure_noise(sample, valid & is_inlier) * 255 / _NOISE_LEVELS - (high - low)
    if missing_range <= 0:
        return Stretch(low, high)
    below = min(missing_range / 3, low) if low >= 0 else missing_range / 3
    return Stretch(low - below, high + missing_range - below)


def measure_noise(values: NDArray, valid: NDArray[np.bool_]) -> float:
    """The deviation within the calmest patches of a C x H x W sample, leaving out flat ones."""
    rows, columns = valid.shape[0] // PATCH, valid.shape[1] // PATCH
    area = np.s_[..., : rows * PATCH, : columns * PATCH]
    is_whole = valid[area].reshape(rows, PATCH, columns, PATCH).all(axis=(1, 3))
    patches = values[area].reshape(len(values), rows, PATCH, columns, PATCH).swapaxes(2, 3)
    residuals = patches[:, is_whole].astype(np.float64)
    with np.errstate(all="ignore"):  # a stray extreme value overflows
        for axis in 2, 3:  # a slope is no noise
            residuals -= residuals.mean(axis, keepdims=True)
        deviations = residuals.std(axis=(2, 3)).mean(axis=0) * PATCH / (PATCH - 1)
    deviations = deviations[np.isfinite(deviations) & (deviations > 0)]
    # Where most patches are flat, the rest hold the edges of objects and not noise.
    if len(deviations) <= is_whole.sum() / 2 or len(deviations) < 4:
        return 0.0
    return float(np.percentile(deviations, _CALM_PERCENTILE))


def _percentiles(ordered: NDArray, percents: tuple[float, float]) -> tuple[float, float]:
    low, high = (float(ordered[round(percent / 100 * (len(ordered) - 1))]) for percent in percents)
    return low, high


def _between(ordered: NDArray, low: float, high: float) -> NDArray:
    return ordered[(ordered >= np.float64(low)) & (ordered <= np.float64(high))]
