"""The boundary IoU of Cheng et al. 2021: the IoU of two masks' bands along their contours."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

_BAND_SHARE = 0.02  # of the image's diagonal


def boundary_iou(found: NDArray[np.bool_], mask: NDArray[np.bool_]) -> float:
    """Both are False at nodata, which then is as beyond the edge. Two empty masks give 0."""
    width = max(round(_BAND_SHARE * math.hypot(*mask.shape)), 1)
    found_band, true_band = _band(found, width), _band(mask, width)
    shared, either = found_band & true_band, found_band | true_band
    return int(np.count_nonzero(shared)) / max(int(np.count_nonzero(either)), 1)


def _band(mask: NDArray[np.bool_], width: int) -> NDArray[np.bool_]:
    """The foreground within `width` rows and columns of the background or the image's edge."""
    return mask & ~ndimage.minimum_filter(mask, size=2 * width + 1, mode="constant", cval=0)
