"""One band of a result, written window by window with GDAL and read back before it is trusted."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import rasterio.shutil
from numpy.typing import NDArray
from rasterio.crs import CRS
from rasterio.io import DatasetReader
from rasterio.windows import Window

from mmrsod.imaging.gdal import reason_of, without_rasterio_warnings
from mmrsod.imaging.georeference import Georeference, read_georeference
from mmrsod.imaging.sampling import cover
from mmrsod.utils.threads import worker_count

NODATA, CERTAIN = 255, 254  # in a GeoTIFF; a PNG has no nodata, and is certain at 255
_COG = dict(driver="COG", compress="deflate", level=1, bigtiff="if_safer")
# GDAL makes a COG's overviews in a temporary file, by default packed slowly and in small blocks.
_INTERIM_OVERVIEWS = dict(ZSTD_LEVEL_OVERVIEW=1, GDAL_TIFF_OVR_BLOCKSIZE=512)
_PNG = dict(driver="PNG", zlevel=3, write_metadata_as_text="yes")


@contextmanager
def _as_disk_errors() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # GDAL's errors have no public base class
        raise OSError(reason_of(error)) from error


class RasterDraft:
    """A plain GeoTIFF, since GDAL makes a COG or a PNG only as a copy of a finished file.

    GDAL reports no write that fails as it closes a file, so the pixels' checksum is kept.
    """

    def __init__(
        self,
        path: Path,
        shape: tuple[int, int],
        georeference: Georeference | None,
        mark: str,
        is_probability: bool = False,
    ) -> None:
        self.path, self._georeference = path, georeference
        self._windows: list[Window] = []
        self._checksum = self._gaps = 0
        layout = dict(tiled=True, blockysize=64, blockxsize=512, compress="packbits", bigtiff="yes")
        place = dict(nodata=NODATA, **_as_profile(georeference)) if georeference else {}
        with _as_disk_errors(), without_rasterio_warnings():
            self._file = rasterio.open(
                path, "w", "GTiff", shape[1], shape[0], 1, dtype="uint8", **layout, **place
            )
            self._file.update_tags(**{"TIFFTAG_SOFTWARE" if georeference else "Software": mark})
            if georeference and is_probability:
                self._file.scales, self._file.descriptions = (1 / CERTAIN,), ("probability",)
            # GDAL has already put control points into its own convention, and would shift them.
            if georeference and georeference.transform and georeference.area_or_point:
                self._file.update_tags(AREA_OR_POINT=georeference.area_or_point)

    def __enter__(self) -> "RasterDraft":
        return self

    def __exit__(self, *exception: object) -> None:
        with suppress(OSError), _as_disk_errors():  # whatever went wrong, reading back shows
            self._file.close()

    def write(self, window: Window, values: NDArray[np.uint8]) -> None:
        self._windows.append(window)
        self._checksum = zlib.crc32(np.ascontiguousarray(values).data, self._checksum)
        self._gaps += int(np.count_nonzero(values == NODATA))
        with _as_disk_errors():
            self._file.write(values, 1, window=window)

    def verify(self) -> None:
        with _as_disk_errors(), _open(self.path) as file:
            self._verify_pixels(file)

    def finish(self, target: Path) -> None:
        """Copy the closed draft to a COG, or without a georeference to a PNG."""
        cog = dict(_COG, overview_resampling="average", num_threads=worker_count())
        options = cog if self._georeference else _PNG
        with _as_disk_errors():
            with rasterio.Env(**_INTERIM_OVERVIEWS), _open(self.path) as draft:
                rasterio.shutil.copy(draft, target, **options)
            with _open(target) as file:
                self._verify_pixels(file)
                if self._georeference:
                    _verify_place(read_georeference(file), self._georeference)
                levels, share = len(file.overviews(1)), self._gaps / (file.height * file.width)
            for level in range(levels):
                _verify_overview(target, level, share)
            if not self._georeference:
                _verify_png_is_closed(target)

    def _verify_pixels(self, file: DatasetReader) -> None:
        checksum = 0
        for window in self._windows:
            checksum = zlib.crc32(file.read(1, window=window).data, checksum)
        if checksum != self._checksum:
            raise OSError("its pixels read back differently")


def _open(path: Path, **options: Any) -> DatasetReader:
    with without_rasterio_warnings():
        return rasterio.open(path, **options)


def _as_profile(georeference: Georeference) -> dict[str, Any]:
    crs, transform, gcps, rpcs, _ = georeference
    if transform:
        return dict(transform=transform, crs=crs, rpcs=rpcs)
    return dict(gcps=list(gcps), crs=crs or CRS(), rpcs=rpcs)


def _verify_place(found: Georeference | None, expected: Georeference) -> None:
    def numbers(georeference: Georeference) -> list[float]:
        points = [(point.row, point.col, point.x, point.y) for point in georeference.gcps]
        return [*(georeference.transform or ()), *np.ravel(points)]

    is_same = (
        found is not None
        and (found.crs or not expected.crs)
        and (found.rpcs or not expected.rpcs)
        and len(numbers(found)) == len(numbers(expected))
        and np.allclose(numbers(found), numbers(expected), rtol=1e-9, atol=1e-4)
    )
    if not is_same:
        raise OSError("its georeferencing reads back differently")


def _verify_overview(path: Path, level: int, share_of_gaps: float) -> None:
    """A block that was never written reads as nodata, of which averaging leaves only less."""
    with _open(path, overview_level=level) as file:
        windows = cover(file.shape, 512, 8192)
        gaps = sum(np.count_nonzero(file.read(1, window=window) == NODATA) for window in windows)
        if gaps > share_of_gaps * file.height * file.width + file.height + file.width:
            raise OSError("its overviews read back differently")


def _verify_png_is_closed(path: Path) -> None:
    """All pixels can be there although the last bytes are not, which strict readers refuse."""
    with path.open("rb") as file:
        file.seek(-8, 2)
        if file.read(4) != b"IEND":
            raise OSError("it is cut short")
