"""How a model is best used. `predict` takes these wherever its user gives no value."""

import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

from mmrsod.imaging.band_names import ModelBands
from mmrsod.utils.errors import UserError

KEY = "predict_cfg"  # in a config, a model file and a graph's metadata
MIN_TILE, MAX_TILE = 32, 4096


class PredictDefaults(NamedTuple):
    tile: int | None = None  # pixels, for an input with no size on the ground
    resolution: float | None = None  # metres per pixel of the model's input
    bands: tuple[int, ...] | None = None
    threshold: float | None = None
    min_pixels: float | None = None  # the least object's area, in pixels of the model's input
    min_unsure_pixels: float | None = None  # that of an object with a low mean probability
    classes: tuple[str, ...] | None = None  # the names of the classes that it was trained to find
    band_names: tuple[str, ...] | None = None  # of `bands` in the training images; "" if unnamed
    whole_up_to: int | None = None  # the longest side, in pixels, that training saw without tiles

    @classmethod
    def from_dict(cls, values: object, source: object) -> "PredictDefaults":
        """`values` may be None. `source` is what a message calls their file."""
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
        return cls(**checked)

    @property
    def model_bands(self) -> ModelBands | None:
        """The bands to give to the image reader, which finds them by name where it can."""
        return ModelBands(self.bands, self.band_names) if self.bands else None

    def to_dict(self) -> dict[str, Any]:
        """Only those that are set."""
        return {name: value for name, value in self._asdict().items() if value is not None}


def _is(kind: type, value: object) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


def _are_bands(value: Any) -> bool:
    is_list = isinstance(value, list | tuple) and len(value) in (1, 3)
    return is_list and all(_is(Integral, band) and band >= 1 for band in value)


def _are_names(value: Any) -> bool:
    # A run writes them into its stored config, where mmengine expands {{ }} before it executes.
    is_list = isinstance(value, list | tuple)
    return is_list and all(isinstance(name, str) and "{{" not in name for name in value)


_NAMES = (_are_names, lambda names: tuple(map(str, names)) or None, "a list of names without {{")
_AREA = (lambda area: _is(Real, area) and 0 <= area < math.inf, float, "0 or more")
_RULES: dict[str, tuple[Callable[[Any], bool], Callable[[Any], Any], str]] = dict(
    tile=(
        lambda side: _is(Integral, side) and MIN_TILE <= side <= MAX_TILE,
        int,
        f"{MIN_TILE} to {MAX_TILE} whole pixels",
    ),
    resolution=(lambda size: _is(Real, size) and 0 < size < math.inf, float, "above 0 metres"),
    bands=(_are_bands, lambda bands: tuple(map(int, bands)), "three bands or one, counted from 1"),
    threshold=(lambda level: _is(Real, level) and 0 < level < 1, float, "above 0 and below 1"),
    min_pixels=_AREA,
    min_unsure_pixels=_AREA,
    classes=_NAMES,
    band_names=_NAMES,
    whole_up_to=(lambda side: _is(Integral, side) and side > 0, int, "1 or more whole pixels"),
)


def stored_with(defaults: PredictDefaults) -> dict[str, Any]:
    """A file's defaults, and the earliest format that has them, so that most releases read it."""
    values = defaults.to_dict()
    if not values:
        return {"format": 1}
    if values.keys() & {"classes", "band_names", "whole_up_to"}:
        return {"format": 4, KEY: values}
    return {"format": 2 if defaults.min_unsure_pixels is None else 3, KEY: values}
