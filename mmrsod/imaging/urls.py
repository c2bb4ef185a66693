"""`Url`, an image on a server that the user has named.

The reader uses the network only for a `Url`, never for a string or a path. Make one only from an
argument of the user's, and never from the contents of a file.
"""

import os
import re
import uuid
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

from mmrsod.utils.errors import UserError
from mmrsod.utils.files import digest_of_values

_SCHEMES = ("https", "http", "s3")
# The query parameters that change when AWS, Google Cloud, Azure or a CDN signs a URL again.
_SIGNATURE_PARAMETER = re.compile(
    r"(x-amz-[\w-]+|x-goog-[\w-]+|awsaccesskeyid|googleaccessid|signature|expires|policy"
    r"|key-pair-id|(access_)?token|sig|s[eiprtvs]|sip|spr|srt|sk[a-z]+)=",
    re.IGNORECASE,
)
_UNSAFE_IN_FILE_NAMES = re.compile(r'[\x00-\x1f\\/:*?"<>|]|^\.+$')

Other = TypeVar("Other")


class Url:
    """The address of an image. Printing it shows neither its query nor its user name and password.

    Attributes:
        scheme: `https`, `http` or `s3`.
        host: The server with its port, or the bucket.
        gdal_path: What GDAL opens. It holds the secrets, so it must never be shown or stored.
        path: A made-up local path, from which the results get their names. It tells different
            images apart, and stays the same when a URL is signed again.
        name, stem, suffix: Those of `path`.
        token: A random value, which stands for content that cannot be identified.
        renderings: What `ImageReader` has measured, so that reopening downloads no new sample.
    """

    def __init__(self, text: str) -> None:
        try:
            parts = urlsplit(text)
            is_valid = bool(parts.hostname) and parts.port != 0
        except ValueError:  # such as a password with a "/" in it
            is_valid = False
        if not is_valid:
            raise UserError("A URL has no valid host. Check it, and percent-encode any password.")
        if parts.scheme not in _SCHEMES:
            raise UserError(f"{parts.scheme}:// is not read. Give an https, http or s3 URL.")
        if parts.scheme == "s3" and (parts.query or "@" in parts.netloc):
            raise UserError(
                "An s3 URL is only s3://BUCKET/KEY. Set AWS_ACCESS_KEY_ID and "
                "AWS_SECRET_ACCESS_KEY in the environment, or give a signed https URL."
            )
        self.scheme, self.host = parts.scheme, parts.netloc.rpartition("@")[2]
        if self.scheme == "s3":
            key = "".join(text.partition(self.host + "/")[2:])  # a key is not percent-encoded
            self._address, names = f"s3://{self.host}/{key}", key.split("/")
            self.gdal_path = f"/vsis3/{self.host}/{key}"
        else:
            self._address = f"{self.scheme}://{self.host}{parts.path}"
            names = [unquote(name) for name in parts.path.split("/")]
            self.gdal_path = "/vsicurl/" + parts._replace(fragment="").geturl().replace(" ", "%20")
        if not names[-1]:
            raise UserError(f"{self} names no file. Give the URL of each image.")

        query = [item for item in parts.query.split("&") if not _SIGNATURE_PARAMETER.match(item)]
        if any(query):  # it may choose the image, as in "download?id=7"
            names.insert(-1, digest_of_values(sorted(query))[:8])
        names = [_UNSAFE_IN_FILE_NAMES.sub("_", name) for name in (self.host, *names)]
        self.path = Path(os.path.abspath(os.sep), self.scheme, *names)
        self.name, self.stem, self.suffix = self.path.name, self.path.stem, self.path.suffix
        self.token = uuid.uuid4().hex
        self.renderings: dict[tuple[int, ...], Any] = {}

    def __repr__(self) -> str:
        return self._address


def parse_source(source: "str | os.PathLike[str] | Other") -> "Url | Path | Other":
    """Turn the user's text into a `Url` or a `Path`. Anything else is returned as it is."""
    if isinstance(source, str) and re.match(r"[A-Za-z][A-Za-z0-9+]+://", source):
        return Url(source)
    if not isinstance(source, str | os.PathLike):
        return source
    path = Path(source).expanduser()
    if path.parts and path.parts[0] in [f"{scheme}:" for scheme in _SCHEMES]:
        raise UserError("A URL was given as a Path, or lacks a slash. Give it as a whole string.")
    return path
