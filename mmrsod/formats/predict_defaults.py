"""A model's `predict_cfg`: the settings that `predict` uses wherever its user gives no value."""

import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

from mmrsod.geo.object_filter import SHAPES
from mmrsod.imaging.bands import ModelBands
from mmrsod.utils.errors import UserError

KEY = "predict_cfg"  # in a config, a model file and a graph's metadata
MIN_TILE, MAX_TILE = 32, 4096
MAX_CHIP_SIDE = 1024  # any image up to this size is predicted whole, whatever `whole_up_to` is
_MAX_CLASSES = 254  # a class map has 8 bits, counts from 1, and keeps 255 for nodata


class PredictDefaults(NamedTuple):
    """The prediction settings that travel with a model's weights. The names are stored in files.

    Attributes:
        tile: The tile size in pixels, for an input without a ground resolution.
        resolution: Metres per pixel of the model's input.
        bands: The red, green and blue bands, or one band, counted from 1.
        threshold: The probability above which a pixel belongs to an object.
        min_pixels: The minimum object area, in pixels of the model's input.
        min_unsure_pixels: The minimum area of an object with a low mean probability.
        classes: The names of the classes that the model was trained to find. With two or more,
            and an output channel for the background and for each, the model tells them apart.
        band_names: The names of `bands` in the training images, with "" for an unnamed one.
        whole_up_to: The longest image side, in pixels, that training saw without tiling.
        shape: What each object is, one of `SHAPES`. None means "outline".
        core: The map shows each object scaled by this factor about its centroid. None means 1.
        min_distance: The minimum distance between two points, in pixels of the model's input.
    """

    tile: int | None = None
    resolution: float | None = None
    bands: tuple[int, ...] | None = None
    threshold: float | None = None
    min_pixels: float | None = None
    min_unsure_pixels: float | None = None
    classes: tuple[str, ...] | None = None
    band_names: tuple[str, ...] | None = None
    whole_up_to: int | None = None
    shape: str | None = None
    core: float | None = None
    min_distance: float | None = None

    @classmethod
    def from_dict(cls, values: object, source: object) -> "PredictDefaults":
        """Validate a `predict_cfg`, which may be None. `source` names its file in messages."""
        if values is None:
            return cls()
        if not isinstance(values, Mapping) or not set(values) <= set(cls._fields):
            raise UserError(
                f"The {KEY} of {source} must be a dict with any of {', '.join(cls._fields)}, "
                f"not {values!r:.120}."
            )
        checked = {}
        for name, value in values.items():
            is_valid, convert, expected = _RULES[name]
            if value is not None and not is_valid(value):
                raise UserError(f"{KEY}.{name} of {source} must be {expected}, not {value!r:.40}.")
            checked[name] = None if value is None else convert(value)
        names = checked.get("band_names")
        if names and len(names) != len(checked.get("bands") or ()):
            raise UserError(f"{KEY}.band_names of {source} must have one name for each of bands.")
        if checked.get("shape") == "point" and not checked.get("min_distance"):
            raise UserError(f"{KEY} of {source} needs a min_distance, since its shape is point.")
        return cls(**checked)

    @property
    def model_bands(self) -> ModelBands | None:
        """The bands to give to the image reader, which finds them by name where it can."""
        return ModelBands(self.bands, self.band_names) if self.bands else None

    def class_names(self, out_channels: int | None) -> tuple[str, ...]:
        """Return the classes that a model with this many output channels tells apart, if any."""
        classes = self.classes or ()
        if len(classes) < 2 or out_channels != len(classes) + 1:
            return ()
        if len(classes) > _MAX_CLASSES:
            raise UserError(f"A model can tell {_MAX_CLASSES} classes apart, not {len(classes)}.")
        return classes

    def to_dict(self) -> dict[str, Any]:
        """Return the settings that are not None."""
        return {name: value for name, value in self._asdict().items() if value is not None}


def head_channels(model: Mapping[str, Any]) -> int | None:
    """Return the output channels of a segmentor's config, with one for two classes by default."""
    head = model.get("decode_head")
    if not isinstance(head, Mapping):
        return None
    num_classes = head.get("num_classes", 2)
    return head.get("out_channels") or (1 if num_classes in (1, 2) else num_classes)


def _is_number(value: object, kind: type = Real) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def _is_positive_integer(value: Any) -> bool:
    return _is_number(value, Integral) and value >= 1


def _are_bands(value: Any) -> bool:
    is_list = isinstance(value, list | tuple)
    return is_list and len(value) in (1, 3) and all(map(_is_positive_integer, value))


def _are_names(value: Any) -> bool:
    # A run dumps them with its config, in which mmengine expands {{ }} before it executes it.
    is_list = isinstance(value, list | tuple)
    return is_list and all(isinstance(name, str) and "{{" not in name for name in value)


_NAMES = (_are_names, lambda names: tuple(map(str, names)) or None, "a list of names without {{")
_AREA = (lambda area: _is_number(area) and 0 <= area < math.inf, float, "0 or more")
# For each setting: its test, its conversion to a built-in type, and what a message says it must be.
_RULES: dict[str, tuple[Callable[[Any], bool], Callable[[Any], Any], str]] = dict(
    tile=(
        lambda side: _is_positive_integer(side) and MIN_TILE <= side <= MAX_TILE,
        int,
        f"{MIN_TILE} to {MAX_TILE} whole pixels",
    ),
    resolution=(lambda size: _is_number(size) and 0 < size < math.inf, float, "above 0 metres"),
    bands=(_are_bands, lambda bands: tuple(map(int, bands)), "three bands or one, counted from 1"),
    threshold=(lambda value: _is_number(value) and 0 < value < 1, float, "above 0 and below 1"),
    min_pixels=_AREA,
    min_unsure_pixels=_AREA,
    classes=_NAMES,
    band_names=_NAMES,
    whole_up_to=(_is_positive_integer, int, "1 or more whole pixels"),
    shape=(lambda shape: shape in SHAPES, str, f"one of {', '.join(SHAPES)}"),
    core=(lambda factor: _is_number(factor) and 0 < factor <= 1, float, "above 0 and at most 1"),
    min_distance=(lambda size: _is_number(size) and 0 < size < math.inf, float, "above 0 pixels"),
)
