"""Finds the value that fills an image's gaps where its file does not declare one."""

import numpy as np
from numpy.typing import NDArray

from mmrsod.imaging.brightness import find_8_bit_levels, without_outliers

_USUAL_FILLS = (-99999, -32768, -32767, -9999, -999, 9999, 32767, 65535)
_HUGE = 2**31 - 1  # no measurement reaches it: a wide type's extreme, 1e20 and the like
_LEAST_GAP = 0.05  # between a fill value and the data, as a share of the data's range
_LEAST_PIXELS = 16
_FAR_ABOVE = 8


def find_fill_values(values: NDArray, valid: NDArray[np.bool_]) -> list[float]:
    """Those of a C x H x W sample that are usual as fill and lie apart from the data."""
    data = np.sort(values[:, valid], axis=None)
    found = []
    while data.size and data[0] != data[-1]:
        lowest, highest = data[0], data[-1]
        above = data[data.searchsorted(lowest, "right") :]
        below = data[: data.searchsorted(highest)]
        if float(highest) >= _HUGE and float(below[-1]) < _HUGE:
            fill, data = highest, below
        elif lowest < 0 and _is_usual(lowest) and _lies_apart(lowest, above):
            fill, data = lowest, above
        elif highest > 0 and _is_high_fill(highest, below, (values == highest).all(axis=0)):
            fill, data = highest, below
        else:
            break
        found.append(fill.item())
    if data.size and data[0] == data[-1] and data[0] < 0 and _is_usual(data[0]):
        found.append(data[0].item())  # a chip that holds nothing else
    return found


def is_zero_fill(values: NDArray, valid: NDArray[np.bool_]) -> bool:
    """Whether pixels that are 0 in all bands lie apart from data that is otherwise positive."""
    is_zero = (values == 0).all(axis=0) & valid
    if is_zero.sum() < _LEAST_PIXELS or not _touches_an_edge(is_zero):
        return False
    data = np.sort(values[:, valid & ~is_zero], axis=None)
    # Over a single value, zero is the ground on which a drawn object lies.
    return bool(data.size and 0 < data[0] < data[-1] and _lies_apart(0, data))


def _is_usual(value: float) -> bool:
    return float(value) in _USUAL_FILLS or abs(float(value)) >= _HUGE


def _lies_apart(value: float, data: NDArray) -> bool:
    inliers = without_outliers(data)
    low, high, value = float(inliers[0]), float(inliers[-1]), float(value)
    return max(low - value, value - high) > _LEAST_GAP * (high - low)


def _is_high_fill(value: float, data: NDArray, where: NDArray[np.bool_]) -> bool:
    """A type's top value is also what a glint saturates to, and the white of 8 bits times 257."""
    if not (_is_usual(value) and where.sum() >= _LEAST_PIXELS and _lies_apart(value, data)):
        return False
    if find_8_bit_levels(np.append(data, value)):
        return False
    return _touches_an_edge(where) or float(value) > _FAR_ABOVE * float(data[-1])


def _touches_an_edge(where: NDArray[np.bool_]) -> bool:
    return bool(where[[0, -1]].any() or where[:, [0, -1]].any())
