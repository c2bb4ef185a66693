"""Read an image on a server by windows, while GDAL stays offline for every local file.

GDAL's options are shared by the whole process when rasterio sets them in the main thread, but are
private to any other thread. So each URL gets a thread of its own, which alone may use the network,
and which opens nothing else.
"""

import logging
import os
import re
import threading
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TypeVar

import numpy as np
import rasterio
from numpy.typing import NDArray
from rasterio.io import DatasetReader
from rasterio.session import DummySession
from rasterio.windows import Window

from mmrsod.imaging.gdal import GdalRaster, gdal_error_message, without_rasterio_warnings
from mmrsod.imaging.photos import apply_orientation
from mmrsod.imaging.rasters import Georeference, Raster
from mmrsod.imaging.urls import Url
from mmrsod.utils.errors import UserError
from mmrsod.utils.files import digest_of_values

# Formats that hold their own pixels. A VRT on a server could name local files or other servers.
_DRIVERS = ["GTiff", "JP2OpenJPEG", "JPEG", "PNG", "WEBP"]
_DEFAULT_OPTIONS = dict(  # environment variables of the same names take priority
    GDAL_HTTP_CONNECTTIMEOUT="30",
    GDAL_HTTP_LOW_SPEED_TIME="60",  # without these two, a stalled server blocks the run for ever
    GDAL_HTTP_LOW_SPEED_LIMIT="1",
    GDAL_HTTP_MAX_RETRY="2",
    GDAL_HTTP_RETRY_DELAY="1",
)
# GDAL's other messages quote parts of the URL, cut at any point, so they cannot be shown.
_SAFE_REASON = re.compile(
    r"HTTP response code: \d+|CURL error: [^?@]*$|Range downloading not supported"
)
_READ_FAILURE = re.compile(r"IO error|(Failed to|Can ?not) read", re.IGNORECASE)  # libtiff's words
_RASTERIO_LOGGERS = ("env", "_env", "_err", "_base", "_io")
_MAX_BLOCKS_IN_FINGERPRINT = 4096

Result = TypeVar("Result")

_url_thread = threading.local()  # has `messages` only in the thread of a URL


@contextmanager
def open_url(url: Url) -> Iterator[Raster]:
    """Open an image on a server as an upright `Raster`, which any thread may read."""
    for name in _RASTERIO_LOGGERS:
        logging.getLogger(f"rasterio.{name}").addFilter(_divert_log_record)
    with ThreadPoolExecutor(1) as thread:
        resources = ExitStack()
        try:
            raster = RemoteRaster(url, thread, resources)
            yield apply_orientation(raster, raster.orientation)
        finally:
            thread.submit(resources.close).result()


def _divert_log_record(record: logging.LogRecord) -> bool:
    """Keep rasterio's log records about a URL, which quote its secrets, out of the user's log."""
    if not hasattr(_url_thread, "messages"):
        return True
    if record.levelno >= logging.INFO:
        _url_thread.messages.append(record.getMessage())
    return False


@contextmanager
def _requiring_whole_header() -> Iterator[None]:
    """Raise an error if a part of a TIFF's header does not arrive.

    GDAL only logs that, and carries on without the georeference, the nodata value or the mask.
    """
    logger = logging.getLogger("rasterio._env")
    with without_rasterio_warnings():  # its lock also keeps other URLs from changing the level
        level = logger.level
        logger.setLevel(min(logger.getEffectiveLevel(), logging.INFO))  # that of GDAL's errors
        try:
            yield
        finally:
            logger.setLevel(level)
    if any(map(_READ_FAILURE.search, _url_thread.messages)):
        raise OSError("a part of its header is missing")


class RemoteRaster(Raster):
    """A raster on a server. Every GDAL call runs in `thread`, which must also close `resources`."""

    is_remote = True

    def __init__(self, url: Url, thread: ThreadPoolExecutor, resources: ExitStack) -> None:
        self.name = str(url)
        self._url, self._thread = url, thread
        self._call(
            lambda: self._open(resources), "it is incomplete, or not a TIFF, JPEG 2000 or photo"
        )

    def _open(self, resources: ExitStack) -> None:
        _url_thread.messages = []
        # Without a session of rasterio's, GDAL itself looks for AWS credentials, and only for s3.
        resources.enter_context(rasterio.Env(DummySession(), **_online_options(self._url)))
        with _requiring_whole_header():
            dataset = resources.enter_context(DatasetReader(self._url.gdal_path, driver=_DRIVERS))
            self._raster = raster = GdalRaster(dataset, self.name)
            self._georeference = raster.georeference
        self.shape, self.block_shape, self.bands = raster.shape, raster.block_shape, raster.bands
        self.palette, self.is_lossy = raster.palette, raster.is_lossy
        self.orientation = int(dataset.tags().get("EXIF_Orientation", 1))

    @property
    def georeference(self) -> Georeference | None:
        return self._georeference

    def read(
        self, indexes: Sequence[int], window: Window | None = None
    ) -> tuple[NDArray, NDArray[np.bool_]]:
        return self._call(lambda: self._raster.read(indexes, window))

    @cached_property
    def fingerprint(self) -> str:
        """Return a digest that changes with the pixels, without downloading them.

        The positions of a compressed TIFF's blocks depend on its content. Any other file counts
        as changed in every run.
        """
        return digest_of_values(self._url.path.parts[1:], self._call(self._list_blocks))

    def _list_blocks(self) -> object:
        dataset = self._raster.dataset
        if dataset.driver != "GTiff" or not dataset.compression:
            return self._url.token
        rows, columns = -(-np.array(self.shape) // self.block_shape)
        count = rows * columns
        numbers = np.linspace(0, count - 1, min(count, _MAX_BLOCKS_IN_FINGERPRINT)).astype(int)
        return [
            dataset.get_tag_item(f"BLOCK_{item}_{n % columns}_{n // columns}", "TIFF", band)
            for band in {1, dataset.count}
            for n in numbers
            for item in ("OFFSET", "SIZE")
        ]

    def _call(
        self, function: Callable[[], Result], usual_reason: str = "a part is missing or damaged"
    ) -> Result:
        """Run a function in the URL's thread, and raise its error without the URL's secrets."""
        future = self._thread.submit(function)
        error = future.exception()
        is_own_error = isinstance(error, UserError) and not error.__cause__
        if error is None or is_own_error or isinstance(error, MemoryError):
            return future.result()
        reason = gdal_error_message(error)
        advice = "Check the connection and the URL, and that any signature has not expired."
        if self._url.scheme == "s3":
            advice = "Check the URL and the AWS credentials, or set AWS_NO_SIGN_REQUEST=YES."
        else:
            match = _SAFE_REASON.search(reason)
            reason = match[0] if match else usual_reason
        raise UserError(f"{self.name} cannot be read ({reason}). {advice}")


def _online_options(url: Url) -> dict[str, str]:
    """Return GDAL's options for reading this URL. They override `gdal.OFFLINE_OPTIONS`."""
    proxy = _find_proxy(url)
    return {name: os.environ.get(name, value) for name, value in _DEFAULT_OPTIONS.items()} | dict(
        CPL_VSIL_CURL_ALLOWED_FILENAME=url.gdal_path,
        GDAL_HTTP_PROXY=proxy,
        GDAL_HTTPS_PROXY=proxy,
        GDAL_DISABLE_READDIR_ON_OPEN="EMPTY_DIR",  # do not ask for sidecar files
        CPL_VSIL_CURL_NON_CACHED="/vsi",  # or a failure or an old version would be remembered
        GDAL_NUM_THREADS="1",  # GDAL's own threads would be offline
        GDAL_PNG_WHOLE_IMAGE_OPTIM="NO",  # otherwise a truncated PNG is read as partly blank
        GDAL_ERROR_ON_LIBJPEG_WARNING="YES",  # and so is a truncated JPEG
    )


def _find_proxy(url: Url) -> str:
    """Return the user's proxy for this URL, or "" for none.

    curl cannot choose it, because `gdal.no_proxy_exceptions` may be hiding `no_proxy` from curl.
    """
    scheme, host = url.scheme, url.host
    if scheme == "s3":
        scheme = "http" if os.environ.get("AWS_HTTPS", "").upper() == "NO" else "https"
        host = os.environ.get("AWS_S3_ENDPOINT", "s3.amazonaws.com").rpartition("://")[2]
    if proxy := os.environ.get(f"GDAL_{scheme.upper()}_PROXY") or os.environ.get("GDAL_HTTP_PROXY"):
        return proxy
    proxies = {} if urllib.request.proxy_bypass(host) else urllib.request.getproxies()
    return proxies.get(scheme) or proxies.get("all", "")
