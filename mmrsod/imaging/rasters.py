"""The `Raster` interface: an image's bands as stored, before any band selection or stretch.

Also the helpers that work on any raster: its georeference, its windows and a sample of its pixels.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mmrsod.utils.errors import UserError, first_line

if TYPE_CHECKING:  # rasterio is slow to import, and scoring PNG files does not need it
    from rasterio.control import GroundControlPoint
    from rasterio.crs import CRS
    from rasterio.io import DatasetReader
    from rasterio.rpc import RPC
    from rasterio.transform import Affine
    from rasterio.windows import Window

MAX_PIXELS = 8192 * 8192  # the largest image that is read into memory whole
RGBA = ("red", "green", "blue", "alpha")
PATCH_SIZE = 8  # a sample is a mosaic of square patches, so that noise can be measured in it
_SAMPLE_SIZE = 1024
_REMOTE_WINDOWS, _REMOTE_WINDOW_SIZE = 5, 200  # along each axis of a remote raster's sample
_WINDOW_PIXELS = 2**20
_WINDOW_ROWS = 256


class Georeference(NamedTuple):
    """Where an image lies: a transform, or else ground control points, in `crs`.

    Any part may be missing.
    """

    crs: "CRS | None"
    transform: "Affine | None"
    gcps: "tuple[GroundControlPoint, ...]" = ()
    rpcs: "RPC | None" = None
    area_or_point: str | None = None


class Band(NamedTuple):
    """The metadata of one band."""

    dtype: np.dtype
    colour: str = "undefined"  # GDAL's colour interpretation
    description: str = ""
    scale: float = 1.0
    offset: float = 0.0
    nodata: float | None = None
    bits: int | None = None  # set if the file uses fewer bits than the dtype has


class Raster(ABC):
    """An open image whose bands can be read whole or by window, whatever library decodes it."""

    name: str  # the path, or "The image" for one in memory
    shape: tuple[int, int]  # height and width
    block_shape: tuple[int, int]  # the unit in which the file is decoded
    bands: list[Band]
    palette: NDArray[np.uint8] | None = None  # the RGBA colour of each value of band 1
    files: Sequence[Path] = ()  # the files that GDAL reads for it, including sidecars
    is_remote = False  # on a server, so only what is needed should be read
    is_lossy = False  # JPEG-compressed, so its values cannot be class or instance ids
    is_all_valid = False  # known to have no nodata value, mask or alpha band
    is_rasterio_array = False  # a bands-first or masked array, whose band colours are only a guess
    is_sensor_array = False  # a masked, 16-bit or multispectral array, which counts as a scene

    @property
    @abstractmethod
    def georeference(self) -> Georeference | None:
        """Return the georeference, or None if the image has none."""

    @abstractmethod
    def read(
        self, indexes: Sequence[int], window: "Window | None" = None
    ) -> tuple[NDArray, NDArray[np.bool_]]:
        """Read the values of some bands and their validity mask, both C x H x W.

        Bands are counted from 1. An alpha band is read like any other and masks nothing.
        """

    @property
    def fingerprint(self) -> str:
        """Return a digest that stands for the content of a remote raster, which has no files."""
        raise NotImplementedError

    @property
    def is_scene(self) -> bool:
        """Return whether this is a remote sensing scene rather than an ordinary photo.

        An array without a georeference is judged by its data.
        """
        return self.is_sensor_array or self.georeference is not None

    @property
    def alpha_index(self) -> int | None:
        """Return the number of the band that is tagged as alpha, or None."""
        colours = [band.colour for band in self.bands]
        return colours.index("alpha") + 1 if "alpha" in colours else None

    def apply_palette(self, indices: NDArray) -> NDArray[np.uint8]:
        """Convert H x W palette indices to 4 x H x W RGBA. An index past the end is black."""
        assert self.palette is not None
        table = np.concatenate([self.palette, np.array([[0, 0, 0, 255]], np.uint8)])
        colours = table.take(indices.astype(np.intp), axis=0, mode="clip")
        return np.moveaxis(colours, 2, 0)


class ArrayRaster(Raster):
    """A raster of C x H x W values in memory, which it never modifies.

    `find_georeference` is called only on first use, because looking for sidecar files is slow.
    """

    def __init__(
        self,
        values: NDArray,
        bands: list[Band],
        name: str,
        valid: NDArray[np.bool_] | None = None,
        palette: NDArray[np.uint8] | None = None,
        find_georeference: Callable[[], Georeference | None] = lambda: None,
    ) -> None:
        self.name = name
        self.bands = bands
        self.palette = palette
        self.shape = values.shape[1:]
        self.block_shape = (1, 1)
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
        are_first_bands = positions == list(range(len(positions)))
        bands = slice(len(positions)) if are_first_bands else positions  # a slice avoids a copy
        return self._values[bands, rows, columns], self._valid[bands, rows, columns]


def check_fits_in_memory(name: str, shape: Sequence[int]) -> None:
    """Raise a `UserError` if an image of this shape is too large to read whole."""
    height, width = shape
    if height * width > MAX_PIXELS:
        raise UserError(
            f"{name} is {width} x {height}, past the limit of {MAX_PIXELS:,} pixels for an image "
            "that is read whole. Cut it into tiles or shrink it."
        )


def read_georeference(dataset: "DatasetReader") -> Georeference | None:
    """Read the georeference of a rasterio dataset, or return None if it has none."""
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


def _read_prj(image: Path) -> "CRS | None":
    """Read the CRS from a .prj file beside the image, which GDAL does for only a few formats."""
    from rasterio.crs import CRS

    candidates = (image.parent / f"{image.stem}{suffix}" for suffix in (".prj", ".PRJ"))
    prj = next(filter(Path.is_file, candidates), None)
    if prj is None:
        return None
    try:
        return CRS.from_wkt(prj.read_text("utf-8-sig"))
    except ValueError as error:
        raise UserError(f"{prj} is not a CRS in WKT ({first_line(error)}). Replace it.") from error


def window_shape(raster: Raster) -> tuple[int, int]:
    """Return a window height and width that are efficient for reading this raster.

    The window holds whole blocks, so each block is decoded once, however wide the strips are.
    """
    block_height, block_width = raster.block_shape
    target_width = _WINDOW_PIXELS // max(block_height, _WINDOW_ROWS)
    width = max(target_width // block_width, 1) * block_width
    target_height = min(_WINDOW_PIXELS // width, _WINDOW_ROWS)
    height = max(target_height // block_height, 1) * block_height
    return height, width


def iter_windows(shape: tuple[int, int], height: int, width: int) -> Iterator["Window"]:
    """Iterate row by row over windows of at most `height` x `width` that tile an image."""
    from rasterio.windows import Window, subdivide

    return iter(subdivide(Window(0, 0, shape[1], shape[0]), height, width))


def border_pixels(array: NDArray) -> NDArray:
    """Return the first and last rows and columns of an H x W array as one flat array."""
    return np.concatenate([array[[0, -1]].ravel(), array[:, [0, -1]].ravel()])


def read_sample(raster: Raster, indexes: Sequence[int]) -> tuple[NDArray, NDArray[np.bool_]]:
    """Read about a million evenly spread pixels and their validity mask, both C x H x W.

    The sample includes all four edges, and does not depend on the file's block layout. A remote
    raster is instead sampled in a few of its blocks, so that the others need not be downloaded.
    """
    height, width = raster.shape
    if height * width <= _SAMPLE_SIZE**2:
        return raster.read(indexes)
    if raster.is_remote and (remote_sample := _read_few_blocks(raster, indexes)):
        return remote_sample
    fraction = _SAMPLE_SIZE / math.sqrt(height * width)
    rows, columns = _sample_positions(height, fraction), _sample_positions(width, fraction)
    dtype = np.result_type(*(raster.bands[index - 1].dtype for index in indexes))
    values = np.empty((len(indexes), len(rows), len(columns)), dtype)
    valid = np.empty(values.shape, bool)

    raster_has_data = False
    for window in iter_windows(raster.shape, *window_shape(raster)):
        window_values, window_valid = raster.read(indexes, window)
        raster_has_data = raster_has_data or _has_data(window_values, window_valid)
        (top, bottom), (left, right) = window.toranges()
        sample_rows = slice(*rows.searchsorted([top, bottom]))
        sample_columns = slice(*columns.searchsorted([left, right]))
        window_rows, window_columns = rows[sample_rows] - top, columns[sample_columns] - left
        for sample, array in (values, window_values), (valid, window_valid):
            sample[:, sample_rows, sample_columns] = array[:, window_rows][:, :, window_columns]

    if raster_has_data and not _has_data(values, valid):  # all data lies between the patches
        for window in iter_windows(raster.shape, _SAMPLE_SIZE, _SAMPLE_SIZE):
            window_values, window_valid = raster.read(indexes, window)
            if _has_data(window_values, window_valid):
                return window_values, window_valid
    return values, valid


def _read_few_blocks(
    raster: Raster, indexes: Sequence[int]
) -> tuple[NDArray, NDArray[np.bool_]] | None:
    """Read a grid of windows as one mosaic. Return None if all blocks should be read instead.

    The overviews would be cheaper, but averaging hides the noise and blurs the fill values.
    """
    from rasterio.windows import Window

    if math.prod(raster.shape) <= 2 * _REMOTE_WINDOWS**2 * math.prod(raster.block_shape):
        return None  # it would save little, and a local copy would get another sample
    starts, sizes = [], []
    for length, block in zip(raster.shape, raster.block_shape, strict=True):
        size = min(_REMOTE_WINDOW_SIZE, length)
        spread = np.linspace(0, length - size, _REMOTE_WINDOWS).astype(int)
        if size <= block < length / _REMOTE_WINDOWS:
            spread[:-1] -= spread[:-1] % block  # so that a window needs only one block
        starts.append(np.unique(spread).tolist())
        sizes.append(size)
    rows = [
        [raster.read(indexes, Window(left, top, sizes[1], sizes[0])) for left in starts[1]]
        for top in starts[0]
    ]
    windows = [window for row in rows for window in row]
    with_data = [values for values, valid in windows if _has_data(values, valid)]
    # A flat window may hold only a fill value.
    varied = [values for values in with_data if (values != values[:, :1, :1]).any()]
    if len(varied) < _REMOTE_WINDOWS:
        return None
    values, valid = (
        np.block([[window[part] for window in row] for row in rows]) for part in (0, 1)
    )
    return values, valid


def _sample_positions(length: int, fraction: float) -> NDArray[np.intp]:
    """Return the indices of evenly spaced patches along one axis, including both ends."""
    count = max(round(length * fraction / PATCH_SIZE), 2)
    if count * PATCH_SIZE >= length:
        return np.arange(length)
    starts = np.linspace(0, length - PATCH_SIZE, count).astype(np.intp)
    return (starts[:, None] + np.arange(PATCH_SIZE)).ravel()


def _has_data(values: NDArray, valid: NDArray[np.bool_]) -> bool:
    return bool((valid & np.isfinite(values)).all(axis=0).any())
