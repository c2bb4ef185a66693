"""The settings that decide which regions of a saliency map count as objects."""

import math
from dataclasses import dataclass

from mmrsod.utils.errors import UserError

# The fields that a map stores in its Software tag, so that vectorizing it finds the same objects.
MIN_AREA_FIELDS = ("min_area", "min_pixels", "min_unsure_pixels")


@dataclass(frozen=True)
class ObjectFilter:
    """The threshold, size filters and simplification that turn a map into objects.

    Sizes are in metres where the image is georeferenced, and otherwise in pixels. The field names
    are part of stored results.

    Attributes:
        threshold: Pixels above this probability belong to objects.
        min_area: The minimum area of an object.
        min_pixels: Another minimum area, always in the image's pixels.
        min_unsure_pixels: The same, for objects below `confidence_threshold`.
        min_hole: Holes with a smaller area are filled.
        min_width: Objects that are nowhere this wide are left out.
        simplify: How far an outline may move in order to have fewer vertices.
    """

    threshold: float = 0.5
    min_area: float = 0.0
    min_pixels: float = 0.0
    min_unsure_pixels: float = 0.0
    min_hole: float = 0.0
    min_width: float = 0.0
    simplify: float = 0.0

    def __post_init__(self) -> None:
        if not 0 < self.threshold < 1:
            raise UserError(
                f"The threshold is a probability above 0 and below 1, not {self.threshold}."
            )
        descriptions = dict(
            min_area="minimum object area",
            min_hole="minimum hole area",
            min_width="minimum width",
            simplify="simplification tolerance",
        )
        for name, description in descriptions.items():
            size = getattr(self, name)
            if not 0 <= size < math.inf:
                raise UserError(f"The {description} must be 0 or more, not {size}.", name)

    @property
    def confidence_threshold(self) -> float:
        """The mean probability from which an object counts as confident: 0.9 by default.

        It rises with the threshold, as the mean of the pixels above the threshold does.
        """
        return self.threshold + 0.8 * (1 - self.threshold)

    @property
    def min_areas(self) -> dict[str, float]:
        """The minimum areas that are not zero, by field name."""
        return {name: getattr(self, name) for name in MIN_AREA_FIELDS if getattr(self, name)}
