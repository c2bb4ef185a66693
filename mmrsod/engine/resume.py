"""Checks that a resumed run has the same data as before, and applies any change of its schedule.

Data is identified by its content, so that a moved copy counts as the same data. Checkpoints store
the digests and the schedule's description, so the way that they are computed must not change.
"""

import hashlib
import os
import warnings
from collections.abc import Mapping
from typing import Any

from mmengine.runner import EpochBasedTrainLoop, Runner

from mmrsod.formats.checkpoint import Checkpoint
from mmrsod.utils.errors import UserError
from mmrsod.utils.run_log import warn
from mmrsod.utils.threads import map_in_threads

Digests = dict[str, str]  # SHA-256 under the keys `train`, `val`, `teachers` and `unlabelled`

# A checkpoint's `meta` has this key if its run was given `--time-limit` or `--steps`.
STEPS_KEY = "steps"
# The keys of `Digests` that are not splits, with their names in messages.
_EXTRA_INPUTS = dict(teachers="teachers", unlabelled="unlabelled images")
_CHUNK_BYTES = 2**20


def dataset_digest(dataset: Any) -> str:
    """Return one digest of all images and masks. File names and their order do not affect it."""
    if hasattr(dataset, "content_digest"):  # its samples are not pairs of files
        return dataset.content_digest()
    if not hasattr(dataset, "get_data_info"):
        return ""  # not an mmengine dataset, so its files are unknown
    records = map(dataset.get_data_info, range(len(dataset)))
    pairs = {(str(record.get("img_path")), str(record.get("seg_map_path"))) for record in records}
    content = b"".join(sorted(map_in_threads(_pair_digest, list(pairs), "Identifying the data")))
    if bands := dataset.metainfo.get("bands"):  # the same files with other bands are different data
        content += repr(bands).encode()
    return hashlib.sha256(content).hexdigest()


def _pair_digest(paths: tuple[str, str]) -> bytes:
    """Return one hash of an image's bytes followed by its mask's."""
    digest = hashlib.sha256()
    for path in paths:
        if not os.path.isfile(path):  # in an object store, where only the name is available
            digest.update(os.fsencode(path))
            continue
        with open(path, "rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                digest.update(chunk)
    return digest.digest()


def changed_splits(meta: Mapping[str, Any], digests: Digests) -> list[str]:
    """Return the splits whose digest differs from the checkpoint's, if it has one for them."""
    saved = meta.get("data_digests", {})
    return [split for split, digest in digests.items() if saved.get(split, digest) != digest]


def check_resumable(path: str, checkpoint: Checkpoint, digests: Digests) -> None:
    """Refuse a checkpoint without optimiser state, or one from a run on other inputs."""
    if "optimizer" not in checkpoint:
        raise UserError(
            f"{path} holds weights but no optimiser state, so it cannot be resumed. Start "
            "a new run to fine-tune from it.",
            "resume",
        )
    # A resumed run may add or drop a validation split, but not teachers or unlabelled images.
    saved = checkpoint["meta"].get("data_digests", digests)
    changed = [name for key, name in _EXTRA_INPUTS.items() if saved.get(key) != digests.get(key)]
    if changed:
        raise UserError(
            f"The {' and the '.join(changed)} differ from those of the run that wrote {path}. "
            "Resume it with the same ones. To change them, start a new run in another folder, "
            "with this file as load_from."
        )
    if splits := changed_splits(checkpoint["meta"], digests):
        raise UserError(
            f"{path} belongs to a run on other data: the {' and '.join(splits)} images or "
            "masks differ. Resume it on its own data. To train its weights on this data, start "
            "a new run in another folder, with this file as load_from."
        )


def describe_schedule(runner: Runner) -> dict[str, Any]:
    """Return everything in the config that decides the optimiser's settings at a given step."""
    optim_wrapper = runner.cfg.get("optim_wrapper") or {}
    return dict(
        # Under a time budget the loop's `max_iters` changes, and `config_iters` is the original.
        max_iters=getattr(runner.train_loop, "config_iters", runner.max_iters),
        epoch_length=len(runner.train_dataloader),
        optimizer=type(runner.optim_wrapper.optimizer).__name__,
        settings=repr([optim_wrapper.get(key) for key in ("optimizer", "paramwise_cfg")]),
        schedulers=repr(runner.cfg.get("param_scheduler")),
    )


def advance_schedulers(runner: Runner, start: int, end: int) -> None:
    """Step the schedulers as training from step `start` to step `end` would.

    No step can be skipped, because mmengine's schedulers compute each value from the previous one.
    """
    schedulers = runner.param_schedulers or []
    by_iter = [scheduler for scheduler in schedulers if not scheduler.by_epoch]
    by_epoch = [scheduler for scheduler in schedulers if scheduler.by_epoch]
    epoch_length = len(runner.train_dataloader)
    has_epochs = isinstance(runner.train_loop, EpochBasedTrainLoop)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Detected call of `scheduler.step")
        for step in range(start + 1, end + 1):
            ends_epoch = has_epochs and step % epoch_length == 0
            due = by_iter + by_epoch if ends_epoch else by_iter
            for scheduler in due:
                scheduler.step()


def adopt_current_schedule(runner: Runner, checkpoint: Checkpoint) -> None:
    """Make a resumed run follow the config's schedule, if that differs from the checkpoint's.

    mmengine restores the schedulers and learning rates from `checkpoint`, so it would ignore the
    change. This overwrites them there with the new schedule's state at the same step.
    """
    meta = checkpoint["meta"]
    has_resizable_loop = hasattr(runner.train_loop, "config_iters")  # see runner_internals.py
    if STEPS_KEY in meta and not has_resizable_loop:
        raise UserError(
            "This run had a time limit or a number of steps, so only mmrsod train can resume it."
        )
    saved, current = meta.get("schedule", {}), describe_schedule(runner)
    if saved == current:
        return
    saved_groups = _parameters_by_group(checkpoint["optimizer"])
    current_groups = _parameters_by_group(runner.optim_wrapper.state_dict())
    if saved.get("optimizer") != current["optimizer"] or saved_groups != current_groups:
        raise UserError(
            "The checkpoint was trained with another optimiser, so it cannot be resumed. To start "
            "from its weights, use a new folder and set load_from in the config.",
            "work_dir",
            "cfg_options",
        )
    if isinstance(runner.train_loop, EpochBasedTrainLoop):  # the batch size may have changed
        meta["iter"] = meta["epoch"] * current["epoch_length"]
    if meta["iter"] > runner.max_iters:
        raise UserError(
            "The checkpoint is past this config's last step. Raise max_epochs or max_iters in "
            "train_cfg."
        )

    advance_schedulers(runner, 0, meta["iter"])
    schedulers = runner.param_schedulers or []
    checkpoint["param_schedulers"] = [scheduler.state_dict() for scheduler in schedulers]
    advanced = runner.optim_wrapper.state_dict()
    for key in ("param_groups", "base_param_settings"):
        if key in advanced:
            checkpoint["optimizer"][key] = advanced[key]
    warn("The schedule has changed. Continuing on the new one from this step.")


def _parameters_by_group(optimizer_state: Mapping[str, Any]) -> list[list[int]]:
    return [group["params"] for group in optimizer_state["param_groups"]]
