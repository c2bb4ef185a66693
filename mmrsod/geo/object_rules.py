"""What counts as an object, and how it is outlined."""

from typing import NamedTuple

LEAST_SIZES = "min_area", "min_pixels", "min_unsure_pixels"


class ObjectRules(NamedTuple):
    """Sizes are in metres where the image has a size on the ground, and otherwise in pixels."""

    threshold: float = 0.5
    min_area: float = 0.0
    min_pixels: float = 0.0  # a least area that is always in the image's pixels
    min_unsure_pixels: float = 0.0  # the same, for an object that is not sure
    min_hole: float = 0.0
    min_width: float = 0.0
    simplify: float = 0.0

    @property
    def sure(self) -> float:
        """The mean probability from which an object is sure: 0.9 at a threshold of 0.5.

        It follows the threshold, as the mean of the pixels above that does.
        """
        return self.threshold + 0.8 * (1 - self.threshold)
