"""Bands of stored values, before any is chosen or given a brightness."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mmrsod.imaging.georeference import Georeference
from mmrsod.utils.errors import UserError

if TYPE_CHECKING:
    from rasterio.windows import Window

MAX_PIXELS = 8192 * 8192  # of what is held in memory whole
RGBA = ("red", "green", "blue", "alpha")


class Band(NamedTuple):
    dtype: np.dtype
    colour: str = "undefined"  # GDAL's colour interpretation
    description: str = ""
    scale: float = 1.0
    offset: float = 0.0
    nodata: float | None = None
    bits: int | None = None  # where the file uses fewer than the type has


class Raster(ABC):
    name: str
    shape: tuple[int, int]
    block_shape: tuple[int, int]  # the unit in which it is decoded
    bands: list[Band]
    palette: NDArray[np.uint8] | None = None  # the RGBA of each value of band 1
    files: Sequence[Path] = ()  # those that GDAL reads for it
    is_lossy = False  # compressed as JPEG, so that its values cannot be ids
    is_laid_out_as_rasterio = False
    is_sensor_array = False  # masked, 16-bit or multispectral

    @property
    @abstractmethod
    def georeference(self) -> Georeference | None: ...

    @abstractmethod
    def read(
        self, indexes: Sequence[int], window: "Window | None" = None
    ) -> tuple[NDArray, NDArray[np.bool_]]:
        """The values of bands counted from 1, and which hold data: both C x H x W.

        Alpha is a band like any other here, and hides nothing.
        """

    @property
    def is_scene(self) -> bool:
        """An array has lost its georeference, but its data may still show where it came from."""
        return self.is_sensor_array or self.georeference is not None

    @property
    def alpha_index(self) -> int | None:
        colours = [band.colour for band in self.bands]
        return colours.index("alpha") + 1 if "alpha" in colours else None

    def paint(self, values: NDArray) -> NDArray[np.uint8]:
        """Look H x W values up in the palette, for 4 x H x W. One past its end is black."""
        assert self.palette is not None
        table = np.concatenate([self.palette, np.array([[0, 0, 0, 255]], np.uint8)])
        return np.moveaxis(table.take(values.astype(np.intp), axis=0, mode="clip"), 2, 0)


class ArrayRaster(Raster):
    """C x H x W values in memory. They are never written to."""

    def __init__(
        self,
        values: NDArray,
        bands: list[Band],
        name: str,
        valid: NDArray[np.bool_] | None = None,
        palette: NDArray[np.uint8] | None = None,
        find_georeference: Callable[[], Georeference | None] = lambda: None,
    ) -> None:
        self.name, self.bands, self.palette = name, bands, palette
        self.shape, self.block_shape = values.shape[1:], (1, 1)
        self._values = values
        self._valid = np.broadcast_to(True if valid is None else valid, values.shape)
        self._find_georeference = find_georeference

    @cached_property
    def georeference(self) -> Georeference | None:
        return self._find_georeference()

    def read(
        self, indexes: Sequence[int], window: "Window | None" = None
    ) -> tuple[NDArray, NDArray[np.bool_]]:
        rows, columns = window.toslices() if window else (slice(None), slice(None))
        positions = [index - 1 for index in indexes]
        is_leading = positions == list(range(len(positions)))
        chosen = slice(len(positions)) if is_leading else positions  # a slice copies nothing
        return self._values[chosen, rows, columns], self._valid[chosen, rows, columns]


def check_fits_in_memory(name: str, shape: Sequence[int]) -> None:
    height, width = shape
    if height * width > MAX_PIXELS:
        raise UserError(
            f"{name} is {width} x {height}, past the limit of {MAX_PIXELS:,} pixels for what is "
            "read whole. Cut it into tiles or shrink it."
        )
