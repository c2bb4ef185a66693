"""Writes a file so that a kill at any moment leaves the old version or the new one."""

import os
import shutil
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


@contextmanager
def scratch_folder(path: Path) -> Iterator[Path]:
    """A hidden folder in which to make `path`. What a killed run left there is cleared."""
    folder = partial_path(path)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def publish(finished: dict[Path, Path], stale: list[Path]) -> None:
    """Move files to their keys, in order, once all are on the disk and `stale` ones are gone."""
    for path, source in finished.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with source.open("r+b") as file:
            os.fsync(file.fileno())
    for path in stale:
        path.unlink(missing_ok=True)
    for path, source in finished.items():
        source.replace(path)
