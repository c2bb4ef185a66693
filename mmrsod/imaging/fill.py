"""Finds the value that fills an image's gaps where its file does not declare one."""

import numpy as np
from numpy.typing import NDArray

from mmrsod.imaging.brightness import find_8_bit_levels, inliers_of

_USUAL_FILLS = (-99999, -32768, -32767, -9999, -999, 9999, 32767, 65535)
_HUGE = 2**31 - 1  # no measurement reaches it: a wide type's extreme, 1e20 and the like
_LEAST_GAP = 0.05  # between a fill value and the data, as a share of the data's range
_LEAST_BORDER_SHARE = 0.04
_MOST_FILLS = 8


def find_fill_values(values: NDArray, valid: NDArray[np.bool_]) -> list[float]:
    """Those of a C x H x W sample that are usual as fill and lie apart from the data."""
    samples = values[:, valid]
    is_huge = (samples >= np.float64(_HUGE)) | (samples <= np.float64(-_HUGE))
    is_usual = is_huge | np.isin(samples, _USUAL_FILLS)
    candidates = np.unique(samples[is_usual]).tolist()
    if not 0 < len(candidates) <= _MOST_FILLS:
        return []
    if is_usual.all():  # a chip that holds nothing else
        return [fill for fill in candidates if fill < 0 or fill >= _HUGE]
    data = inliers_of(samples[~is_usual])

    def is_fill(value: float) -> bool:
        if value < 0 or value >= _HUGE:
            return True
        # A type's top value is also what a ship saturates to, and the white of 8 bits times 257.
        is_level = find_8_bit_levels(np.append(data, data.dtype.type(value)))
        return not is_level and _runs_along_the_border((values == value).all(axis=0))

    return [value for value in candidates if _lies_apart(value, data) and is_fill(value)]


def is_zero_fill(is_zero: NDArray[np.bool_], data: NDArray) -> bool:
    """Whether the pixels that are 0 in all bands are a collar around the sorted `data`."""
    # Around a single value, zero is the ground on which a drawn object lies.
    return bool(data[0] < data[-1]) and _lies_apart(0, data) and _runs_along_the_border(is_zero)


def _lies_apart(value: float, data: NDArray) -> bool:
    low, high = float(data[0]), float(data[-1])
    return max(low - value, value - high) > _LEAST_GAP * (high - low)


def _runs_along_the_border(where: NDArray[np.bool_]) -> bool:
    border = np.concatenate([where[[0, -1]].ravel(), where[:, [0, -1]].ravel()])
    return bool(border.mean() > _LEAST_BORDER_SHARE)
