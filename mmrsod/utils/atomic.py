"""Writes a file so that a kill at any moment leaves the old version or the new one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def partial_path(path: Path) -> Path:
    """Where a file lies while it is being written: hidden, and with another suffix."""
    return path.with_name(f".{path.name}.partial")


@contextmanager
def atomic_write(path: Path, sync: bool = True) -> Iterator[BinaryIO]:
    """Yield a hidden file beside `path`, which takes its name once it is whole.

    `sync` also waits for the disk, which guards against a power cut but is slow for many files.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = partial_path(path)
    try:
        with partial.open("wb") as file:
            yield file
            if sync:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
