"""Draws where a saliency map is wrong."""

import numpy as np
from numpy.typing import NDArray


def draw_error_map(saliency: NDArray[np.uint8], mask: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Return H x W x 3 RGB: hits white, false positives red, misses blue, the rest black.

    No threshold is applied, so a hesitant map shows as dark red or pale blue.
    """
    return np.stack([saliency, saliency * mask, mask * np.uint8(255)], axis=-1)
