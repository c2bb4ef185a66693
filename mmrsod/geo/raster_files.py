"""Writes a map or a mask window by window, as a Cloud Optimized GeoTIFF (COG) or a PNG.

GDAL raises no error for a write that fails while it closes a file, so every file is read back.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

import numpy as np
import rasterio
import rasterio.shutil
from numpy.typing import NDArray
from rasterio.crs import CRS
from rasterio.io import DatasetReader
from rasterio.windows import Window

from mmrsod.imaging.gdal import gdal_error_message, without_rasterio_warnings
from mmrsod.imaging.rasters import Georeference, iter_windows, read_georeference
from mmrsod.utils.threads import worker_count

# The 8-bit values of a GeoTIFF map. A PNG has no nodata, and stores a probability of 1 as 255.
NODATA = 255
MAX_VALUE = 254

CLASS_MAP_FOLDER = "classes"

Content = Literal["probability", "mask", "classes"]

_DRAFT = dict(tiled=True, blockysize=64, blockxsize=512, compress="packbits", bigtiff="yes")
_COG = dict(driver="COG", compress="deflate", level=1, bigtiff="if_safer")
_PNG = dict(driver="PNG", zlevel=3, write_metadata_as_text="yes")
# GDAL builds a COG's overviews in a temporary file, by default slowly and in small blocks.
_TEMPORARY_OVERVIEWS = dict(ZSTD_LEVEL_OVERVIEW=1, GDAL_TIFF_OVR_BLOCKSIZE=512)


def class_map_path(map_path: Path) -> Path:
    """Return the path of the raster that holds the class of each of a map's pixels, from 1."""
    return map_path.parent / CLASS_MAP_FOLDER / map_path.name


def open_quietly(path: Path, **options: Any) -> DatasetReader:
    """Open a raster that mmrsod wrote, without the warning that it is not georeferenced."""
    with without_rasterio_warnings():
        return rasterio.open(path, **options)


@contextmanager
def _as_os_error() -> Iterator[None]:
    """Raise GDAL's errors as OSError, like those of any other failed write."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # GDAL's errors have no public base class
        raise OSError(gdal_error_message(error)) from error


class RasterDraft:
    """A temporary GeoTIFF of one 8-bit band, since GDAL writes a COG or a PNG only as a copy.

    Call `write` inside a `with` block, and `finish` or `verify` after it.

    Args:
        path: Where to keep the temporary file.
        shape: The height and width.
        georeference: With one the result is a COG, and without one a PNG.
        software: The text of the file's Software tag.
        content: What the values are. A GeoTIFF of probabilities stores their scale.
        palette: An N x 3 colour table, for values that are indexes.
    """

    def __init__(
        self,
        path: Path,
        shape: tuple[int, int],
        georeference: Georeference | None,
        software: str,
        content: Content = "mask",
        palette: NDArray[np.uint8] | None = None,
    ) -> None:
        self.path, self._georeference = path, georeference
        self._has_indexes = content == "classes" or palette is not None
        self._windows: list[Window] = []
        self._checksum = 0
        self._nodata_pixels = 0
        profile = dict(_DRAFT, height=shape[0], width=shape[1], count=1, dtype="uint8")
        if georeference:
            profile.update(nodata=NODATA, **_as_profile(georeference))
        with _as_os_error(), without_rasterio_warnings():
            self._file = rasterio.open(path, "w", "GTiff", **profile)
            self._file.update_tags(**{"TIFFTAG_SOFTWARE" if georeference else "Software": software})
            if palette is not None:
                self._file.write_colormap(1, dict(enumerate(map(tuple, palette.tolist()))))
            if georeference and content == "probability":
                self._file.scales = (1 / MAX_VALUE,)
                self._file.descriptions = ("probability",)
            # Not for control points, which GDAL has already converted and would shift again.
            if georeference and georeference.transform and georeference.area_or_point:
                self._file.update_tags(AREA_OR_POINT=georeference.area_or_point)

    def __enter__(self) -> "RasterDraft":
        return self

    def __exit__(self, *exception: object) -> None:
        with suppress(OSError), _as_os_error():  # reading the file back reveals any failure
            self._file.close()

    def write(self, window: Window, values: NDArray[np.uint8]) -> None:
        """Write one window, and add it to the checksum."""
        self._windows.append(window)
        self._checksum = zlib.crc32(np.ascontiguousarray(values).data, self._checksum)
        self._nodata_pixels += int(np.count_nonzero(values == NODATA))
        with _as_os_error():
            self._file.write(values, 1, window=window)

    def verify(self) -> None:
        """Raise OSError unless the closed draft holds the pixels that were written."""
        with _as_os_error(), open_quietly(self.path) as file:
            self._verify_pixels(file)

    def finish(self, target: Path) -> None:
        """Copy the closed draft to a COG or a PNG, and raise OSError unless that is complete."""
        resampling = "mode" if self._has_indexes else "average"
        cog = dict(_COG, overview_resampling=resampling, num_threads=worker_count())
        options = cog if self._georeference else _PNG
        with _as_os_error():
            with rasterio.Env(**_TEMPORARY_OVERVIEWS), open_quietly(self.path) as draft:
                rasterio.shutil.copy(draft, target, **options)
            with open_quietly(target) as file:
                self._verify_pixels(file)
                if self._georeference:
                    _verify_georeference(read_georeference(file), self._georeference)
                overview_count = len(file.overviews(1))
                nodata_fraction = self._nodata_pixels / (file.height * file.width)
            for level in range(overview_count):
                _verify_overview(target, level, nodata_fraction)
            if not self._georeference:
                _verify_png_end(target)

    def _verify_pixels(self, file: DatasetReader) -> None:
        checksum = 0
        for window in self._windows:
            checksum = zlib.crc32(file.read(1, window=window).data, checksum)
        if checksum != self._checksum:
            raise OSError("its pixels differ from those that were written")


def _as_profile(georeference: Georeference) -> dict[str, Any]:
    """Return the arguments of `rasterio.open` that store the georeferencing."""
    crs, transform, gcps, rpcs, _ = georeference
    if transform:
        return dict(transform=transform, crs=crs, rpcs=rpcs)
    return dict(gcps=list(gcps), crs=crs or CRS(), rpcs=rpcs)


def _verify_georeference(stored: Georeference | None, expected: Georeference) -> None:
    """Raise OSError if any part of the georeferencing was lost or changed."""

    def numbers(georeference: Georeference) -> list[float]:
        points = [(point.row, point.col, point.x, point.y) for point in georeference.gcps]
        return [*(georeference.transform or ()), *np.ravel(points)]

    is_same = (
        stored is not None
        and (stored.crs or not expected.crs)
        and (stored.rpcs or not expected.rpcs)
        and len(numbers(stored)) == len(numbers(expected))
        and np.allclose(numbers(stored), numbers(expected), rtol=1e-9, atol=1e-4)
    )
    if not is_same:
        raise OSError("its georeferencing differs from what was written")


def _verify_overview(path: Path, level: int, nodata_fraction: float) -> None:
    """Raise OSError if an overview has more nodata than the full image.

    A block that was never written reads as nodata, whereas resampling can only reduce nodata.
    """
    with open_quietly(path, overview_level=level) as file:
        nodata_pixels = sum(
            np.count_nonzero(file.read(1, window=window) == NODATA)
            for window in iter_windows(file.shape, 512, 8192)
        )
        rounding = file.height + file.width  # one row and one column
        if nodata_pixels > nodata_fraction * file.height * file.width + rounding:
            raise OSError("its overviews are incomplete")


def _verify_png_end(path: Path) -> None:
    """Raise OSError if a PNG lacks its final chunk. GDAL reads such a file, but others do not."""
    with path.open("rb") as file:
        file.seek(-8, 2)
        if file.read(4) != b"IEND":
            raise OSError("it is truncated")
