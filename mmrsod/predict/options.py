"""The user's options for prediction. An option left as None falls back on the model's own."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import Any, Literal

from mmrsod.formats.predict_defaults import MAX_TILE, MIN_TILE, PredictDefaults
from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.imaging.bands import check_bands
from mmrsod.utils.errors import UserError, check_choice

DEFAULT_TILE = 576
POLYGON_FORMATS = ("geojson", "gpkg", "coco", "labelme")
JOIN_MODES = ("auto", "always", "never")


@dataclass(frozen=True)
class Tiling:
    """How images are given to the model. `Predictor` documents the fields."""

    tile: int | Literal["whole"] | None = None
    resolution: float | None = None
    overlap: float = 0.25
    bands: Sequence[int] | None = None

    def __post_init__(self) -> None:
        if self.tile is not None and self.resolution is not None:
            raise UserError("The resolution sets the tile size. Give only one of the two.")
        is_valid_size = isinstance(self.tile, Real) and MIN_TILE <= float(self.tile) <= MAX_TILE
        if not (is_valid_size or self.tile in (None, "whole")):
            raise UserError(
                f"The tile must be {MIN_TILE} to {MAX_TILE} pixels, or whole, not {self.tile}."
            )
        if self.resolution is not None and not 0 < self.resolution < math.inf:
            raise UserError(f"The resolution must be above 0 metres, not {self.resolution}.")
        if not 0 <= self.overlap <= 0.75:
            raise UserError(f"The overlap is a fraction from 0 to 0.75, not {self.overlap}.")
        check_bands(self.bands)

    def bands_with(self, defaults: PredictDefaults) -> Sequence[int] | None:
        """Return the bands to read: the user's, or else those in the model's defaults."""
        return defaults.model_bands if self.bands is None else self.bands


@dataclass(frozen=True)
class OutputOptions:
    """Which files to write, and which objects to keep. `Predictor.write` documents the fields."""

    mask: bool = False
    overlay: bool = False
    polygons: str | None = None
    threshold: float | None = None
    min_area: float | None = None
    min_hole: float = 0.0
    min_width: float = 0.0
    simplify: float = 0.0
    report: bool = False
    zones: str | Path | None = None
    join: str | None = None

    def __post_init__(self) -> None:
        check_choice("polygons", self.polygons, (*POLYGON_FORMATS, None))
        check_choice("join", self.join, (*JOIN_MODES, None))
        self.apply_to(ObjectFilter())  # which validates the threshold and the sizes

    @property
    def needs_objects(self) -> bool:
        """Whether the maps must be vectorized."""
        return bool(self.polygons or self.report or self.zones)

    @property
    def has_size_filters(self) -> bool:
        """Whether the user gave any filter besides the threshold."""
        return self.min_area is not None or any((self.min_hole, self.min_width, self.simplify))

    def apply_to(self, defaults: ObjectFilter) -> ObjectFilter:
        """Return a model's or a map's own filter, overridden by the values that the user gave."""
        given = dict(min_hole=self.min_hole, min_width=self.min_width, simplify=self.simplify)
        if self.threshold is not None:
            given.update(threshold=self.threshold)
        if self.min_area is not None:
            given.update(min_area=self.min_area, min_pixels=0, min_unsure_pixels=0)
        values: dict[str, Any] = {name: float(value) for name, value in given.items()}
        return replace(defaults, **values)
