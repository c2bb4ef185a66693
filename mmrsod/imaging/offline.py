"""Keeps GDAL off the network, whatever a local file asks of it."""

import html
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mmrsod.utils.errors import UserError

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
