"""The settings that decide which regions of a saliency map count as objects."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mmrsod.utils.errors import UserError, count_of

if TYPE_CHECKING:
    from mmrsod.geo.objects import Objects

# The fields that a map stores in its Software tag, so that vectorizing it finds the same objects.
MIN_AREA_FIELDS = ("min_area", "min_pixels", "min_unsure_pixels")
# The filters that remove objects, in the order in which they apply.
_DESCRIPTIONS = dict(
    min_pixels="The model's minimum area of {size} px",
    min_area="The minimum area of {size} {area_unit}",
    min_width="The minimum width of {size} {unit}",
    min_unsure_pixels="The model's minimum area of {size} px for a probability under {confident:g}",
)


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

    @property
    def changes_objects(self) -> bool:
        """Whether the objects may differ from the regions of the thresholded map."""
        return bool(self.min_areas or self.min_width or self.min_hole)


def describe_filters(results: Iterable[tuple[ObjectFilter, "Objects"]]) -> list[str]:
    """Return a sentence for each filter that applied to any image, with how many it removed.

    For example: `The minimum area of 50 m2 removed 310 objects.` A size that differs between
    the images is given as a range.
    """
    sizes: dict[tuple[str, str], list[float]] = defaultdict(list)
    removed: Counter[tuple[str, str]] = Counter()
    for object_filter, objects in results:
        words = dict(unit="m", area_unit="m2") if objects.crs else dict(unit="px", area_unit="px")
        confident = object_filter.confidence_threshold
        for name, description in _DESCRIPTIONS.items():
            if size := getattr(object_filter, name):
                key = name, description.format(size="{}", confident=confident, **words)
                sizes[key].append(size)
                removed[key] += objects.removed.get(name, 0)

    sentences = []
    for key in sorted(sizes, key=lambda key: list(_DESCRIPTIONS).index(key[0])):
        ends = dict.fromkeys(f"{end(sizes[key]):.10g}" for end in (min, max))
        subject = key[1].format(" to ".join(ends))
        sentences.append(f"{subject} removed {count_of(removed[key], 'object')}.")
    return sentences
