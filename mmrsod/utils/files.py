"""File helpers: atomic writes, SHA-256 digests, and locks that work on network disks."""

import hashlib
import json
import os
import stat
import sys
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from mmrsod.utils.errors import UserError

if TYPE_CHECKING:
    from filelock import BaseFileLock

_CHUNK_BYTES = 2**20
_POLL_SECONDS = 0.005
_MAX_MARKER_WAIT_SECONDS = 120  # a killed process may have left the marker behind


def partial_path(path: Path) -> Path:
    """Return the hidden file that `atomic_write` fills before renaming it to `path`."""
    return path.with_name(f".{path.name}.partial")


@contextmanager
def atomic_write(path: Path, sync: bool = True) -> Iterator[BinaryIO]:
    """Open `path` for writing, so that a kill leaves either the old file or the new one.

    This replaces any file at `path`. Results that users keep go through `mmrsod.outputs`.

    Args:
        path: The file to write. Its folder is created if it is missing.
        sync: Wait for the disk, which guards against a power cut but is slow for many files.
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


def write_verified(path: Path, content: bytes) -> None:
    """Write a file, wait for the disk, and raise OSError unless it reads back the same."""
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if path.read_bytes() != content:
        raise OSError("it reads back differently")


def make_unique_folder(parent: Path, prefix: str = "") -> Path:
    """Create a folder with a random name, and return it."""
    # Not `mkdtemp`: on Windows its ACL is owner-only, and files keep that when they are moved.
    folder = parent / f"{prefix}{uuid.uuid4().hex[:12]}"
    folder.mkdir()
    return folder


def make_subfolder(path: Path) -> None:
    """Create a folder if it is missing, writable by every account that can write to its parent."""
    try:
        path.mkdir()
    except FileExistsError:
        if not path.is_dir():
            raise
        return
    parent = path.parent.stat()
    is_shared = parent.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    if not is_shared or sys.platform == "win32":  # Windows inherits the parent's ACL
        return
    # The umask would keep other accounts out. With setgid, new files get the group too.
    bits = parent.st_mode & (stat.S_IRWXO | stat.S_ISVTX)
    try:
        os.chown(path, -1, parent.st_gid, follow_symlinks=False)
        bits |= parent.st_mode & stat.S_IRWXG | stat.S_ISGID
    except OSError:  # we are not in that group, so our own group gets what everyone has
        bits |= (parent.st_mode & stat.S_IRWXO) << 3
    with suppress(OSError):  # some file systems have no permissions
        path.chmod(stat.S_IMODE(path.stat().st_mode) | bits)


def digest_of_bytes(content: bytes) -> str:
    """Return the SHA-256 of `content` in hexadecimal."""
    return hashlib.sha256(content).hexdigest()


def digest_of_file(path: Path) -> str:
    """Return the SHA-256 of a file's content in hexadecimal."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            digest.update(chunk)
    return digest.hexdigest()


def digest_of_values(*values: object) -> str:
    """Return the SHA-256 of the values as JSON, using `str` for what JSON cannot hold."""
    return digest_of_bytes(json.dumps(values, sort_keys=True, default=str).encode())


def digest_of_location(path: Path) -> str:
    """Return a short digest of an absolute path, which identifies it without revealing it."""
    return digest_of_bytes(bytes(path.resolve()))[:16]


def size_and_mtime(path: Path) -> tuple[int, int] | None:
    """Return what shows cheaply that a file has changed, or None if there is no such file."""
    return (path.stat().st_size, path.stat().st_mtime_ns) if os.path.isfile(path) else None


def find_copies(files: Sequence[Path], originals: Sequence[Path]) -> dict[Path, Path]:
    """Map each of `files` that is a byte-for-byte copy of an original to that original."""
    sizes = {path: path.stat().st_size for path in (*files, *originals)}
    shared_sizes = {sizes[path] for path in files} & {sizes[path] for path in originals}
    digests = {path: digest_of_file(path) for path, size in sizes.items() if size in shared_sizes}
    by_digest = {digests[path]: path for path in originals if path in digests}
    return {path: by_digest[digests[path]] for path in files if digests.get(path) in by_digest}


def acquire_lock(path: Path, wait: bool = True) -> "BaseFileLock":
    """Lock `path` and return the lock, which any thread may release.

    Where the file system cannot lock, as on NFS without its lock daemon, a marker file beside
    `path` is the lock.

    Raises:
        filelock.Timeout: Another process holds it, and `wait` is false. The error's `lock_file`
            is the marker, if one is in use.
    """
    from filelock import FileLock, Timeout  # slow to import

    mode = path.parent.stat().st_mode & 0o666 | 0o600
    lock = FileLock(path, mode=mode, thread_local=False)
    try:
        lock.acquire(-1 if wait else 0, _POLL_SECONDS)
    except Timeout:
        raise
    except (OSError, NotImplementedError):  # older releases of filelock raise the latter
        return _acquire_marker(_marker_path(path), wait)
    return lock


@contextmanager
def holding_lock(path: Path) -> Iterator[None]:
    """Wait for the lock of `acquire_lock`, and hold it during the block."""
    lock = acquire_lock(path)
    try:
        yield
    finally:
        lock.release()


def may_be_locked(path: Path) -> bool:
    """Return False only if it is certain that no process holds the lock of `acquire_lock`."""
    from filelock import FileLock, SoftFileLock

    marker = _marker_path(path)
    if not (os.path.lexists(marker) or os.path.lexists(path)):
        return False  # trying the lock would create its file, in a folder that is being removed
    try:
        lock = SoftFileLock(marker) if marker.exists() else FileLock(path)
        with lock.acquire(timeout=0):
            return False
    except (OSError, NotImplementedError):
        return True


def _marker_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.held")


def _acquire_marker(marker: Path, wait: bool) -> "BaseFileLock":
    """Lock by creating a marker file, which needs no support from the file system."""
    from filelock import SoftFileLock, Timeout

    lock = SoftFileLock(marker, thread_local=False)
    try:
        lock.acquire(_MAX_MARKER_WAIT_SECONDS if wait else 0, _POLL_SECONDS)
    except Timeout as error:
        if not wait:
            raise
        raise UserError(
            f"{marker} says that another run is writing here. If none is, delete that file."
        ) from error
    return lock
