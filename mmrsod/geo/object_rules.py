"""What counts as an object, and how it is outlined."""

from typing import NamedTuple


class ObjectRules(NamedTuple):
    """Sizes are in metres where the image has a size on the ground, and otherwise in pixels."""

    threshold: float = 0.5
    min_area: float = 0.0
    min_pixels: float = 0.0  # a least area that is always in the image's pixels
    min_hole: float = 0.0
    min_width: float = 0.0
    simplify: float = 0.0
