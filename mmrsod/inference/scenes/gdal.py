"""Opens a local file with GDAL, in bounded memory and off the network."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import rasterio
from rasterio.errors import NotGeoreferencedWarning
from rasterio.io import DatasetReader

_NO_PROXY = "no-such-scheme://none"
_OPTIONS = dict(
    GDAL_CACHEMAX=64 * 2**20,  # otherwise 5% of the machine's memory
    GDAL_DISABLE_READDIR_ON_OPEN="TRUE",  # sidecars are still found, without listing the folder
    GDAL_VRT_ENABLE_PYTHON="NO",
    # A VRT or a service description can name a server. With no usable proxy, curl reaches none.
    CPL_VSIL_CURL_ALLOWED_FILENAME="none",
    GDAL_HTTP_PROXY=_NO_PROXY,
    GDAL_HTTPS_PROXY=_NO_PROXY,
    # By default a JPEG or PNG that is cut short reads as if the rest were blank.
    GDAL_ERROR_ON_LIBJPEG_WARNING="TRUE",
    GDAL_PNG_WHOLE_IMAGE_OPTIM="NO",
)


@contextmanager
def open_dataset(path: Path) -> Iterator[DatasetReader]:
    # Or curl would go straight to these hosts.
    exempt = {name: os.environ.pop(name) for name in ("no_proxy", "NO_PROXY") if name in os.environ}
    try:
        with warnings.catch_warnings(), rasterio.Env(**_OPTIONS):
            warnings.simplefilter("ignore", NotGeoreferencedWarning)
            with rasterio.open(path.absolute()) as dataset:
                yield dataset
    finally:
        os.environ.update(exempt)


def reason_of(error: BaseException) -> str:
    """GDAL's own words, which rasterio keeps at the end of a chain of causes."""
    if error.__cause__:
        return reason_of(error.__cause__)
    return (
        "it names a server, and only local files are read"
        if _NO_PROXY in str(error)
        else str(error).strip()[:300]
    )
