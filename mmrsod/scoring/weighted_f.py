"""The weighted F-measure of Margolin et al. 2014, which needs pixels, not histograms."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from mmrsod.scoring.measures import EPS


def weighted_f(
    scaled: NDArray[np.float64], mask: NDArray[np.bool_], valid: NDArray[np.bool_] | None
) -> float:
    """Map and mask are 0 wherever they are not `valid`, which then is as beyond the edge."""
    if not mask.any():
        return 0.0
    distance, nearest = ndimage.distance_transform_edt(~mask, return_indices=True)
    error = np.abs(scaled - mask)
    # A miss is forgiven as far as its neighbours on the object are right.
    spread = error[tuple(nearest)] if valid is None else error[tuple(nearest)] * valid
    around = ndimage.gaussian_filter(spread, sigma=5, radius=3, mode="constant")
    missed = np.minimum(error, around)[mask].sum()
    # A false positive costs up to double, the further it lies from the object.
    false = (error[~mask] * (2 - 0.5 ** (distance[~mask] / 5))).sum()
    true = mask.sum() - missed
    precision, recall = true / (true + false + EPS), true / mask.sum()
    return float(2 * precision * recall / (precision + recall + EPS))
