"""How the model views its inputs, and which files a prediction leaves.

What is None is left to the model's own settings, and then to ours.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Literal

from mmrsod.formats.predict_defaults import MAX_TILE, MIN_TILE, PredictDefaults
from mmrsod.geo.object_rules import ObjectRules
from mmrsod.imaging.bands import check_bands
from mmrsod.utils.errors import UserError, check_choice

DEFAULT_TILE = 576
POLYGON_FORMATS = ("geojson", "gpkg", "coco", "labelme")


@dataclass(frozen=True)
class Tiling:
    tile: int | Literal["whole"] | None = None
    resolution: float | None = None
    overlap: float = 0.25
    bands: Sequence[int] | None = None

    def __post_init__(self) -> None:
        if self.tile is not None and self.resolution is not None:
            raise UserError("The resolution sets the tile's size. Give only one of the two.")
        is_side = isinstance(self.tile, Real) and MIN_TILE <= float(self.tile) <= MAX_TILE
        if not (is_side or self.tile in (None, "whole")):
            raise UserError(
                f"The tile must be {MIN_TILE} to {MAX_TILE} pixels, or whole, not {self.tile}."
            )
        if self.resolution is not None and not 0 < self.resolution < math.inf:
            raise UserError(f"The resolution must be above 0 metres, not {self.resolution}.")
        if not 0 <= self.overlap <= 0.75:
            raise UserError(f"The overlap is a share from 0 to 0.75, not {self.overlap}.")
        check_bands(self.bands)

    def bands_with(self, defaults: PredictDefaults) -> Sequence[int] | None:
        return defaults.model_bands if self.bands is None else self.bands


@dataclass(frozen=True)
class OutputOptions:
    """Sizes are in metres where an input is georeferenced, and otherwise in pixels."""

    mask: bool = False
    overlay: bool = False
    polygons: str | None = None
    threshold: float | None = None
    min_area: float | None = None
    min_hole: float = 0.0
    min_width: float = 0.0
    simplify: float = 0.0
    report: bool = False

    def __post_init__(self) -> None:
        check_choice("polygons", self.polygons, (*POLYGON_FORMATS, None))
        if self.threshold is not None and not 0 < self.threshold < 1:
            raise UserError(
                f"The threshold is a probability above 0 and below 1, not {self.threshold}."
            )
        sizes = dict(
            min_area="least area",
            min_hole="least hole",
            min_width="least width",
            simplify="tolerance",
        )
        for name, words in sizes.items():
            if not 0 <= (size := getattr(self, name) or 0) < math.inf:
                raise UserError(f"The {words} must be 0 or more, not {size}.", name)

    def rules_over(self, own: ObjectRules) -> ObjectRules:
        """`own` has the threshold and the least size to take where none is given."""
        if self.threshold is not None:
            own = own._replace(threshold=float(self.threshold))
        if self.min_area is not None:
            own = own._replace(min_area=float(self.min_area), min_pixels=0.0, min_unsure_pixels=0.0)
        return own._replace(
            min_hole=float(self.min_hole),
            min_width=float(self.min_width),
            simplify=float(self.simplify),
        )
