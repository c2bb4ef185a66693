"""A training run's folder: which checkpoints it has, and whether a run may start there."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from mmrsod.utils.atomic import atomic_write
from mmrsod.utils.digests import digest_of_file
from mmrsod.utils.errors import UserError
from mmrsod.zoo import is_model_file


class FolderInUseError(UserError):
    """Another run holds the folder's lock."""


class Start(NamedTuple):
    """The runner's two settings: a checkpoint, and whether to take more than its weights."""

    load_from: str | None
    resume: bool


class RunFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).absolute()
        # How the run began, so that a kill before the first checkpoint can be told from a typo.
        self._record = self.path / ".started.json"
        self._lock = FileLock(self.path / ".training.lock", timeout=0)

    def holds_weights(self) -> bool:
        return any(self.path.glob("*.pth"))

    def holds_run(self) -> bool:
        """Whether training has started here, even if it has saved nothing yet."""
        return self._record.exists() or self.holds_weights()

    def checkpoints(self, prefix: str = "") -> list[Path]:
        """The files `epoch_N.pth` or `iter_N.pth` behind `prefix`, oldest first."""
        pattern = re.compile(re.escape(prefix) + r"(?:epoch|iter)_(\d+)\.pth")
        matches = {path: pattern.fullmatch(path.name) for path in self.path.glob("*.pth")}
        steps = {path: int(match[1]) for path, match in matches.items() if match}
        return sorted(steps, key=steps.__getitem__)

    def plan(self, load_from: str | None, resume: bool) -> Start:
        """Decide where training starts, without changing anything."""
        load_from = load_from and str(Path(load_from).expanduser().resolve())
        if not resume:
            if existing := sorted(self.path.glob("*.pth")):
                raise UserError(
                    f"{self.path} already holds checkpoints ({existing[-1].name}). Resume that "
                    "run, or choose another folder.",
                    "resume",
                    "work_dir",
                )
            return Start(load_from, False)

        began = self._read_start(load_from)
        if checkpoints := self.checkpoints():
            latest = str(checkpoints[-1].resolve())
            is_another_source = load_from not in (None, latest, began and began.load_from)
            if is_another_source and not is_model_file(str(load_from)):
                raise UserError(
                    f"Resuming from {load_from} would overwrite the run in {self.path}. Choose "
                    "another folder, or leave out load_from to continue that run.",
                    "work_dir",
                )
            if is_another_source and began:
                raise UserError(
                    f"The run in {self.path} did not start from {load_from}. Resume it with the "
                    "model that it started from, or start a new run in another folder.",
                    "work_dir",
                )
            return Start(latest, True)
        if began and load_from in (None, began.load_from) and not self.holds_weights():
            return began
        if load_from is None:
            raise UserError(
                f"{self.path} holds no run to resume. Give the run's folder, or start a new run.",
                "work_dir",
                "resume",
            )
        return Start(self.plan(load_from, False).load_from, True)

    def _read_start(self, load_from: str | None) -> Start | None:
        """Return how the run began, with `load_from` as its source if that file has moved there."""
        if not self._record.exists():
            return None
        source, resume, *digest = json.loads(self._record.read_text())
        if source and load_from and source != load_from:
            # By name if there is no digest to compare, as in the record of an earlier release.
            now = _digest_of_source(load_from) if digest else []
            has_moved = now == digest if now else Path(source).name == Path(load_from).name
            source = load_from if has_moved else source
        return Start(source, resume)

    def lock(self) -> None:
        """Keep other runs out until `release` or this process's end."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise FolderInUseError(
                f"Another run is training in {self.path}. Wait for it, or choose another folder."
            ) from None

    def claim(self, load_from: str | None, resume: bool) -> Start:
        """Lock the folder, note how the run begins, and return the plan."""
        self.lock()
        try:
            start = self.plan(load_from, resume)
        except UserError:
            self.release()
            raise
        if not self.checkpoints():
            with atomic_write(self._record) as file:
                file.write(json.dumps([*start, *_digest_of_source(start.load_from)]).encode())
        for leftover in self.path.glob(".*.pth.partial"):
            leftover.unlink()
        return start

    def release(self) -> None:
        self._lock.release(force=True)


def _digest_of_source(path: str | None) -> list[str]:
    """Return the file's SHA-256 as a list, which is empty if there is no such file."""
    return [digest_of_file(Path(path))] if path and Path(path).is_file() else []
