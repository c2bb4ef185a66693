"""File locks and subfolders that work on network disks and in folders that accounts share."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout

from mmrsod.utils.errors import UserError

_POLL_SECONDS = 0.005
_MAX_MARKER_WAIT_SECONDS = 120  # a killed process may have left the marker behind


def acquire_lock(path: Path, wait: bool = True) -> BaseFileLock:
    """Lock `path` and return the lock, which any thread may release.

    Where the file system cannot lock, as on NFS without its lock daemon, a marker file beside
    `path` is the lock.

    Raises:
        filelock.Timeout: Another process holds it, and `wait` is false. The error's `lock_file`
            is the marker, if one is in use.
    """
    mode = path.parent.stat().st_mode & 0o666 | 0o600
    lock: BaseFileLock = FileLock(path, mode=mode, thread_local=False)
    try:
        lock.acquire(-1 if wait else 0, _POLL_SECONDS)
    except Timeout:
        raise
    except (OSError, NotImplementedError):  # the latter is from older releases of filelock
        return _acquire_marker(_marker_of(path), wait)
    return lock


def _marker_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.held")


def _acquire_marker(marker: Path, wait: bool) -> BaseFileLock:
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


def may_be_locked(path: Path) -> bool:
    """Return False only if it is certain that no process holds the lock of `acquire_lock`."""
    marker = _marker_of(path)
    if not (os.path.lexists(marker) or os.path.lexists(path)):
        return False  # trying the lock would make its file, in a folder that is being removed
    try:
        with (SoftFileLock(marker) if marker.exists() else FileLock(path)).acquire(0):
            return False
    except (OSError, NotImplementedError):
        return True


def make_subfolder(path: Path) -> None:
    """Make a folder if it is missing, writable by every account that can write to its parent."""
    try:
        path.mkdir()
    except FileExistsError:
        if not path.is_dir():
            raise
        return
    parent = path.parent.stat()
    is_shared = parent.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    if is_shared and sys.platform != "win32":  # where the parent's ACL is inherited
        # The umask would keep the others out. With setgid, the files in it get the group too.
        bits = parent.st_mode & (stat.S_IRWXO | stat.S_ISVTX)
        try:
            os.chown(path, -1, parent.st_gid, follow_symlinks=False)
            bits |= parent.st_mode & stat.S_IRWXG | stat.S_ISGID
        except OSError:  # we are not in that group, so our own gets what everyone has
            bits |= (parent.st_mode & stat.S_IRWXO) << 3
        with suppress(OSError):  # the disk has no permissions
            path.chmod(stat.S_IMODE(path.stat().st_mode) | bits)
