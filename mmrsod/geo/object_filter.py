"""The settings that decide which regions of a saliency map count as objects."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote

from mmrsod.utils.errors import UserError, check_choice, count_of

if TYPE_CHECKING:
    from mmrsod.geo.objects import Objects

SHAPES = ("outline", "box", "oriented_box", "point")
# The fields that a map stores in its Software tag, so that vectorizing it finds the same objects.
MIN_AREA_FIELDS = ("min_area", "min_pixels", "min_unsure_pixels")
# These are stored only where they are set, so that earlier results are still up to date.
_MODEL_FIELDS = ("shape", "core", "min_distance", "classes")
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
        min_pixels: Another minimum area, always in the image's pixels, for the traced core.
        min_unsure_pixels: The same, for objects below `confidence_threshold`.
        min_hole: Holes with a smaller area are filled.
        min_width: Objects that are nowhere this wide are left out.
        simplify: How far an outline may move in order to have fewer vertices.
        shape: What each object is: one of `SHAPES`. Points have no size, so no size filter applies.
        core: The map shows each object scaled by this factor about its centroid.
        min_distance: A point is the map's maximum within this many of the image's pixels.
        classes: The names of the class indexes from 1, if the model tells classes apart.
    """

    threshold: float = 0.5
    min_area: float = 0.0
    min_pixels: float = 0.0
    min_unsure_pixels: float = 0.0
    min_hole: float = 0.0
    min_width: float = 0.0
    simplify: float = 0.0
    shape: str = "outline"
    core: float = 1.0
    min_distance: float = 0.0
    classes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "classes", tuple(self.classes))  # JSON gives a list
        check_choice("shape", self.shape, SHAPES)
        if not 0 < self.core <= 1:
            raise UserError(f"The core is a fraction above 0 and up to 1, not {self.core}.")
        if not 0 < self.threshold < 1:
            raise UserError(
                f"The threshold is a probability above 0 and below 1, not {self.threshold}."
            )
        descriptions = dict(
            min_area="minimum object area",
            min_hole="minimum hole area",
            min_width="minimum width",
            simplify="simplification tolerance",
            min_distance="minimum distance",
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
    def changes_shapes(self) -> bool:
        """Whether the objects are points, boxes or grown cores, rather than traced outlines."""
        return self.shape != "outline" or self.core < 1

    @property
    def draws_objects(self) -> bool:
        """Whether masks and overlays show the objects, because the map alone would mislead."""
        return self.changes_shapes or bool(self.classes)

    @property
    def changes_objects(self) -> bool:
        """Whether the objects may differ from the regions of the thresholded map."""
        return bool(self.min_areas or self.min_width or self.min_hole or self.draws_objects)

    def for_masks(self) -> "ObjectFilter":
        """Return the filter for a mask, which shows whole objects and has no raster of classes."""
        return replace(self, **{name: getattr(ObjectFilter, name) for name in _MODEL_FIELDS})

    def to_dict(self) -> dict[str, Any]:
        """Return the fields as a record stores them. `ObjectFilter(**values)` restores them."""
        return {
            name: list(value) if name == "classes" else value
            for name, value in asdict(self).items()
            if name not in _MODEL_FIELDS or value != getattr(ObjectFilter, name)
        }

    def to_tag(self) -> dict[str, Any]:
        """Return what a map's Software tag stores besides the threshold, in ASCII."""
        values = {name: value for name, value in self.to_dict().items() if name in _MODEL_FIELDS}
        if self.classes:
            values["classes"] = ",".join(quote(name, safe="") for name in self.classes)
        return self.min_areas | values

    @classmethod
    def from_tag(cls, tag: Mapping[str, Any]) -> "ObjectFilter":
        """Return the filter that a map was predicted with, or the default if its tag is invalid."""
        numbers = ("threshold", *MIN_AREA_FIELDS, "core", "min_distance")
        names = tag["classes"].split(",") if "classes" in tag else []
        try:
            values: dict[str, Any] = {name: float(tag[name]) for name in numbers if name in tag}
            return cls(
                **values, shape=tag.get("shape", cls.shape), classes=tuple(map(unquote, names))
            )
        except (ValueError, UserError):
            return cls()


def describe_filters(results: Iterable[tuple[ObjectFilter, "Objects"]]) -> list[str]:
    """Return a sentence for each filter that applied to any image, with how many it removed.

    For example: `The minimum area of 50 m2 removed 310 objects.` A size that differs between
    the images is given as a range.
    """
    sizes: dict[tuple[str, str], list[float]] = defaultdict(list)
    removed: Counter[tuple[str, str]] = Counter()
    for object_filter, objects in results:
        if object_filter.shape == "point":
            continue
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
