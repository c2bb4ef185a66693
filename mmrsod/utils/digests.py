"""Names content by its SHA-256."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

_CHUNK_BYTES = 2**20


def digest_of_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest_of_file(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            digest.update(chunk)
    return digest.hexdigest()


def find_copies(files: Sequence[Path], originals: Sequence[Path]) -> dict[Path, Path]:
    """Each of `files` that has an original's very bytes, with that original."""
    sizes = {path: path.stat().st_size for path in (*files, *originals)}
    shared = {sizes[path] for path in files} & {sizes[path] for path in originals}
    digests = {path: digest_of_file(path) for path, size in sizes.items() if size in shared}
    by_digest = {digests[path]: path for path in originals if path in digests}
    return {path: by_digest[digests[path]] for path in files if digests.get(path) in by_digest}


def digest_of_values(*values: object) -> str:
    """Of anything that JSON holds, or whose `str` says all about it."""
    return digest_of_bytes(json.dumps(values, sort_keys=True, default=str).encode())


def digest_of_location(path: Path) -> str:
    """Tells one input from another without giving its path away."""
    return digest_of_bytes(bytes(path.resolve()))[:16]
