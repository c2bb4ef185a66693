"""Chooses and locks the folder in which a config trains."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from mmengine.config import Config
from mmengine.registry import DefaultScope
from mmseg.registry import DATASETS

from mmrsod.engine.data_digest import changed_splits, dataset_digest
from mmrsod.engine.run_folder import FolderInUseError, RunFolder
from mmrsod.formats.checkpoint import read_checkpoint
from mmrsod.utils.errors import UserError, some_of


def lock_work_dir(cfg: Config, numbered: bool) -> RunFolder:
    """With `numbered`, runs share the name: the first has `work_dir`, the next `work_dir_2`."""
    if numbered and not cfg.get("resume"):
        return _lock_first_free(Path(cfg.work_dir))
    folder = _run_on_this_data(cfg) if numbered else RunFolder(cfg.work_dir)
    folder.plan(cfg.get("load_from"), cfg.get("resume", False))  # before the lock makes the folder
    folder.lock()
    return folder


def _series(first: Path) -> Iterator[RunFolder]:
    yield RunFolder(first)
    for number in itertools.count(2):
        yield RunFolder(first.with_name(f"{first.name}_{number}"))


def _lock_first_free(first: Path) -> RunFolder:
    for folder in _series(first):
        if folder.holds_weights():
            continue
        try:
            folder.lock()
        except FolderInUseError:
            continue
        break
    return folder


def _run_on_this_data(cfg: Config) -> RunFolder:
    """The run of the series that was training on this config's data."""
    first = Path(cfg.work_dir)
    pattern = re.escape(first.name) + r"(_\d+)?"
    paths = [path for path in sorted(first.parent.glob("*")) if re.fullmatch(pattern, path.name)]
    runs = [folder for folder in map(RunFolder, paths) if folder.holds_run()]
    if len(runs) < 2:
        return runs[0] if runs else RunFolder(first)

    with DefaultScope.overwrite_default_scope("mmseg"):
        digests = dict(train=dataset_digest(DATASETS.build(cfg.train_dataloader.dataset)))
    unsaved = [folder for folder in runs if not folder.holds_weights()]
    matching = [
        folder
        for folder in runs
        if (checkpoints := folder.checkpoints())
        and not changed_splits(read_checkpoint(checkpoints[-1]).get("meta", {}), digests)
    ]
    candidates = matching or unsaved
    if len(candidates) == 1:
        return candidates[0]
    names = some_of([str(folder.path) for folder in candidates or runs])
    if candidates:
        raise UserError(f"Any of {names} could be the run to resume. Give one as the work folder.")
    raise UserError(f"None of {names} was trained on this data. Give a run's own, or start anew.")
