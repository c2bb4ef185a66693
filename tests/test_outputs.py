"""Writing results on a disk that cannot lock files, and in a folder that several accounts share."""

import errno
import os
import stat
import sys
import tempfile
from pathlib import Path

import pytest
from filelock import Timeout

from mmrsod.outputs import OutputFolder, plan_record, write_files
from mmrsod.utils.files import acquire_lock

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs flock and Unix permissions")


@pytest.fixture(params=[errno.ENOLCK, errno.EOPNOTSUPP, errno.EINVAL, errno.ENOSYS])
def without_locks(request, monkeypatch):
    def flock(*_):
        raise OSError(request.param, os.strerror(request.param))

    monkeypatch.setattr("fcntl.flock", flock)


@pytest.mark.filterwarnings("ignore:flock not supported")
def test_two_runs_write_to_a_disk_without_locks(without_locks, tmp_path):
    with (
        OutputFolder(tmp_path) as first,
        first.staging(plan_record("a", {"a.txt": None})) as staging,
    ):
        staging.write("a.txt", b"a")
        for content in b"old", b"new":  # this run must leave the first one's staged files alone
            write_files(tmp_path, "b", {"b.txt": content})
    assert [(tmp_path / name).read_bytes() for name in ("a.txt", "b.txt")] == [b"a", b"new"]
    assert not list(tmp_path.glob(".mmrsod/drafts-*"))


@pytest.mark.filterwarnings("ignore:flock not supported")
def test_a_lock_keeps_others_out_on_a_disk_without_locks(without_locks, tmp_path):
    lock = acquire_lock(tmp_path / "lock")
    with pytest.raises(Timeout):
        acquire_lock(tmp_path / "lock", wait=False)
    lock.release()
    acquire_lock(tmp_path / "lock", wait=False).release()


@pytest.fixture
def umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def test_files_are_staged_in_ordinary_folders(tmp_path, umask):
    """Windows gives a folder of mode 700 an owner-only ACL, which files keep when moved out."""
    with (
        OutputFolder(tmp_path) as output,
        output.staging(plan_record("a", {"a.txt": None})) as staging,
    ):
        staging.write("a.txt", b"")
        for folder in staging.folder, staging.folder.parent:
            assert stat.S_IMODE(folder.stat().st_mode) == 0o755


@pytest.mark.parametrize(
    "mode, expected", [(0o700, 0o755), (0o755, 0o755), (0o775, 0o775), (0o1777, 0o1777)]
)
def test_only_a_shared_folder_gets_shared_subfolders(tmp_path, umask, mode, expected):
    tmp_path.chmod(mode)
    write_files(tmp_path, "a", {"masks/a.txt": b""})
    for name in ".mmrsod", "masks":
        assert (tmp_path / name).stat().st_mode & 0o1777 == expected
    assert (tmp_path / ".mmrsod/lock").stat().st_mode & 0o777 == expected & 0o666
    assert (tmp_path / "masks/a.txt").stat().st_mode & 0o777 == 0o644


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="only root changes user")
@pytest.mark.parametrize("mode, group", [(0o777, 0), (0o1777, 0), (0o2775, 60000), (0o770, 60000)])
def test_a_second_account_writes_to_the_same_folder(umask, mode, group):
    def write_as(user, folder):
        if not (child := os.fork()):
            status = 1
            try:
                os.setgroups([60000])
                os.setgid(user)
                os.setuid(user)
                write_files(folder, str(user), {f"masks/{user}.txt": b""})
                status = 0
            finally:
                os._exit(status)
        return os.waitpid(child, 0)[1]

    with tempfile.TemporaryDirectory() as name:  # pytest's own folders are closed to other users
        write_files(Path(name, "own"), "a", {"a.txt": b""})  # as may be the modules that it loads
        os.chown(name, 0, group)
        Path(name).chmod(mode)
        assert [write_as(user, Path(name)) for user in (60001, 60002)] == [0, 0]
        assert sorted(os.listdir(Path(name, "masks"))) == ["60001.txt", "60002.txt"]
