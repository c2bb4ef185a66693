"""Find the linear stretch from values of any bit depth to 8 bits, and any undeclared nodata.

Both are measured on a sample of the image. `ordered` is always a flat array of sorted values.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mmrsod.imaging.rasters import PATCH_SIZE, border_pixels

_PERCENTILES = (0.1, 99.9)  # the usual 2 and 98 would saturate small bright objects
_OUTLIER_DISTANCE = 5  # from the middle 90% of the values, in multiples of their range

# A spike is one very frequent value, caused by saturation or by an unknown fill value.
_MAX_SPIKES = 6
_SPIKE_GAP = 0.25  # between a spike and the other values, as a fraction of their range
_MIN_FRACTION_WITHOUT_SPIKES = 0.05

_MAX_NOISE = 2.5  # standard deviation in 8-bit values; about that of water in the benchmarks
_NOISE_PERCENTILE = 5
_MIN_VALUES_TO_INFER_STEP = 16

_COMMON_FILL_VALUES = (-99999, -32768, -32767, -9999, -999, 9999, 32767, 65535)
_HUGE = 2**31 - 1  # no measurement is this large, but fill values such as 1e20 are
_MAX_FILL_VALUES = 8
_MIN_FILL_GAP = 0.05  # between a fill value and the data, as a fraction of the data's range
_MIN_BORDER_FRACTION = 0.04


class Stretch(NamedTuple):
    """A linear stretch that maps `low` to 0 and `high` to 255."""

    low: float
    high: float

    def apply(self, values: NDArray) -> NDArray[np.uint8]:
        """Stretch finite values to 8 bits."""
        # Work in float64, so that a value is rounded the same way whatever its dtype.
        scaled = values.astype(np.float64).clip(self.low, self.high)
        scaled -= self.low
        scaled *= 255 / (self.high - self.low)
        return scaled.round(out=scaled).astype(np.uint8)


def sorted_inliers(values: NDArray) -> NDArray:
    """Sort the values, and drop the spikes, outliers and tails that must not set the stretch."""
    ordered = _drop_spikes(np.sort(values, axis=None))
    low, high = _percentiles(ordered, (5, 95))
    if low < high:  # on a flat background, the "outliers" are the objects
        margin = _OUTLIER_DISTANCE * (high - low)
        ordered = _between(ordered, low - margin, high + margin)
    low, high = _percentiles(ordered, _PERCENTILES)
    return _between(ordered, low, high) if low < high else ordered


def _drop_spikes(ordered: NDArray) -> NDArray:
    """Drop the very frequent values that lie far from all the others."""
    starts = _run_starts(ordered)
    counts = np.diff(starts, append=len(ordered))
    frequent = np.flatnonzero(counts > max(len(ordered) * _PERCENTILES[0] / 100, 1))
    most_frequent = frequent[np.argsort(-counts[frequent], kind="stable")[:_MAX_SPIKES]]
    keep = np.ones(len(starts), bool)
    keep[most_frequent] = False

    others = ordered[np.repeat(keep, counts)]
    if len(others) < _MIN_FRACTION_WITHOUT_SPIKES * len(ordered):  # a drawing in flat colours
        return ordered
    low, high = _percentiles(others, (2, 98))
    if low == high:
        return ordered
    margin = _SPIKE_GAP * (high - low)
    distinct = ordered[starts].astype(np.float64)
    keep |= (distinct >= low - margin) & (distinct <= high + margin)
    return ordered[np.repeat(keep, counts)]


def find_exact_stretch(ordered: NDArray) -> Stretch | None:
    """Return the stretch that restores 8-bit values that were multiplied by a constant, if any."""
    distinct = ordered[_run_starts(ordered)[:257]]
    if len(distinct) > 256 or distinct[0] < 0:
        return None
    distinct = distinct.astype(np.float64)
    steps = [1 / 255, 1, 257] if ordered.dtype.kind == "f" else [1, 257]
    if len(distinct) >= _MIN_VALUES_TO_INFER_STEP:
        smallest_gap = np.diff(distinct).min()
        steps.append(distinct[-1] / np.rint(distinct[-1] / smallest_gap))
    tolerance = 0.2 if ordered.dtype == np.float16 else 0.01
    for step in steps:
        restored = distinct / step
        are_integers = (np.abs(restored - restored.round()) < tolerance).all()
        only_zero_becomes_zero = np.array_equal(restored > 0.5, distinct > 0)
        if restored[-1] < 255.5 and are_integers and only_zero_becomes_zero:
            return Stretch(0.0, float(255 * step))
    return None


def measure_stretch(inliers: NDArray, sample: NDArray, valid: NDArray[np.bool_]) -> Stretch:
    """Return one stretch for all bands, which keeps the colour balance.

    Args:
        inliers: The result of `sorted_inliers` for the sample's valid pixels.
        sample: C x H x W values.
        valid: H x W.
    """
    low, high = float(inliers[0]), float(inliers[-1])
    if low == high:
        return Stretch(low, low + max(abs(low), 1))

    # Open water varies only by noise, which would look like objects at full contrast. Widen the
    # range until the noise is at most `_MAX_NOISE`.
    margin = np.float64(_SPIKE_GAP * (high - low))
    is_inlier = ((sample >= low - margin) & (sample <= high + margin)).all(axis=0)
    min_range = _measure_noise(sample, valid & is_inlier) * 255 / _MAX_NOISE
    extra_range = min_range - (high - low)
    if extra_range <= 0:
        return Stretch(low, high)
    extra_below = min(extra_range / 3, low) if low >= 0 else extra_range / 3
    return Stretch(low - extra_below, high + extra_range - extra_below)


def _measure_noise(sample: NDArray, valid: NDArray[np.bool_]) -> float:
    """Return the standard deviation within the smoothest patches that are not entirely flat."""
    size = PATCH_SIZE
    rows, columns = valid.shape[0] // size, valid.shape[1] // size
    area = np.s_[..., : rows * size, : columns * size]
    patch_is_valid = valid[area].reshape(rows, size, columns, size).all(axis=(1, 3))
    patches = sample[area].reshape(len(sample), rows, size, columns, size).swapaxes(2, 3)
    residuals = patches[:, patch_is_valid].astype(np.float64)
    with np.errstate(all="ignore"):  # a stray extreme value can overflow
        for axis in 2, 3:  # remove gradients, which are not noise
            residuals -= residuals.mean(axis, keepdims=True)
        deviations = residuals.std(axis=(2, 3)).mean(axis=0) * size / (size - 1)
    deviations = deviations[np.isfinite(deviations) & (deviations > 0)]
    # If most patches are flat, the others hold the edges of objects rather than noise.
    if len(deviations) <= patch_is_valid.sum() / 2 or len(deviations) < 4:
        return 0.0
    return float(np.percentile(deviations, _NOISE_PERCENTILE))


def find_fill_values(sample: NDArray, valid: NDArray[np.bool_]) -> list[float]:
    """Find undeclared nodata in a C x H x W sample: common fill values far from the data."""
    values = sample[:, valid]
    is_huge = (values >= np.float64(_HUGE)) | (values <= np.float64(-_HUGE))
    is_candidate = is_huge | np.isin(values, _COMMON_FILL_VALUES)
    candidates = np.unique(values[is_candidate]).tolist()
    if not 0 < len(candidates) <= _MAX_FILL_VALUES:
        return []
    if is_candidate.all():  # a chip that holds nothing else
        return [value for value in candidates if value < 0 or value >= _HUGE]
    inliers = sorted_inliers(values[~is_candidate])

    def is_fill(value: float) -> bool:
        if value < 0 or value >= _HUGE:
            return True
        # A dtype's maximum can also be 8-bit white times 257, or a saturated object.
        if find_exact_stretch(np.append(inliers, inliers.dtype.type(value))):
            return False
        return _touches_border((sample == value).all(axis=0))

    return [value for value in candidates if _is_far_from(value, inliers) and is_fill(value)]


def is_zero_fill(is_zero: NDArray[np.bool_], inliers: NDArray) -> bool:
    """Return whether the pixels that are 0 in all bands are a nodata border around the data."""
    # If the data has a single value, it is a drawn object and zero is its background.
    has_several_values = bool(inliers[0] < inliers[-1])
    return has_several_values and _is_far_from(0, inliers) and _touches_border(is_zero)


def _is_far_from(value: float, ordered: NDArray) -> bool:
    low, high = float(ordered[0]), float(ordered[-1])
    return max(low - value, value - high) > _MIN_FILL_GAP * (high - low)


def _touches_border(mask: NDArray[np.bool_]) -> bool:
    return bool(border_pixels(mask).mean() > _MIN_BORDER_FRACTION)


def _run_starts(ordered: NDArray) -> NDArray[np.intp]:
    """Return the index of the first occurrence of each value."""
    return np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]])


def _percentiles(ordered: NDArray, percents: tuple[float, float]) -> tuple[float, float]:
    low, high = (float(ordered[round(percent / 100 * (len(ordered) - 1))]) for percent in percents)
    return low, high


def _between(ordered: NDArray, low: float, high: float) -> NDArray:
    return ordered[(ordered >= np.float64(low)) & (ordered <= np.float64(high))]
