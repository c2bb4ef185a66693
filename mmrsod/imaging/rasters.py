"""Where an image lies on the ground, as its file states it."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mmrsod.utils.errors import UserError, first_line

if TYPE_CHECKING:  # rasterio is slow to import, and scoring PNG files does without it
    from rasterio.control import GroundControlPoint
    from rasterio.crs import CRS
    from rasterio.io import DatasetReader
    from rasterio.rpc import RPC
    from rasterio.transform import Affine

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from rasterio.windows import Window

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rasterio.windows import Window


class Georeference(NamedTuple):
    """A grid, or else control points, in `crs`. Any part may be absent."""

    crs: "CRS | None"
    transform: "Affine | None"
    gcps: "tuple[GroundControlPoint, ...]" = ()
    rpcs: "RPC | None" = None
    area_or_point: str | None = None


def read_georeference(dataset: "DatasetReader") -> Georeference | None:
    gcps, gcps_crs = dataset.gcps
    transform = None if dataset.transform.is_identity else dataset.transform
    if transform:
        crs, gcps = dataset.crs, []
    else:
        crs = gcps_crs or dataset.crs
    if not (crs or transform or gcps or dataset.rpcs):
        return None
    if not crs and (transform or gcps):
        crs = _read_prj(Path(dataset.name))
    area_or_point = dataset.tags().get("AREA_OR_POINT")
    return Georeference(crs or None, transform, tuple(gcps), dataset.rpcs, area_or_point)


def find_prj(image: Path) -> Path | None:
    """The CRS that goes with a world file. GDAL reads it for only a few formats."""
    candidates = (image.parent / f"{image.stem}{suffix}" for suffix in (".prj", ".PRJ"))
    return next(filter(Path.is_file, candidates), None)


def _read_prj(image: Path) -> "CRS | None":
    from rasterio.crs import CRS

    if not (prj := find_prj(image)):
        return None
    try:
        return CRS.from_wkt(prj.read_text("utf-8-sig"))
    except ValueError as error:
        raise UserError(f"{prj} is not a CRS in WKT ({first_line(error)}). Replace it.") from error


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


PATCH = 8  # the sample is a mosaic of squares of this side, in which noise can be measured
_SAMPLE_SIDE = 1024
_WINDOW_PIXELS, _WINDOW_ROWS = 2**20, 256


def window_shape(raster: Raster) -> tuple[int, int]:
    """Whole blocks, so that each is decoded once, however wide the file's strips are."""
    rows, columns = raster.block_shape
    width = max(_WINDOW_PIXELS // max(rows, _WINDOW_ROWS) // columns, 1) * columns
    height = max(min(_WINDOW_PIXELS // width, _WINDOW_ROWS) // rows, 1) * rows
    return height, width


def iter_windows(shape: tuple[int, int], height: int, width: int) -> Iterator["Window"]:
    from rasterio.windows import Window, subdivide

    return iter(subdivide(Window(0, 0, shape[1], shape[0]), height, width))


def read_sample(raster: Raster, indexes: Sequence[int]) -> tuple[NDArray, NDArray[np.bool_]]:
    """Values and validity, C x H x W, of about a million pixels that include all four edges."""
    height, width = raster.shape
    if height * width <= _SAMPLE_SIDE**2:
        return raster.read(indexes)
    share = _SAMPLE_SIDE / math.sqrt(height * width)
    rows, columns = _runs(height, share), _runs(width, share)
    dtype = np.result_type(*(raster.bands[index - 1].dtype for index in indexes))
    values = np.empty((len(indexes), len(rows), len(columns)), dtype)
    valid = np.empty(values.shape, bool)
    has_data = False
    for window in iter_windows(raster.shape, *window_shape(raster)):
        (top, bottom), (left, right) = window.toranges()
        in_rows = slice(*rows.searchsorted([top, bottom]))
        in_columns = slice(*columns.searchsorted([left, right]))
        layers = raster.read(indexes, window)
        has_data = has_data or _holds_data(*layers)
        for sample, layer in zip((values, valid), layers, strict=True):
            picked = layer[:, rows[in_rows] - top][:, :, columns[in_columns] - left]
            sample[:, in_rows, in_columns] = picked
    if has_data and not _holds_data(values, valid):  # a sliver of data lies between the patches
        for window in iter_windows(raster.shape, _SAMPLE_SIDE, _SAMPLE_SIDE):
            layers = raster.read(indexes, window)
            if _holds_data(*layers):
                return layers
    return values, valid


def _runs(length: int, share: float) -> NDArray[np.intp]:
    """Positions in evenly spaced runs of a patch's side, from one end to the other."""
    count = max(round(length * share / PATCH), 2)
    if count * PATCH >= length:
        return np.arange(length)
    starts = np.linspace(0, length - PATCH, count).astype(np.intp)
    return (starts[:, None] + np.arange(PATCH)).ravel()


def _holds_data(values: NDArray, valid: NDArray[np.bool_]) -> bool:
    return bool((valid & np.isfinite(values)).all(axis=0).any())
