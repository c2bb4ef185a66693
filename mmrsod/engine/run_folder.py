"""A training run's work folder: choosing it, locking it, and finding the run's checkpoints."""

import itertools
import json
import re
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, Timeout
from mmengine.config import Config
from mmengine.registry import DefaultScope
from mmseg.registry import DATASETS

from mmrsod.engine.resume import changed_splits, dataset_digest
from mmrsod.engine.runner_internals import Start
from mmrsod.formats.checkpoint import read_checkpoint
from mmrsod.utils.errors import UserError, some_of
from mmrsod.utils.files import acquire_lock, atomic_write, digest_of_file, size_and_mtime
from mmrsod.zoo import is_model_file


class FolderInUseError(UserError):
    """Another run holds the folder's lock."""


class RunFolder:
    """The work folder of one training run. Creating this object changes nothing on disk."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).absolute()
        # Holds [load_from, resume, SHA-256 of load_from]. With it, a run that was killed before its
        # first checkpoint can be told from a mistyped folder.
        self._start_file = self.path / ".started.json"
        self._lock: BaseFileLock | None = None

    def holds_weights(self) -> bool:
        """Return whether the folder has any `.pth` file."""
        return any(self.path.glob("*.pth"))

    def holds_run(self) -> bool:
        """Return whether training has started here, even if it has saved nothing yet."""
        return self._start_file.exists() or self.holds_weights()

    def checkpoints(self, prefix: str = "") -> list[Path]:
        """Return the files named `prefix` and then `epoch_N.pth` or `iter_N.pth`, oldest first."""
        pattern = re.compile(re.escape(prefix) + r"(?:epoch|iter)_(\d+)\.pth")
        matches = {path: pattern.fullmatch(path.name) for path in self.path.glob("*.pth")}
        steps = {path: int(match[1]) for path, match in matches.items() if match}
        return sorted(steps, key=lambda path: steps[path])

    def choose_start(self, load_from: str | None, resume: bool) -> Start:
        """Decide which checkpoint training starts from, without changing anything.

        Raises a `UserError` if the run would overwrite another, or has nothing to resume.
        """
        load_from = load_from and str(Path(load_from).expanduser().resolve())
        if not resume:
            self._check_has_no_weights()
            return Start(load_from, False)

        first_start = self._read_first_start(load_from)
        if checkpoints := self.checkpoints():
            latest = str(checkpoints[-1].resolve())
            first_source = first_start.load_from if first_start else None
            has_other_source = load_from not in (None, latest, first_source)
            if has_other_source and not is_model_file(str(load_from)):
                raise UserError(
                    f"Resuming from {load_from} would overwrite the run in {self.path}. Choose "
                    "another folder, or leave out load_from to continue that run.",
                    "work_dir",
                )
            if has_other_source and first_start:
                raise UserError(
                    f"The run in {self.path} did not start from {load_from}. Resume it with the "
                    "model that it started from, or start a new run in another folder.",
                    "work_dir",
                )
            return Start(latest, True)
        if first_start and load_from in (None, first_start.load_from) and not self.holds_weights():
            return first_start  # the run stopped before its first checkpoint
        if load_from is None:
            raise UserError(
                f"{self.path} holds no run to resume. Give the run's folder, or start a new run.",
                "work_dir",
                "resume",
            )
        self._check_has_no_weights()
        return Start(load_from, True)  # another folder's run continues in this one

    def _check_has_no_weights(self) -> None:
        if existing := sorted(self.path.glob("*.pth")):
            raise UserError(
                f"{self.path} already holds checkpoints ({existing[-1].name}). Resume that "
                "run, or choose another folder.",
                "resume",
                "work_dir",
            )

    def _read_first_start(self, load_from: str | None) -> Start | None:
        """Return how the run in this folder first started, or None if none has.

        If the file that it started from has since been moved to `load_from`, that path is returned.
        """
        if not self._start_file.exists():
            return None
        source, resume, *digest = json.loads(self._start_file.read_text())
        if source and load_from and source != load_from:
            if digest and Path(load_from).is_file():
                has_moved = digest_of_file(Path(load_from)) == digest[0]
            else:  # earlier releases recorded no digest
                has_moved = Path(source).name == Path(load_from).name
            source = load_from if has_moved else source
        return Start(source, resume)

    def check_source_is_unchanged(self, load_from: Path) -> None:
        """Raise a `UserError` if the file that the run started from now has other content."""
        if not (self.checkpoints() and self._start_file.exists() and load_from.is_file()):
            return
        source, _, *digest = json.loads(self._start_file.read_text())
        if source == str(load_from.resolve()) and digest and digest[0] != digest_of_file(load_from):
            raise UserError(
                f"{load_from} has changed since the run in {self.path} started from it. Put the "
                "earlier file back to resume that run, or start a new run in another folder.",
                "work_dir",
            )

    def _record_first_start(self, start: Start) -> None:
        record: list[Any] = list(start)
        if start.load_from and Path(start.load_from).is_file():
            record.append(digest_of_file(Path(start.load_from)))
        with atomic_write(self._start_file) as file:
            file.write(json.dumps(record).encode())

    def lock(self) -> None:
        """Create the folder, and keep other runs out until `release` or the end of this process."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock = self._lock or acquire_lock(self.path / ".training.lock", wait=False)
        except Timeout as error:
            message = f"Another run is training in {self.path}. Wait, or choose another folder."
            if error.lock_file.endswith(".held"):  # a marker file, which outlives a killed run
                message += f" If no run is, delete {error.lock_file}."
            raise FolderInUseError(message) from None

    def claim(self, load_from: str | None, resume: bool) -> Start:
        """Lock the folder, record how the run starts, and return that start."""
        self.lock()
        try:
            start = self.choose_start(load_from, resume)
        except UserError:
            self.release()
            raise
        if not self.checkpoints():
            self._record_first_start(start)
        for unfinished in self.path.glob(".*.pth.partial"):
            unfinished.unlink()
        return start

    def release(self) -> None:
        """Release the lock, if this object holds it."""
        if self._lock:
            self._lock.release()
        self._lock = None


def lock_work_dir(cfg: Config, numbered: bool) -> RunFolder:
    """Choose and lock the folder in which `cfg` trains.

    With `numbered`, several runs share one name: the first has `work_dir`, the next `work_dir_2`.
    """
    if numbered and not cfg.get("resume"):
        return _lock_first_free_folder(Path(cfg.work_dir))
    folder = _find_run_to_resume(cfg) if numbered else RunFolder(cfg.work_dir)
    # Any refusal comes before the lock creates the folder.
    folder.choose_start(cfg.get("load_from"), cfg.get("resume", False))
    if cfg.get("model_file") and cfg.get("load_from"):
        # A fine-tune reads its settings, and the model that it is compared with, from that file.
        folder.check_source_is_unchanged(Path(cfg.load_from))
    folder.lock()
    return folder


def _lock_first_free_folder(first: Path) -> RunFolder:
    later = (first.with_name(f"{first.name}_{number}") for number in itertools.count(2))
    for folder in map(RunFolder, itertools.chain([first], later)):
        if folder.holds_weights():
            continue
        try:
            folder.lock()
        except FolderInUseError:
            continue
        break
    return folder


def _find_run_to_resume(cfg: Config) -> RunFolder:
    """Return the numbered folder whose run was training on this config's data."""
    first = Path(cfg.work_dir)
    pattern = re.escape(first.name) + r"(_\d+)?"
    paths = [path for path in sorted(first.parent.glob("*")) if re.fullmatch(pattern, path.name)]
    runs = [folder for folder in map(RunFolder, paths) if folder.holds_run()]
    if len(runs) < 2:
        return runs[0] if runs else RunFolder(first)

    with DefaultScope.overwrite_default_scope("mmseg"):
        digests = dict(train=dataset_digest(DATASETS.build(cfg.train_dataloader.dataset)))

    def has_same_data(folder: RunFolder) -> bool:
        meta = read_checkpoint(folder.checkpoints()[-1]).get("meta", {})
        return not changed_splits(meta, digests)

    matching = [folder for folder in runs if folder.checkpoints() and has_same_data(folder)]
    candidates = matching or [folder for folder in runs if not folder.holds_weights()]
    if len(candidates) == 1:
        return candidates[0]
    names = some_of([str(folder.path) for folder in candidates or runs])
    if candidates:
        raise UserError(f"Any of {names} could be the run to resume. Give one as the work folder.")
    raise UserError(
        f"None of {names} was trained on this data. Give the data of one of them, or start a new "
        "run."
    )


class OwnCheckpoints:
    """The checkpoints that a run wrote, which are the only files that it may replace or delete.

    A file stops being the run's own when something else changes its size or modification time.

    Args:
        run_id: The id in the checkpoints of the run that is being resumed. None makes a new one.
    """

    def __init__(self, run_id: str | None = None) -> None:
        self.run_id = run_id or uuid.uuid4().hex
        self._stats: dict[Path, tuple[int, int] | None] = {}

    def __contains__(self, path: Path) -> bool:
        return path.is_file() and self._stats.get(path) == size_and_mtime(path)

    def add(self, path: Path) -> None:
        """Add a file that the run has just written."""
        self._stats[path] = size_and_mtime(path)

    def add_if_own(self, path: Path) -> None:
        """Add a file if this run wrote it, under this name, before it was interrupted."""
        try:
            meta = read_checkpoint(path).get("meta", {})
        except UserError:
            return
        # A copy that the user made under another name has the same id, but is not the run's.
        *_, unit, step = path.stem.split("_")
        is_best = path.name.startswith("best_")
        has_original_name = str(meta.get(unit)) == step and is_best == ("score" in meta)
        if has_original_name and read_run_id(meta) == self.run_id:
            self.add(path)


def read_run_id(meta: Mapping[str, Any]) -> str | None:
    """Return the id of the run that wrote a checkpoint.

    The earliest checkpoints have no `run_id`. The work folder in their config text stands in for
    it, or a resumed run would forget its best checkpoint. That text is searched, never executed.
    """
    work_dir = re.search(r"^work_dir = (.*)$", str(meta.get("cfg", "")), re.MULTILINE)
    return meta.get("run_id") or (work_dir[1] if work_dir else None)
