"""Opens a local file with GDAL, in bounded memory and off the network."""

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

MAX_SCENE_SIDE, MAX_SCENE_PIXELS = 500_000, 65536 * 65536
_OPTIONS = dict(
    GDAL_CACHEMAX=64 * 2**20,  # otherwise 5% of the machine's memory
    GDAL_PNG_WHOLE_IMAGE_OPTIM="NO",  # or a PNG that is cut short reads as partly blank
)
_warnings_lock = threading.RLock()


@contextmanager
def gdal_environment() -> Iterator[None]:
    with no_proxy_exceptions(), rasterio.Env(**_OPTIONS, **OFFLINE_OPTIONS):
        yield


@contextmanager
def without_rasterio_warnings() -> Iterator[None]:
    """Both are about cases that are handled here. Python's filters are shared by all threads."""
    with _warnings_lock, warnings.catch_warnings():
        warnings.simplefilter("ignore", NotGeoreferencedWarning)
        warnings.simplefilter("ignore", NodataShadowWarning)
        yield


@contextmanager
def open_dataset(path: Path) -> Iterator[DatasetReader]:
    with ExitStack() as stack:
        stack.enter_context(gdal_environment())
        with _reading(str(path)), without_rasterio_warnings():
            local_sources(path)
            # GDAL takes names only in UTF-8. A stream has no name, and so no sidecar files.
            is_utf_8 = str(path.absolute()).encode(errors="replace").decode() == str(
                path.absolute()
            )
            source = path.absolute() if is_utf_8 else stack.enter_context(path.open("rb"))
            dataset = stack.enter_context(rasterio.open(source))
        yield dataset


def gdal_error_message(error: BaseException) -> str:
    """GDAL's own words, which rasterio keeps at the end of a chain of causes."""
    if error.__cause__:
        return gdal_error_message(error.__cause__)
    return "only local files are read" if UNUSABLE_PROXY in str(error) else first_line(error)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (UserError, MemoryError):
        raise
    except Exception as error:  # GDAL's errors have no public base class
        message = f"{name} cannot be read ({gdal_error_message(error)}). Replace or remove it."
        raise UserError(message) from error


class GdalRaster(Raster):
    def __init__(self, dataset: DatasetReader, name: str) -> None:
        _check_header(dataset, name)
        self.dataset, self.name = dataset, name
        self.shape, self.block_shape = dataset.shape, dataset.block_shapes[0]
        with _reading(name):
            self.bands = [_describe_band(dataset, index) for index in dataset.indexes]
            self.files = [Path(file) for file in dataset.files]
            compression = dataset.tags(ns="IMAGE_STRUCTURE").get("COMPRESSION", "")
            self.is_lossy = dataset.driver == "JPEG" or compression in ("JPEG", "YCbCr JPEG")
            self.palette = _read_palette(dataset)
            self._is_masked = [
                not {MaskFlags.all_valid, MaskFlags.alpha} & set(flags)
                for flags in dataset.mask_flag_enums
            ]

    @cached_property
    def georeference(self) -> Georeference | None:
        with without_rasterio_warnings():
            return read_georeference(self.dataset)

    def read(
        self, indexes: Sequence[int], window: Window | None = None
    ) -> tuple[NDArray, NDArray[np.bool_]]:
        with _reading(self.name):
            if len({self.bands[index - 1].dtype for index in indexes}) == 1:
                values = self.dataset.read(list(indexes), window=window)
            else:  # a VRT can mix types
                values = np.stack([self.dataset.read(index, window=window) for index in indexes])
            if not any(self._is_masked[index - 1] for index in indexes):
                return values, np.broadcast_to(True, values.shape)
            with without_rasterio_warnings():
                return values, self.dataset.read_masks(list(indexes), window=window) > 0


def _check_header(dataset: DatasetReader, name: str) -> None:
    if not dataset.count:
        raise UserError(f"{name} has no bands of its own. Extract one with gdal_translate.")
    if max(dataset.shape) > MAX_SCENE_SIDE or dataset.height * dataset.width > MAX_SCENE_PIXELS:
        raise UserError(
            f"{name} is {dataset.width} x {dataset.height}, past the limit of "
            f"{MAX_SCENE_PIXELS:,} pixels and {MAX_SCENE_SIDE:,} a side. Cut it into parts."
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
    """GDAL also gives one to a TIFF of one bit, or in which zero is white."""
    try:
        colours = dataset.colormap(1)
    except ValueError:  # no table, even if the band is called a palette
        return None
    return np.array([colours[value] for value in range(len(colours))], np.uint8).reshape(-1, 4)


UNUSABLE_PROXY = "no-such-scheme://none"
OFFLINE_OPTIONS = dict(
    GDAL_VRT_ENABLE_PYTHON="NO",
    # A service description, such as WMS, names a server. With no usable proxy, curl reaches none.
    CPL_VSIL_CURL_ALLOWED_FILENAME="none",
    GDAL_HTTP_PROXY=UNUSABLE_PROXY,
    GDAL_HTTPS_PROXY=UNUSABLE_PROXY,
)
_PROXY_EXCEPTIONS = ("no_proxy", "NO_PROXY")
_VRT_SOURCE = re.compile(r"<Source(?:Filename|Dataset)[^>]*>([^<]*)", re.IGNORECASE)
_REMOTE = re.compile(r"(https?|ftp|s3|dods|dap4)://|/vsi(curl|s3|gs|az|adls|oss|swift|\w*hdfs)")

_lock = threading.Lock()
_open_files = 0


@contextmanager
def no_proxy_exceptions() -> Iterator[None]:
    """curl goes round the proxy to the hosts that `no_proxy` lists, so hide the list from it.

    `putenv` leaves `os.environ`, which Python's own clients read, as it is.
    """
    global _open_files
    with _lock:
        _open_files += 1
        for name in os.environ.keys() & _PROXY_EXCEPTIONS:
            os.putenv(name, "")
    try:
        yield
    finally:
        with _lock:
            _open_files -= 1
            if not _open_files:
                for name in os.environ.keys() & _PROXY_EXCEPTIONS:
                    os.putenv(name, os.environ[name])


def local_sources(path: Path) -> list[Path]:
    """The file and, for a VRT, all the files it draws on. A source on a server is refused.

    Some of GDAL's drivers have a network client of their own, which its options do not reach.
    """
    found: dict[Path, None] = {}
    waiting = [path]
    while waiting:
        file = waiting.pop()
        if not os.path.isfile(file) or file.resolve() in found:
            continue
        found[file.resolve()] = None
        for source in _sources_named_in(file):
            if _REMOTE.search(source):
                raise UserError(f"{path} names a server ({source:.80}); only local files are read.")
            waiting += [Path(source), file.parent / source]
    return list(found)


def _sources_named_in(file: Path) -> list[str]:
    with file.open("rb") as stream:
        head = stream.read(1024)
        if b"<VRTDataset" not in head:
            return []
        text = os.fsdecode(head + stream.read())
    return [html.unescape(source) for source in _VRT_SOURCE.findall(text)]


reason_of = gdal_error_message  # SHIM
