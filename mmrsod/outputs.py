"""Writes result files safely. Every command's results go through this module.

Files are written to a staging folder, read back, and only then renamed into place, so a kill or a
full disk leaves each file whole. A file is replaced or removed only if mmrsod wrote it, for the
same input, and nobody has edited it since.

To know that, each output folder has a hidden `.mmrsod` folder with one JSON record per result.
It also holds locks, caches, and the staging folders of the runs in progress.

Most callers need only `write_file`, `write_files` or `create_new_files`, at the end of this module.
"""

import json
import os
import shutil
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mmrsod.utils.errors import UserError
from mmrsod.utils.files import (
    acquire_lock,
    digest_of_bytes,
    digest_of_file,
    digest_of_values,
    holding_lock,
    make_subfolder,
    make_unique_folder,
    may_be_locked,
    write_verified,
)

RECORDS_FOLDER = ".mmrsod"
_STORED_FIELDS = ("origin", "provenance", "digests", "recipes", "replaced", "source", "settings")


@dataclass(frozen=True)
class Record:
    """Describes one result: files that are written together and replaced together.

    `plan_record` makes one before the work. Writing the result fills in `digests` and `replaced`,
    and stores the record. File names are paths within the output folder.

    Attributes:
        key: Identifies the result in its folder: an input's stem, or else a name with a slash.
        recipes: For each file, a digest of all that it is made from. Files are renamed into place
            in this order.
        provenance: What all the files depend on. Its `input` is a digest of the input's content.
        origin: A digest of the input's path.
        source: The input's path, relative to the output folder.
        settings: Whatever else the writer needs to remember. It does not outdate any file.
        keep: Earlier files under this key to leave in place, whatever they were made from.
        digests: For each file, a digest of its content as written.
        replaced: The digests of the files that this result replaced or removed. The record is
            stored before the renames, so a kill in between leaves those files behind.
    """

    key: str
    recipes: dict[str, str] = field(default_factory=dict)
    provenance: dict[str, Any] = field(default_factory=dict)
    origin: str = ""
    source: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    keep: tuple[str, ...] = ()
    digests: dict[str, str] = field(default_factory=dict)
    replaced: dict[str, str] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        """The names of the result's files."""
        return list(self.recipes)

    def has_same_provenance(self, other: "Record") -> bool:
        """Return whether both results come from the same input content, model and settings."""
        return digest_of_values(self.provenance) == digest_of_values(other.provenance)

    def has_same_input(self, other: "Record") -> bool:
        """Return whether both results' inputs have the same path, or else the same content."""
        if self.origin == other.origin:
            return True
        return "input" in self.provenance and (
            self.provenance["input"] == other.provenance.get("input")
        )

    def is_left_over(self, name: str, digest: str) -> bool:
        """Return whether a file still has the content that this result was about to replace."""
        return digest == self.replaced.get(name) and digest != self.digests.get(name)


def plan_record(
    key: str, files: Mapping[str, Any], provenance: dict[str, Any] | None = None, **fields: Any
) -> Record:
    """Describe a result that is about to be written.

    Args:
        key, provenance, **fields: As in `Record`.
        files: Each file's name, with the settings that only this file depends on, or None.
    """
    provenance = provenance or {}
    recipes = {name: digest_of_values(provenance, settings) for name, settings in files.items()}
    return Record(key, recipes, provenance, **fields)


class StagingDir:
    """A temporary folder in which a result's files are written before they are renamed.

    Attributes:
        folder: May also hold scratch files, which are deleted with it.
        sidecars: The names that `add_sidecar` has added to the result.
    """

    def __init__(self, folder: Path, names: list[str]) -> None:
        self.folder = folder
        self.sidecars: list[str] = []
        self._synced_digests: dict[str, str] = {}
        # Numbered, since some libraries take only ASCII names. They read the format off the suffix.
        self._paths = {name: folder / f"{i}{Path(name).suffix}" for i, name in enumerate(names)}

    def path(self, name: str) -> Path:
        """Return the path for a library to write to. The caller must verify what it wrote."""
        return self._paths[name]

    def write(self, name: str, content: bytes) -> None:
        """Write a file's final content, and verify it."""
        write_verified(self._paths[name], content)
        self._synced_digests[name] = digest_of_bytes(content)

    def fsync(self, name: str) -> str:
        """Wait until the file is on the disk, and return its digest."""
        if name not in self._synced_digests:
            with self._paths[name].open("r+b") as file:
                os.fsync(file.fileno())
            self._synced_digests[name] = digest_of_file(self._paths[name])
        return self._synced_digests[name]

    def add_sidecar(self, name: str, suffix: str) -> None:
        """Add a file's sidecar, such as its `.aux.xml`, to the result if a library wrote one."""
        sidecar = Path(f"{self.path(name)}{suffix}")
        if sidecar.exists():
            self._paths[name + suffix] = sidecar
            self.sidecars.append(name + suffix)


class OutputFolder:
    """A folder of results, which threads and processes may share. Write within a `with` block.

    Nothing is created on the disk before the first write.

    Args:
        path: The folder.
        inputs: Files that are never replaced or removed, even if they are earlier results.
    """

    def __init__(self, path: Path, inputs: Iterable[Path] = ()) -> None:
        self.path = path
        self._inputs = {os.path.realpath(source) for source in inputs}
        self._records = path / RECORDS_FOLDER
        self._thread_lock = threading.RLock()
        self._cleanup = ExitStack()
        self._run_folder: Path | None = None

    def __enter__(self) -> "OutputFolder":
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()
        self._run_folder = None

    def read_record(self, key: str) -> Record:
        """Return the stored record of a result. A missing or invalid one lists no files."""
        if self.path.exists() and not self.path.is_dir():
            raise UserError(f"{self.path} is a file. Give a folder.")
        try:
            record = Record(key, **json.loads(self._record_path(key).read_bytes()))
            paths = [Path(name) for name in (*record.digests.keys(), *record.replaced.keys())]
        except (FileNotFoundError, ValueError, TypeError, AttributeError):
            return Record(key)
        leaves_the_folder = any(path.anchor or ".." in path.parts for path in paths)
        return Record(key) if leaves_the_folder else record

    def input_records(self) -> list[Record]:
        """Return the records whose key is the stem of one of their files, oldest first."""
        records: list[Record] = []
        for path in sorted(self._records.glob("*.json"), key=os.path.getmtime):
            with suppress(ValueError, TypeError, KeyError):  # an invalid one lists no files
                stems = {Path(name).stem for name in json.loads(path.read_bytes())["digests"]}
                keys = [stem for stem in stems if self._record_path(stem) == path]
                records += map(self.read_record, keys)
        return [record for record in records if record.digests]

    def cache_path(self, key: str) -> Path:
        """Return the path of a hidden file for values that are slow to compute again."""
        return self._record_path(key).with_suffix(".cache")

    def write_cache(self, key: str, values: object) -> None:
        """Store values as JSON at `cache_path`."""
        with self.scratch(self.cache_path(key)) as folder:
            (folder / "cache").write_text(json.dumps(values, default=str))
            (folder / "cache").replace(self.cache_path(key))

    def is_up_to_date(self, record: Record) -> bool:
        """Return whether all the result's files exist, made from the same input and settings."""
        return not self.files_to_write(record)

    def files_to_write(self, record: Record) -> list[str]:
        """Return the result's files that are missing, or were made from something else."""
        stored = self.read_record(record.key)
        return [
            name
            for name, recipe in record.recipes.items()
            if stored.recipes.get(name) != recipe
            or not (self.path / name).is_file()
            or self._is_left_over(stored, name)
        ]

    def _is_left_over(self, stored: Record, name: str) -> bool:
        may_be_left_over = name in stored.replaced and stored.is_left_over(
            name, stored.replaced[name]
        )
        return may_be_left_over and _current_digest(self.path / name) == stored.replaced[name]

    def edited_files(self, key: str, names: Iterable[str]) -> list[str]:
        """Return those of the named files that mmrsod wrote, and that have changed since."""
        stored = self.read_record(key)
        return [
            name
            for name in names
            if name in stored.digests
            and os.path.lexists(path := self.path / name)
            and _current_digest(path) not in (stored.digests[name], stored.replaced.get(name))
        ]

    def outdated_files(self, record: Record) -> list[str]:
        """Return the earlier files that writing this result would change or remove."""
        stored = self.read_record(record.key)
        outdated = []
        for name in stored.digests | stored.replaced:
            if name in record.recipes:
                is_outdated = stored.recipes.get(name) != record.recipes[name]
            elif name in record.keep:
                is_outdated = False
            else:  # if it is not in `digests`, a run was killed while removing it
                is_outdated = name not in stored.digests or not stored.has_same_provenance(record)
            if is_outdated and os.path.lexists(self.path / name):
                outdated.append(name)
        return outdated

    def check(self, record: Record) -> None:
        """Raise `UserError` if a file is in the result's way. Call it before costly work."""
        paths = [self._record_path(record.key), *(self.path / name for name in record.names)]
        if self.path.is_dir() and not any(map(os.path.lexists, paths)):
            return  # the usual case, which needs no lock
        with self._locked() if self._records.is_dir() else nullcontext():
            self._files_to_replace(record, self.read_record(record.key))

    def write(self, record: Record, contents: Mapping[str, bytes]) -> None:
        """Write a result that is in memory. `contents` has each file's bytes, by name."""
        self.check(record)  # so that a refusal creates nothing
        with self.staging(record) as staging:
            for name in record.names:
                staging.write(name, contents[name])

    @contextmanager
    def staging(self, record: Record) -> Iterator[StagingDir]:
        """Yield a place to write the result's files, and rename them if the block succeeds.

        Earlier files under the same key are removed, unless they have the same provenance.
        """
        with self.scratch(self.path / record.names[-1] if record.names else None) as folder:
            staging = StagingDir(folder, record.names)
            yield staging
            sidecars = plan_record("", dict.fromkeys(staging.sidecars), record.provenance)
            self._publish(replace(record, recipes=sidecars.recipes | record.recipes), staging)

    @contextmanager
    def scratch(self, target: Path | None = None) -> Iterator[Path]:
        """Yield a temporary folder on the results' disk. A failed write is blamed on `target`."""
        try:
            folder = make_unique_folder(self._open_run_folder())
            try:
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)
        except OSError as error:
            raise UserError(
                f"{target or self.path} could not be written ({error.strerror or error}). "
                "Check that the folder is writable, and that its disk has room."
            ) from error

    def _publish(self, record: Record, staging: StagingDir) -> None:
        """Store the record, remove outdated files, and rename the staged files into place."""
        digests = {name: staging.fsync(name) for name in record.names}
        recipes = dict(record.recipes)
        with self._locked():
            earlier = self.read_record(record.key)
            replaced, kept = self._files_to_replace(record, earlier)
            for name in kept:
                is_left_over = self._is_left_over(earlier, name)
                digests[name] = (earlier.replaced if is_left_over else earlier.digests)[name]
                recipes[name] = "" if is_left_over else earlier.recipes.get(name, "")
            for name in record.names:
                _make_parent(self.path / name, staging.folder)

            stored = replace(record, recipes=recipes, digests=digests, replaced=replaced)
            values = {name: getattr(stored, name) for name in _STORED_FIELDS}
            staged_record = staging.folder / "record"
            write_verified(staged_record, json.dumps(values, indent=1, default=str).encode())
            staged_record.replace(self._record_path(record.key))

            for name in replaced.keys() - record.recipes.keys():
                (self.path / name).unlink()
            for name in record.names:
                staging.path(name).replace(self.path / name)

    def _files_to_replace(self, new: Record, earlier: Record) -> tuple[dict[str, str], list[str]]:
        """Decide what becomes of each existing file, and refuse to lose one that is not ours.

        Returns:
            The digests of the files to overwrite or remove, and the names of those that stay.
        """
        replaced, kept = {}, []
        for name in new.recipes | earlier.digests | earlier.replaced:
            path = self.path / name
            if not os.path.lexists(path):
                continue
            if name in new.keep:
                if name in earlier.digests:
                    kept.append(name)
                continue
            if name not in earlier.digests and name not in earlier.replaced:
                raise _refusal(path, "mmrsod has no record of writing it")
            if not earlier.has_same_input(new):
                raise _refusal(path, "it is the result of another input with the same name")

            digest = _current_digest(path)
            is_unedited = digest in (earlier.digests.get(name), earlier.replaced.get(name))
            if name not in new.recipes:
                if name not in earlier.digests and not is_unedited:
                    continue  # we removed ours, and the user has since put another file there
                if earlier.has_same_provenance(new) and not earlier.is_left_over(name, digest):
                    kept.append(name)
                    continue
            if os.path.realpath(path) in self._inputs:
                raise _refusal(path, "it is an input")
            if not is_unedited:
                raise _refusal(path, "it was edited since mmrsod wrote it")
            replaced[name] = digest
        return replaced, kept

    def _record_path(self, key: str) -> Path:
        return self._records / f"{digest_of_values(key)[:24]}.json"

    @contextmanager
    def _locked(self, name: str = "lock") -> Iterator[None]:
        """Hold the folder's lock. It is held only briefly, so a second run just waits."""
        with self._thread_lock, holding_lock(self._records / name):
            yield

    def updating(self) -> AbstractContextManager[object]:
        """Wait until no other run is summarizing the folder, and keep them waiting meanwhile."""
        return self._locked("summary.lock") if self._records.is_dir() else nullcontext()

    def _open_run_folder(self) -> Path:
        """Return the parent of this run's staging folders, which is locked while the run lives."""
        with self._thread_lock:
            if self._run_folder is None:
                self.path.mkdir(parents=True, exist_ok=True)
                make_subfolder(self._records)
                with self._locked():
                    for other_run in self._records.glob("drafts-*"):
                        if not may_be_locked(other_run / "lock"):  # it was killed
                            shutil.rmtree(other_run, ignore_errors=True)
                    folder = make_unique_folder(self._records, "drafts-")
                    self._cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
                    self._cleanup.callback(acquire_lock(folder / "lock").release)
                self._run_folder = folder
            return self._run_folder


def _refusal(path: Path, reason: str) -> UserError:
    return UserError(
        f"Refusing to overwrite or remove {path}: {reason}. Move that file, or write elsewhere."
    )


def _current_digest(path: Path) -> str:
    """Return a file's digest; "changed" for a link, a folder or a GeoPackage with pending edits."""
    write_ahead_log = path.with_name(f"{path.name}-wal")
    has_pending_edits = os.path.isfile(write_ahead_log) and write_ahead_log.stat().st_size > 0
    if path.is_symlink() or not path.is_file() or has_pending_edits:
        return "changed"
    return digest_of_file(path)


def _make_parent(path: Path, staging_folder: Path) -> None:
    """Create a file's folder, and check that a rename from the staging folder can reach it."""
    make_subfolder(path.parent)
    if path.parent.stat().st_dev != staging_folder.stat().st_dev:
        raise OSError(f"{path.parent} is on another disk than its parent")


def check_files(folder: Path, key: str, names: Iterable[str]) -> None:
    """Raise the error that `write_files` would raise for these names, before the work."""
    OutputFolder(folder).check(plan_record(key, dict.fromkeys(names)))


def write_files(folder: Path, key: str, contents: Mapping[str, bytes]) -> None:
    """Write several files as one result, and remove any other earlier file under its key."""
    digests = {name: digest_of_bytes(content) for name, content in contents.items()}
    record = plan_record(key, dict.fromkeys(contents), dict(content=digest_of_values(digests)))
    with OutputFolder(folder) as output:
        output.write(record, contents)


def check_file(path: Path) -> None:
    """Raise the error that `write_file` would raise for this path, before the work."""
    check_files(path.expanduser().parent, f"/{path.name}", [path.name])


def write_file(path: Path, content: bytes) -> None:
    """Write one file. It may replace only an unedited file that mmrsod wrote."""
    with OutputFolder(path.expanduser().parent) as output:
        output.write(plan_record(f"/{path.name}", {path.name: None}), {path.name: content})


def write_json(path: Path, values: Mapping[str, object]) -> None:
    """Write a JSON file through `write_file`."""
    write_file(path, json.dumps(values, indent=2).encode() + b"\n")


def refuse_existing(*paths: Path) -> None:
    """Raise `UserError` if any of the paths exists."""
    for path in paths:
        if os.path.lexists(path):
            raise UserError(f"{path} exists. Remove it or choose another name.")


@contextmanager
def create_new_files(*paths: Path) -> Iterator[StagingDir]:
    """Stage files in one folder that must never replace others, such as a model's."""
    refuse_existing(*paths)
    record = plan_record(f"/{paths[-1].name}", dict.fromkeys(path.name for path in paths))
    with OutputFolder(paths[-1].parent) as output:
        output.check(record)
        with output.staging(record) as staging:
            yield staging
            refuse_existing(*paths)
