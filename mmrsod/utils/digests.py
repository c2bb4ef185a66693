"""Names content by its SHA-256."""

import hashlib
import json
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


def digest_of_values(*values: object) -> str:
    """Of anything that JSON holds, or whose `str` says all about it."""
    return digest_of_bytes(json.dumps(values, sort_keys=True, default=str).encode())


def digest_of_location(path: Path) -> str:
    """Tells one input from another without giving its path away."""
    return digest_of_bytes(bytes(path.resolve()))[:16]
