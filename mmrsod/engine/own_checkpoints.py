"""Tells the checkpoints that a run wrote from other files in its folder."""

import re
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmrsod.formats.checkpoint import read_checkpoint
from mmrsod.utils.errors import UserError


def run_id_of(meta: Mapping[str, Any]) -> str | None:
    """A checkpoint without a `run_id` is known by the folder that its config text names."""
    folder = re.search(r"^work_dir = (.*)$", str(meta.get("cfg", "")), re.MULTILINE)
    return meta.get("run_id") or (folder[1] if folder else None)


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


class OwnCheckpoints:
    """The only files that a run may replace or delete. Without `run_id` the run is a new one."""

    def __init__(self, run_id: str | None = None) -> None:
        self.run_id = run_id or uuid.uuid4().hex
        self._stamps: dict[Path, tuple[int, int]] = {}

    def __contains__(self, path: Path) -> bool:
        """False again once someone else has changed the file."""
        return path.is_file() and self._stamps.get(path) == _stamp(path)

    def add(self, path: Path) -> None:
        self._stamps[path] = _stamp(path)

    def recognise(self, path: Path) -> None:
        """Add a file if this run wrote it, under this name, before it was interrupted."""
        try:
            meta = read_checkpoint(path).get("meta", {})
        except UserError:
            return
        *_, unit, step = path.stem.split("_")
        is_best = path.name.startswith("best_")
        is_named_right = str(meta.get(unit)) == step and is_best == ("score" in meta)
        if is_named_right and run_id_of(meta) == self.run_id:
            self.add(path)
