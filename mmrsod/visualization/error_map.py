"""Draws where a saliency map is wrong."""

import numpy as np
from numpy.typing import NDArray

_NODATA_GREY = 96


def draw_error_map(
    saliency: NDArray[np.uint8], mask: NDArray[np.bool_], valid: NDArray[np.bool_] | None = None
) -> NDArray[np.uint8]:
    """Return H x W x 3 RGB: hits white, false positives red, misses blue, nodata grey.

    No threshold is applied, so a hesitant map shows as dark red or pale blue.
    """
    errors = np.stack([saliency, saliency * mask, mask * np.uint8(255)], axis=-1)
    if valid is not None:
        errors[~valid] = _NODATA_GREY
    return errors
