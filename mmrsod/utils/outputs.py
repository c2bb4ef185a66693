"""The one way out: locks, writes, verifies and renames, and never replaces what it did not write.

A folder's hidden `.mmrsod` holds its lock, one record per result, and each live run's drafts.
"""

import json
import os
import shutil
import threading
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from mmrsod.utils.digests import digest_of_bytes, digest_of_file, digest_of_values
from mmrsod.utils.errors import UserError
from mmrsod.utils.locks import acquire_lock, make_subfolder, may_be_locked
from mmrsod.utils.records import Record, Result, read_record
from mmrsod.utils.replacing import digest_unless_open, plan_changes

BOOKKEEPING = ".mmrsod"
_RECENT_FILES = 1024


class Drafts:
    """Where a result's files are made. Any other file in `folder` is thrown away."""

    def __init__(self, folder: Path, names: list[str]) -> None:
        self.folder = folder
        self.sidecars: list[str] = []
        self._digests: dict[str, str] = {}  # of those that are known to be on the disk
        # A library may take names only in ASCII, or read its format from the suffix.
        self._paths = {name: folder / f"{i}{Path(name).suffix}" for i, name in enumerate(names)}

    def path(self, name: str) -> Path:
        """For a library to write to. Whoever calls it reads the file back."""
        return self._paths[name]

    def write(self, name: str, content: bytes) -> None:
        """The file's whole and final content."""
        self._digests[name] = _write_verified(self._paths[name], content)

    def seal(self, name: str) -> str:
        """Wait until the file is on the disk, and return its digest."""
        if name not in self._digests:
            with self._paths[name].open("r+b") as file:
                os.fsync(file.fileno())
            self._digests[name] = digest_of_file(self._paths[name])
        return self._digests[name]

    def keep_sidecar(self, name: str, suffix: str) -> None:
        """Make a file that a library may have put beside a draft part of the result."""
        sidecar = Path(f"{self.path(name)}{suffix}")
        if sidecar.exists():
            self._paths[name + suffix] = sidecar
            self.sidecars.append(name + suffix)


class OutputFolder:
    """Threads and processes may share a folder. Nothing is made in it before the first write."""

    def __init__(self, path: Path, inputs: Iterable[Path] = ()) -> None:
        """`inputs` are never replaced or removed, even if they are earlier results."""
        self.path = path
        self._inputs = {os.path.realpath(source) for source in inputs}
        self._bookkeeping = path / BOOKKEEPING
        self._thread_lock = threading.RLock()
        self._cleanup = ExitStack()
        self._run_folder: Path | None = None
        self._digest_at = lru_cache(_RECENT_FILES)(lambda path, version: digest_of_file(path))

    def __enter__(self) -> "OutputFolder":
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()
        self._run_folder = None

    def is_current(self, result: Result) -> bool:
        """Whether all its files are there, made from the same input and settings."""
        record = self.record_of(result)
        if any(record.recipes.get(name) != result.recipe(name) for name in result.files):
            return False
        if not all((self.path / name).is_file() for name in result.files):
            return False
        for name, earlier in record.replaced.items():  # left by a kill between two renames
            path = self.path / name
            differs = earlier != record.digests.get(name)
            if differs and path.is_file() and digest_of_file(path) == earlier:
                return False
        return True

    def check(self, result: Result) -> None:
        """Refuse, before the work, what `writing` would refuse after it."""
        self.outdated_by(result)

    def outdated_by(self, result: Result) -> list[str]:
        """The earlier files that writing it removes, or replaces with something else."""
        paths = self._record_path(result.key), *(self.path / name for name in result.files)
        if self.path.is_dir() and not any(map(os.path.lexists, paths)):
            return []  # as for most, so spare them the lock
        with self._locked() if self._bookkeeping.is_dir() else ExitStack():
            record = self.record_of(result)
            changes = plan_changes(self.path, result, record, self._inputs, self._recent_digest)
        changed = [n for n in changes.replaced if record.recipes.get(n) != result.recipe(n)]
        return [*changed, *changes.removed]

    @contextmanager
    def writing(self, result: Result) -> Iterator[Drafts]:
        """Yield a place for the result's files, which take their names if the block ends well."""
        self.check(result)
        try:
            folder = _make_unique_folder(self._open_run_folder())
            try:
                drafts = Drafts(folder, list(result.files))
                yield drafts
                files = dict.fromkeys(drafts.sidecars) | result.files
                self._publish(replace(result, files=files), drafts)
            finally:
                shutil.rmtree(folder, ignore_errors=True)
        except OSError as error:
            first = self.path / next(reversed(result.files), "")
            raise UserError(
                f"{first} could not be written ({error.strerror or error}). Check that the folder "
                "can be written to, and that its disk has room."
            ) from error

    def write(self, result: Result, contents: Mapping[str, bytes]) -> None:
        with self.writing(result) as drafts:
            for name in result.files:
                drafts.write(name, contents[name])

    def superseded(self, result: Result, keys: Iterable[str]) -> list[Result]:
        """What the same input left under other keys. Writing one removes it if it is outdated."""
        taken = [key for key in keys if key != result.key and self._record_path(key).exists()]
        others = [replace(result, key=key, files={}) for key in taken]
        return [other for other in others if self.record_of(other).origin == result.origin]

    def edited_files(self, result: Result) -> list[str]:
        digests = self.record_of(result).digests
        return [n for n in result.files if digest_unless_open(self.path / n) != digests.get(n)]

    def _recent_digest(self, path: Path) -> str:
        """For the early checks, which come several times. Publishing reads the file anew."""
        status = path.stat()
        return self._digest_at(path, (status.st_size, status.st_mtime_ns, status.st_ctime_ns))

    def _record_path(self, key: str) -> Path:
        return self._bookkeeping / f"{digest_of_values(key)[:24]}.json"

    def record_of(self, result: Result) -> Record:
        """What is known of the earlier result under its key."""
        if self.path.exists() and not self.path.is_dir():
            raise UserError(f"{self.path} is a file. Give a folder.")
        return read_record(self._record_path(result.key))

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Held for moments only, so a second run waits, and the last whole result stays."""
        with self._thread_lock:
            lock = acquire_lock(self._bookkeeping / "lock")
            try:
                yield
            finally:
                lock.release()

    def _open_run_folder(self) -> Path:
        with self._thread_lock:
            if self._run_folder is None:
                self.path.mkdir(parents=True, exist_ok=True)
                make_subfolder(self._bookkeeping)
                with self._locked():
                    _clear_dead_runs(self._bookkeeping)
                    folder = _make_unique_folder(self._bookkeeping, "drafts-")
                    self._cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
                    self._cleanup.callback(acquire_lock(folder / "lock").release)
                self._run_folder = folder
            return self._run_folder

    def _publish(self, result: Result, drafts: Drafts) -> None:
        digests = {name: drafts.seal(name) for name in result.files}
        with self._locked():
            earlier = self.record_of(result)
            changes = plan_changes(self.path, result, earlier, self._inputs, digest_of_file)
            for name in result.files:
                _make_parent(self.path / name, drafts.folder)
            record = Record(
                result.origin,
                result.provenance,
                digests | {name: earlier.digests[name] for name in changes.kept},
                {name: result.recipe(name) for name in result.files}
                | {name: earlier.recipes.get(name, "") for name in changes.kept},
                changes.replaced | changes.removed,
                result.source,
            )
            _write_verified(drafts.folder / "record", record.to_bytes())
            (drafts.folder / "record").replace(self._record_path(result.key))
            for name in changes.removed:
                (self.path / name).unlink()
            for name in result.files:
                drafts.path(name).replace(self.path / name)


def write_files(folder: Path, key: str, contents: Mapping[str, bytes]) -> None:
    """Write a result that is in memory. Any earlier file of it that is not among these goes."""
    made_of = digest_of_values({name: digest_of_bytes(data) for name, data in contents.items()})
    with OutputFolder(folder) as output:
        output.write(Result(key, dict.fromkeys(contents), dict(content=made_of)), contents)


def _lone_file(path: Path) -> Result:
    return Result(f"/{path.name}", {path.name: None})  # no stem has a slash, so no key is taken


def check_file(path: Path) -> None:
    """Refuse, before the work, a path that `write_file` would refuse."""
    OutputFolder(path.expanduser().parent).check(_lone_file(path))


def write_json(path: Path, values: Mapping[str, object]) -> None:
    write_file(path, json.dumps(values, indent=2).encode() + b"\n")


def write_file(path: Path, content: bytes) -> None:
    with OutputFolder(path.expanduser().parent) as output:
        output.write(_lone_file(path), {path.name: content})


def check_are_new(*paths: Path) -> None:
    for path in filter(os.path.lexists, paths):
        raise UserError(f"{path} exists. Remove it or choose another name.")


@contextmanager
def creating(*paths: Path) -> Iterator[Drafts]:
    """For files in one folder that cost too much to replace, such as a model's."""
    check_are_new(*paths)
    result = Result(f"/{paths[-1].name}", dict.fromkeys(path.name for path in paths))
    with OutputFolder(paths[-1].parent) as output, output.writing(result) as drafts:
        yield drafts
        check_are_new(*paths)


def _write_verified(path: Path, content: bytes) -> str:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if path.read_bytes() != content:
        raise OSError("it reads back differently")
    return digest_of_bytes(content)


def _make_unique_folder(parent: Path, prefix: str = "") -> Path:
    """Not `mkdtemp`: on Windows its ACL is owner-only, and files keep that when they are moved."""
    folder = parent / f"{prefix}{uuid.uuid4().hex[:12]}"
    folder.mkdir()
    return folder


def _make_parent(path: Path, drafts: Path) -> None:
    make_subfolder(path.parent)
    if path.parent.stat().st_dev != drafts.stat().st_dev:
        raise OSError(f"{path.parent} is on another disk than its parent")


def _clear_dead_runs(bookkeeping: Path) -> None:
    for folder in bookkeeping.glob("drafts-*"):
        if not may_be_locked(folder / "lock"):
            shutil.rmtree(folder, ignore_errors=True)
