"""The eight ways in which an image from above can lie."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray


def eight_views(array: NDArray, axes: tuple[int, int] = (-2, -1)) -> Iterator[NDArray]:
    """The flips and quarter turns, uncopied. `axes` are those of the rows and the columns."""
    for side in array, np.flip(array, axes[1]):
        for turns in range(4):
            yield np.rot90(side, turns, axes)
