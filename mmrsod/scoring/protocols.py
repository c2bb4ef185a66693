"""The two scoring protocols, `matlab` and `pysod`, and every rule in which they differ.

A map has only 256 possible values, so each rule works on a lookup table instead of on pixels.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mmrsod.utils.errors import UserError

_BYTE_VALUES = np.arange(256)
_THRESHOLDS = _BYTE_VALUES / 255


class Protocol(ABC):
    """The choices that the metrics' papers leave open, as one implementation makes them."""

    @abstractmethod
    def resize(self, saliency: NDArray[np.uint8], shape: tuple[int, ...]) -> NDArray[np.uint8]:
        """Resize a map to its mask's shape."""

    @abstractmethod
    def scale(self, low: int, high: int) -> NDArray[np.float64]:
        """Return each 8-bit value scaled to 0-1, for a map that ranges from `low` to `high`."""

    @abstractmethod
    def curve_cuts(self, values: NDArray) -> tuple[NDArray, NDArray]:
        """Return the lowest 8-bit value that is foreground at each threshold, for F and for E."""

    @abstractmethod
    def adaptive_e_cut(self, values: NDArray, mean: float) -> int:
        """Return the lowest 8-bit value that is foreground for the adaptive E-measure."""

    @abstractmethod
    def split(self, centroid: float) -> int:
        """Return how many rows or columns lie before S-measure's split, for a 0-based centroid."""

    @abstractmethod
    def constant_ssim(
        self, value: float, shape: tuple[int, ...], quadrant: tuple[slice, slice]
    ) -> float:
        """Return the structural similarity of a quadrant where map and mask are both constant."""


class Matlab(Protocol):
    """The MATLAB toolbox behind most published tables."""

    def resize(self, saliency: NDArray[np.uint8], shape: tuple[int, ...]) -> NDArray[np.uint8]:
        # Pillow's bicubic has imresize's kernel and antialiasing; OpenCV's has neither.
        size = shape[1], shape[0]
        return np.asarray(Image.fromarray(saliency).resize(size, Image.Resampling.BICUBIC))

    def scale(self, low: int, high: int) -> NDArray[np.float64]:
        return _THRESHOLDS if low == high else ((_BYTE_VALUES - low) / (high - low)).clip(0, 1)

    def curve_cuts(self, values: NDArray) -> tuple[NDArray, NDArray]:
        return values.searchsorted(_THRESHOLDS, "left"), values.searchsorted(_THRESHOLDS, "right")

    def adaptive_e_cut(self, values: NDArray, mean: float) -> int:
        return int(values.searchsorted(2 * mean, "right"))

    def split(self, centroid: float) -> int:
        return int(centroid + 1.5)

    def constant_ssim(
        self, value: float, shape: tuple[int, ...], quadrant: tuple[slice, slice]
    ) -> float:
        return 1.0


class PySOD(Protocol):
    """PySODMetrics, including its rounding errors where they change a score."""

    def resize(self, saliency: NDArray[np.uint8], shape: tuple[int, ...]) -> NDArray[np.uint8]:
        raise UserError(
            f"The map is {saliency.shape[1]} x {saliency.shape[0]} but its mask is {shape[1]} x "
            f"{shape[0]}, which the pysod protocol refuses. The matlab protocol resizes maps "
            "to their masks, and a size resizes both.",
            "protocol",
            "size",
        )

    def scale(self, low: int, high: int) -> NDArray[np.float64]:
        if low == high:
            return _THRESHOLDS
        return ((_THRESHOLDS - low / 255) / (high / 255 - low / 255)).clip(0, 1)

    def curve_cuts(self, values: NDArray) -> tuple[NDArray, NDArray]:
        cuts = (values * 255).astype(np.uint8).searchsorted(_BYTE_VALUES, "left")
        return cuts, cuts

    def adaptive_e_cut(self, values: NDArray, mean: float) -> int:
        return int(values.searchsorted(min(2 * mean, 1), "left"))

    def split(self, centroid: float) -> int:
        return round(centroid) + 1

    def constant_ssim(
        self, value: float, shape: tuple[int, ...], quadrant: tuple[slice, slice]
    ) -> float:
        # PySODMetrics tests a variance against exactly 0, so it gives 0 whenever numpy's mean of
        # a constant grey is off by one bit. Only the same sum in the same order matches it.
        return float(value in (0, 1) or np.full(shape, value)[quadrant].mean() == value)


PROTOCOLS: dict[str, Protocol] = {"matlab": Matlab(), "pysod": PySOD()}


class Setting(NamedTuple):
    """A protocol and an optional size."""

    protocol: str = "matlab"
    size: int | None = None

    def __str__(self) -> str:
        """Describe the setting, as every table and plot does."""
        at_size = f" at {self.size} x {self.size}" if self.size else ""
        return f"{self.protocol} protocol{at_size}"
