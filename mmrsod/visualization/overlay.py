"""Draws a map on its image."""

import numpy as np
from numpy.typing import NDArray

_TINT, _OUTLINE = np.array([255, 0, 64], np.float32), (255, 255, 0)
_STRENGTH = 0.45


def draw_overlay(
    image: NDArray[np.uint8], levels: NDArray[np.uint8], objects: NDArray[np.bool_]
) -> NDArray[np.uint8]:
    """Tint the image red by the map's 8-bit `levels`, and outline the `objects` in yellow."""
    from scipy.ndimage import binary_dilation  # slow to import, and most runs draw nothing

    overlay, tinted = image.copy(), levels > 0
    share = levels[tinted, None] * np.float32(_STRENGTH / 255)
    overlay[tinted] = (image[tinted] * (1 - share) + _TINT * share).round()
    thickness = max(max(objects.shape) // 1000, 1)
    overlay[binary_dilation(objects, iterations=thickness) & ~objects] = _OUTLINE
    return overlay
