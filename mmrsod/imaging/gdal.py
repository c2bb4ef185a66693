"""Open local files with GDAL, in bounded memory and without any network access."""

import html
import os
import re
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
import rasterio
from numpy.typing import NDArray
from rasterio.enums import MaskFlags
from rasterio.errors import NodataShadowWarning, NotGeoreferencedWarning
from rasterio.io import DatasetReader
from rasterio.windows import Window

from mmrsod.imaging.rasters import Band, Georeference, Raster, read_georeference
from mmrsod.utils.errors import UserError, first_line

MAX_SCENE_SIDE = 500_000
MAX_SCENE_PIXELS = 65536 * 65536
UNUSABLE_PROXY = "no-such-scheme://none"
OFFLINE_OPTIONS = dict(
    GDAL_VRT_ENABLE_PYTHON="NO",
    # A local file can name a server, as a WMS description does. An unusable proxy stops curl.
    CPL_VSIL_CURL_ALLOWED_FILENAME="none",
    GDAL_HTTP_PROXY=UNUSABLE_PROXY,
    GDAL_HTTPS_PROXY=UNUSABLE_PROXY,
)
_READ_OPTIONS = dict(
    GDAL_CACHEMAX=64 * 2**20,  # the default is 5% of the machine's memory
    GDAL_PNG_WHOLE_IMAGE_OPTIM="NO",  # otherwise a truncated PNG is read as partly blank
)
_NO_PROXY_VARIABLES = ("no_proxy", "NO_PROXY")
_VRT_SOURCE = re.compile(r"<Source(?:Filename|Dataset)[^>]*>([^<]*)", re.IGNORECASE)
_REMOTE_PATH = re.compile(
    r"(https?|ftp|s3|dods|dap4)://|/vsi(curl|s3|gs|az|adls|oss|swift|\w*hdfs)"
)

_warnings_lock = threading.RLock()
_no_proxy_lock = threading.Lock()
_no_proxy_users = 0


class GdalRaster(Raster):
    """A raster that reads from an open rasterio dataset."""

    def __init__(self, dataset: DatasetReader, name: str) -> None:
        _check_header(dataset, name)
        self.dataset = dataset
        self.name = name
        self.shape = dataset.shape
        self.block_shape = dataset.block_shapes[0]
        with _report_read_errors(name):
            self.bands = [_describe_band(dataset, index) for index in dataset.indexes]
            self.files = [Path(file) for file in dataset.files]
            compression = dataset.tags(ns="IMAGE_STRUCTURE").get("COMPRESSION", "")
            self.is_lossy = dataset.driver == "JPEG" or compression in ("JPEG", "YCbCr JPEG")
            self.palette = _read_palette(dataset)
            self._band_has_mask = [
                MaskFlags.all_valid not in flags and MaskFlags.alpha not in flags
                for flags in dataset.mask_flag_enums
            ]
            self.is_all_valid = all(MaskFlags.all_valid in f for f in dataset.mask_flag_enums)

    @cached_property
    def georeference(self) -> Georeference | None:
        with without_rasterio_warnings():
            return read_georeference(self.dataset)

    def read(
        self, indexes: Sequence[int], window: Window | None = None
    ) -> tuple[NDArray, NDArray[np.bool_]]:
        with _report_read_errors(self.name):
            if len({self.bands[index - 1].dtype for index in indexes}) == 1:
                values = self.dataset.read(list(indexes), window=window)
            else:  # a VRT can mix dtypes, which rasterio cannot read in one call
                values = np.stack([self.dataset.read(index, window=window) for index in indexes])
            if not any(self._band_has_mask[index - 1] for index in indexes):
                return values, np.broadcast_to(True, values.shape)
            with without_rasterio_warnings():
                return values, self.dataset.read_masks(list(indexes), window=window) > 0


def _check_header(dataset: DatasetReader, name: str) -> None:
    """Refuse a dataset that has no bands, is too large or holds complex numbers."""
    if not dataset.count:
        raise UserError(f"{name} has no bands of its own. Extract one with gdal_translate.")
    if max(dataset.shape) > MAX_SCENE_SIDE or dataset.height * dataset.width > MAX_SCENE_PIXELS:
        raise UserError(
            f"{name} is {dataset.width} x {dataset.height}, past the limit of "
            f"{MAX_SCENE_PIXELS:,} pixels and {MAX_SCENE_SIDE:,} per side. Cut it into parts."
        )
    if any("complex" in dtype for dtype in dataset.dtypes):
        raise UserError(f"{name} holds complex numbers. Convert them to amplitudes.")


def _describe_band(dataset: DatasetReader, index: int) -> Band:
    position = index - 1
    bits = dataset.tags(index, "IMAGE_STRUCTURE").get("NBITS")
    return Band(
        dtype=np.dtype(dataset.dtypes[position]),
        colour=dataset.colorinterp[position].name,
        description=dataset.descriptions[position] or "",
        scale=dataset.scales[position],
        offset=dataset.offsets[position],
        nodata=dataset.nodatavals[position],
        bits=int(bits) if bits else None,
    )


def _read_palette(dataset: DatasetReader) -> NDArray[np.uint8] | None:
    """Read the colour table as N x 4. GDAL also makes one for 1-bit and min-is-white TIFFs."""
    try:
        colours = dataset.colormap(1)
    except ValueError:  # there is no table, which can happen even in a band tagged as palette
        return None
    return np.array([colours[value] for value in range(len(colours))], np.uint8).reshape(-1, 4)


@contextmanager
def open_dataset(path: Path) -> Iterator[DatasetReader]:
    """Open a local file with rasterio, and raise a `UserError` if it cannot be read."""
    with ExitStack() as stack:
        stack.enter_context(gdal_environment())
        with _report_read_errors(str(path)), without_rasterio_warnings():
            local_sources(path)  # refuses a VRT that names a server
            name = str(path.absolute())
            # GDAL accepts only UTF-8 names. Any other file is passed as a stream, without sidecars.
            is_utf_8 = name.encode(errors="replace").decode() == name
            source = path.absolute() if is_utf_8 else stack.enter_context(path.open("rb"))
            dataset = stack.enter_context(rasterio.open(source))
        yield dataset


def gdal_error_message(error: BaseException) -> str:
    """Return GDAL's own message, which rasterio puts at the end of a chain of causes."""
    if error.__cause__:
        return gdal_error_message(error.__cause__)
    return "only local files are read" if UNUSABLE_PROXY in str(error) else first_line(error)


@contextmanager
def _report_read_errors(name: str) -> Iterator[None]:
    """Turn GDAL's errors into a `UserError` that names the file."""
    try:
        yield
    except (UserError, MemoryError):
        raise
    except Exception as error:  # GDAL's errors have no public base class
        message = f"{name} cannot be read ({gdal_error_message(error)}). Replace or remove it."
        raise UserError(message) from error


@contextmanager
def without_rasterio_warnings() -> Iterator[None]:
    """Silence rasterio's warnings about a missing georeference and about nodata with alpha.

    The reader handles both cases. The lock is needed because all threads share Python's filters.
    """
    with _warnings_lock, warnings.catch_warnings():
        warnings.simplefilter("ignore", NotGeoreferencedWarning)
        warnings.simplefilter("ignore", NodataShadowWarning)
        yield


@contextmanager
def gdal_environment() -> Iterator[None]:
    """Run GDAL with a small cache and without network access."""
    with no_proxy_exceptions(), rasterio.Env(**_READ_OPTIONS, **OFFLINE_OPTIONS):
        yield


@contextmanager
def no_proxy_exceptions() -> Iterator[None]:
    """Hide the `no_proxy` environment variable from curl while GDAL is in use.

    curl would bypass the unusable proxy for the hosts listed there. It reads the list from the
    process environment, so this is the one place where the reader changes process-wide state.
    `putenv` does not affect `os.environ`, which Python's own HTTP clients read. The last thread
    to leave restores the variable.
    """
    global _no_proxy_users
    with _no_proxy_lock:
        _no_proxy_users += 1
        for name in os.environ.keys() & _NO_PROXY_VARIABLES:
            os.putenv(name, "")
    try:
        yield
    finally:
        with _no_proxy_lock:
            _no_proxy_users -= 1
            if not _no_proxy_users:
                for name in os.environ.keys() & _NO_PROXY_VARIABLES:
                    os.putenv(name, os.environ[name])


def local_sources(path: Path) -> list[Path]:
    """List a file and, if it is a VRT, all the files that it refers to, recursively.

    A source on a server raises a `UserError`. `OFFLINE_OPTIONS` is not enough, because some GDAL
    drivers have their own network client.
    """
    found: dict[Path, None] = {}  # an ordered set
    pending = [path]
    while pending:
        file = pending.pop()
        if not os.path.isfile(file) or file.resolve() in found:
            continue
        found[file.resolve()] = None
        for source in _read_vrt_sources(file):
            if _REMOTE_PATH.search(source):
                raise UserError(f"{path} names a server ({source:.80}); only local files are read.")
            pending += [Path(source), file.parent / source]
    return list(found)


def _read_vrt_sources(file: Path) -> list[str]:
    """Return the source names in a VRT, or an empty list for any other file."""
    with file.open("rb") as stream:
        head = stream.read(1024)
        if b"<VRTDataset" not in head:
            return []
        text = os.fsdecode(head + stream.read())
    return [html.unescape(source) for source in _VRT_SOURCE.findall(text)]
