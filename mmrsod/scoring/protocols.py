"""Everything in which the two scoring protocols differ.

A map has only 256 levels, so each rule works on a table of levels, not on pixels.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mmrsod.utils.errors import UserError

LEVELS = np.arange(256)
THRESHOLDS = LEVELS / 255


class Protocol(ABC):
    @abstractmethod
    def fit(self, saliency: NDArray[np.uint8], shape: tuple[int, ...]) -> NDArray[np.uint8]:
        """Bring a map of another size to its mask's."""

    @abstractmethod
    def scale(self, low: int, high: int) -> NDArray[np.float64]:
        """Each level's value in 0-1, for a map whose levels run from `low` to `high`."""

    @abstractmethod
    def curve_cuts(self, values: NDArray) -> tuple[NDArray, NDArray]:
        """The lowest level that is foreground at each threshold, for F and for E."""

    @abstractmethod
    def adaptive_e_cut(self, values: NDArray, mean: float) -> int:
        """The lowest level that is foreground for adaptive E."""

    @abstractmethod
    def split(self, centroid: float) -> int:
        """How many rows or columns lie before S-measure's cut, given a 0-based centroid."""

    @abstractmethod
    def flat_similarity(
        self, value: float, shape: tuple[int, ...], quadrant: tuple[slice, slice]
    ) -> float:
        """The similarity of a quadrant in which both map and mask are constant."""


class Matlab(Protocol):
    """The MATLAB toolbox behind most published tables."""

    def fit(self, saliency: NDArray[np.uint8], shape: tuple[int, ...]) -> NDArray[np.uint8]:
        # Pillow's bicubic has imresize's kernel and antialiasing; OpenCV's has neither.
        size = shape[1], shape[0]
        return np.asarray(Image.fromarray(saliency).resize(size, Image.Resampling.BICUBIC))

    def scale(self, low: int, high: int) -> NDArray[np.float64]:
        return THRESHOLDS if low == high else ((LEVELS - low) / (high - low)).clip(0, 1)

    def curve_cuts(self, values: NDArray) -> tuple[NDArray, NDArray]:
        return values.searchsorted(THRESHOLDS, "left"), values.searchsorted(THRESHOLDS, "right")

    def adaptive_e_cut(self, values: NDArray, mean: float) -> int:
        return int(values.searchsorted(2 * mean, "right"))

    def split(self, centroid: float) -> int:
        return int(centroid + 1.5)

    def flat_similarity(
        self, value: float, shape: tuple[int, ...], quadrant: tuple[slice, slice]
    ) -> float:
        return 1.0


class PySOD(Protocol):
    """PySODMetrics, down to its rounding where that decides a comparison."""

    def fit(self, saliency: NDArray[np.uint8], shape: tuple[int, ...]) -> NDArray[np.uint8]:
        raise UserError(
            f"The map is {saliency.shape[1]} x {saliency.shape[0]} but its mask is {shape[1]} x "
            f"{shape[0]}, which the pysod protocol refuses. The matlab protocol resizes maps "
            "to their masks, and a size resizes both.",
            "protocol",
            "size",
        )

    def scale(self, low: int, high: int) -> NDArray[np.float64]:
        if low == high:
            return THRESHOLDS
        return ((THRESHOLDS - low / 255) / (high / 255 - low / 255)).clip(0, 1)

    def curve_cuts(self, values: NDArray) -> tuple[NDArray, NDArray]:
        cuts = (values * 255).astype(np.uint8).searchsorted(LEVELS, "left")
        return cuts, cuts

    def adaptive_e_cut(self, values: NDArray, mean: float) -> int:
        return int(values.searchsorted(min(2 * mean, 1), "left"))

    def split(self, centroid: float) -> int:
        return round(centroid) + 1

    def flat_similarity(
        self, value: float, shape: tuple[int, ...], quadrant: tuple[slice, slice]
    ) -> float:
        # PySODMetrics tests a variance against exactly 0, so it gives 0 whenever numpy's mean of
        # a constant grey is off by one bit. Only the same sum in the same order can tell.
        return float(value in (0, 1) or np.full(shape, value)[quadrant].mean() == value)


PROTOCOLS: dict[str, Protocol] = {"matlab": Matlab(), "pysod": PySOD()}


class Setting(NamedTuple):
    """Scores compare only within one of these."""

    protocol: str = "matlab"
    size: int | None = None

    def __str__(self) -> str:
        """The words by which every output says how it was scored."""
        at = f" at {self.size} x {self.size}" if self.size else ""
        return f"{self.protocol} protocol{at}"
