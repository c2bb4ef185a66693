"""Opens a local file with GDAL, in bounded memory and off the network."""

import html
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import rasterio
from rasterio.errors import NotGeoreferencedWarning
from rasterio.io import DatasetReader

from mmrsod.errors import UserError, first_line

_VRT_SOURCE = re.compile(r"<Source(?:Filename|Dataset)[^>]*>([^<]*)", re.IGNORECASE)
_REMOTE = re.compile(r"(https?|ftp|s3|dods|dap4)://|/vsi(curl|s3|gs|az|adls|oss|swift|\w*hdfs)")
_NO_PROXY = "no-such-scheme://none"
_OPTIONS = dict(
    GDAL_CACHEMAX=64 * 2**20,  # otherwise 5% of the machine's memory
    GDAL_DISABLE_READDIR_ON_OPEN="TRUE",  # sidecars are still found, without listing the folder
    GDAL_VRT_ENABLE_PYTHON="NO",
    # A service description, such as WMS, names a server. With no usable proxy, curl reaches none.
    CPL_VSIL_CURL_ALLOWED_FILENAME="none",
    GDAL_HTTP_PROXY=_NO_PROXY,
    GDAL_HTTPS_PROXY=_NO_PROXY,
    # By default a JPEG or PNG that is cut short reads as if the rest were blank.
    GDAL_ERROR_ON_LIBJPEG_WARNING="TRUE",
    GDAL_PNG_WHOLE_IMAGE_OPTIM="NO",
)


@contextmanager
def open_dataset(path: Path) -> Iterator[DatasetReader]:
    _check_sources_are_local(path, path, set())
    with warnings.catch_warnings(), rasterio.Env(**_OPTIONS):
        warnings.simplefilter("ignore", NotGeoreferencedWarning)
        with rasterio.open(path.absolute()) as dataset:
            yield dataset


def _check_sources_are_local(scene: Path, file: Path, seen: set[Path]) -> None:
    """Some of GDAL's drivers have a network client of their own, which its options do not reach."""
    if not os.path.isfile(file) or file.resolve() in seen:
        return
    seen.add(file.resolve())
    with file.open("rb") as stream:
        if b"<VRTDataset" not in (head := stream.read(1024)):
            return
        text = os.fsdecode(head + stream.read())
    for source in map(html.unescape, _VRT_SOURCE.findall(text)):
        if _REMOTE.search(source):
            raise UserError(f"{scene} names a server ({source:.80}); only local files are read.")
        for inner in (Path(source), file.parent / source):
            _check_sources_are_local(scene, inner, seen)


def reason_of(error: BaseException) -> str:
    """GDAL's own words, which rasterio keeps at the end of a chain of causes."""
    if error.__cause__:
        return reason_of(error.__cause__)
    return "only local files are read" if _NO_PROXY in str(error) else first_line(error)
