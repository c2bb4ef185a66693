"""Fills a tile's gaps, whose edges the model would otherwise take for an object's."""

import cv2
import numpy as np
from numpy.typing import NDArray


def fill_gaps(pixels: NDArray[np.uint8], valid: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Mirror the picture into its gaps; where that lands in a gap too, take the nearest pixel."""
    gaps = (~valid).astype(np.uint8)
    _, labels = cv2.distanceTransformWithLabels(
        gaps, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    height, width = valid.shape
    targets = np.flatnonzero(gaps)
    # The labels count the valid pixels in raster order, from 1.
    nearest = np.flatnonzero(valid)[labels.ravel()[targets].astype(np.intp) - 1]
    rows = (2 * (nearest // width) - targets // width).clip(0, height - 1)
    columns = (2 * (nearest % width) - targets % width).clip(0, width - 1)
    sources = np.where(valid[rows, columns], rows * width + columns, nearest)
    filled = pixels.reshape(-1, 3).copy()
    filled[targets] = filled[sources]
    return filled.reshape(pixels.shape)
