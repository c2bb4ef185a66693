"""How scenes are cut into tiles, and which files a prediction leaves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from mmrsod.imaging.bands import check_bands
from mmrsod.utils.errors import UserError, check_choice

DEFAULT_TILE = 576
MIN_TILE, MAX_TILE = 32, 4096


@dataclass(frozen=True)
class Tiling:
    tile: int | None = None
    resolution: float | None = None
    overlap: float = 0.25
    bands: Sequence[int] | None = None

    def __post_init__(self) -> None:
        if self.tile is not None and self.resolution is not None:
            raise UserError("The resolution sets the tile's size. Give only one of the two.")
        if self.tile is not None and not MIN_TILE <= self.tile <= MAX_TILE:
            raise UserError(f"The tile must be {MIN_TILE} to {MAX_TILE} pixels, not {self.tile}.")
        if self.resolution is not None and not 0 < self.resolution < math.inf:
            raise UserError(f"The resolution must be above 0 metres, not {self.resolution}.")
        if not 0 <= self.overlap <= 0.75:
            raise UserError(f"The overlap is a share from 0 to 0.75, not {self.overlap}.")
        check_bands(self.bands)

    @property
    def side(self) -> int:
        return int(self.tile or DEFAULT_TILE)

    @property
    def is_asked_for(self) -> bool:
        return self.tile is not None or self.resolution is not None


@dataclass(frozen=True)
class OutputOptions:
    mask: bool = False
    overlay: bool = False
    polygons: str | None = None
    threshold: float = 0.5
    min_area: float = 0.0

    def __post_init__(self) -> None:
        check_choice("polygons", self.polygons, ("geojson", "gpkg", None))
        if not 0 < self.threshold < 1:
            raise UserError(
                f"The threshold is a probability above 0 and below 1, not {self.threshold}."
            )
        if not self.min_area >= 0:
            raise UserError(f"The least area must be 0 or more, not {self.min_area}.")
