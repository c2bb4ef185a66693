"""Saves and loads checkpoints so that nothing is lost and no file runs code."""

import math
import os
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from mmengine.dist import get_rank, is_main_process
from mmengine.hooks import Hook
from mmengine.runner import (
    BaseLoop,
    EpochBasedTrainLoop,
    Runner,
    find_latest_checkpoint,
    set_random_seed,
)
from mmseg.registry import HOOKS
from torch import nn

from mmrsod.engine.data_digest import Digests, changed_splits, changed_teaching, dataset_digest
from mmrsod.engine.main_process import on_main_process
from mmrsod.engine.own_checkpoints import OwnCheckpoints, run_id_of
from mmrsod.engine.run_folder import RunFolder
from mmrsod.engine.schedule import adopt_current_schedule, describe_schedule
from mmrsod.engine.teaching.distillation_hook import DistillationHook
from mmrsod.engine.teaching.mean_teacher_hook import MeanTeacherHook
from mmrsod.engine.wrappers import unwrap
from mmrsod.formats.adapters import match_adapters
from mmrsod.formats.checkpoint import (
    FORMAT_KEY,
    FORMAT_VERSION,
    Checkpoint,
    read_checkpoint,
    state_dict_mismatches,
    to_builtin_types,
    weights_of,
)
from mmrsod.formats.plain_checkpoint_hook import drop_scheduler_functions
from mmrsod.formats.trained_settings import check_resumes_with_trained_settings, settings_meta
from mmrsod.utils.atomic import atomic_write, partial_path
from mmrsod.utils.errors import UserError, check_choice
from mmrsod.utils.input_size import check_resumes_at_trained_size, size_override
from mmrsod.utils.run_log import warn


@HOOKS.register_module()
class SODCheckpointHook(Hook):
    """Takes the place of mmengine's `CheckpointHook` in `default_hooks.checkpoint`.

    Args:
        interval: Epochs between checkpoints, or iterations in an iteration-based loop. The last is
            always saved.
        max_keep_ckpts: How many to keep; -1 keeps all.
        save_best: A validation metric, such as `S`, by which to keep the best weights too.
        rule: `greater` or `less`; by default `less` for MAE and losses.
        by_epoch: Follows the loop. Accepted so that stock configs can be inherited.
    """

    priority = "VERY_LOW"

    def __init__(
        self,
        interval: int = 1,
        max_keep_ckpts: int = -1,
        save_best: str | None = None,
        rule: str | None = None,
        by_epoch: bool | None = None,
    ) -> None:
        check_choice("The checkpoint hook's rule", rule, ("greater", "less", None))
        if not isinstance(save_best, str | None):
            raise UserError(f"save_best takes the name of one metric, not {save_best}.")
        self.interval, self.max_keep_ckpts, self.by_epoch = interval, max_keep_ckpts, by_epoch
        self.save_best = save_best
        lower_is_better = any(word in str(save_best) for word in ("MAE", "loss"))
        self._sign = -1 if rule == "less" or (rule is None and lower_is_better) else 1
        self._best_prefix = f"best_{save_best}_".replace("/", "_")
        self._best_score = -math.inf
        self._training = False
        self._own = OwnCheckpoints()
        self._digests: Digests = {}
        self.locked_folder: RunFolder | None = None  # from a caller that has locked it already

    def before_run(self, runner: Runner) -> None:
        # Only `train` has built its loop by now, and only once.
        self._training = isinstance(runner._train_loop, BaseLoop) and not hasattr(self, "_folder")
        if self._training:
            self._claim_folder(runner)
            self._digests = on_main_process(lambda: _data_digests(runner))
        if runner._load_from and not runner._has_loaded:
            self._check_source(runner, runner._load_from)

    def _claim_folder(self, runner: Runner) -> None:
        by_epoch = isinstance(runner.train_loop, EpochBasedTrainLoop)
        if self.by_epoch not in (None, by_epoch):
            raise UserError(
                f"The checkpoint hook has by_epoch={self.by_epoch}, but train_cfg counts the other "
                "way, so a run would resume at the wrong place. Remove by_epoch."
            )
        self.by_epoch = by_epoch
        self._folder = self.locked_folder or RunFolder(runner.work_dir)
        start = on_main_process(lambda: self._folder.claim(runner._load_from, runner._resume))
        if runner._resume and not start.resume:
            warn("The run stopped before its first checkpoint, so it starts again.")
        runner._load_from, runner._resume = start

    def _check_source(self, runner: Runner, path: str) -> None:
        """Read it before mmengine does, which would only warn of weights that do not fit."""
        checkpoint = read_checkpoint(path)
        model = unwrap(runner.model)
        fine_tuning = self._training and not runner._resume
        weights = weights_of(checkpoint)
        if not runner._resume:  # the optimizer's state fits only the run's own adapters
            weights = match_adapters(weights, model.state_dict())
        if faults := state_dict_mismatches(model, weights, "backbone." if fine_tuning else ""):
            raise UserError(
                f"{path} does not fit this config's model. Use the config it was trained with."
                f"\n{faults}"
            )
        if fine_tuning and (unloaded := _describe_unloaded(model, weights)):
            warn(f"{unloaded}. {path} lacks them, or has them in another shape.")
        if self._training:
            model.backbone.is_init = True  # so no pretrained weights are fetched, to be replaced
            if runner._resume:
                self._check_resumable(path, checkpoint)
                check_resumes_at_trained_size(runner.cfg, checkpoint)
                check_resumes_with_trained_settings(runner.cfg, checkpoint, Path(path))
                self._find_own_checkpoints(Path(path), checkpoint)

    def _check_resumable(self, path: str, checkpoint: Checkpoint) -> None:
        if "optimizer" not in checkpoint:
            raise UserError(
                f"{path} holds weights but no optimiser state, so it cannot be resumed. Start "
                "a new run to fine-tune from it.",
                "resume",
            )
        if changed := changed_teaching(checkpoint["meta"], self._digests):
            raise UserError(
                f"The {' and the '.join(changed)} are not those of the run that wrote {path}. "
                "Resume it with just what it had. To go on in this way, start a new run in another "
                "folder, with this file as load_from."
            )
        if splits := changed_splits(checkpoint["meta"], self._digests):
            raise UserError(
                f"{path} belongs to a run on other data: the {' and '.join(splits)} images or "
                "masks differ. Resume it on its own data. To train its weights on this data, start "
                "a new run in another folder, with this file as load_from."
            )

    def _find_own_checkpoints(self, source: Path, checkpoint: Checkpoint) -> None:
        in_folder = [path.resolve() for path in self._folder.checkpoints()]
        if not is_main_process() or source not in in_folder:
            return  # resuming into a new folder starts a new run there
        self._own = OwnCheckpoints(run_id_of(checkpoint["meta"]))
        for path in self._folder.checkpoints() + self._folder.checkpoints(self._best_prefix):
            self._own.recognise(path)

    def _own_checkpoints(self, prefix: str = "") -> list[Path]:
        return [path for path in self._folder.checkpoints(prefix) if path in self._own]

    def after_load_checkpoint(self, runner: Runner, checkpoint: Checkpoint) -> None:
        checkpoint.get("meta", {}).pop("config", None)  # mmengine would execute it
        if self._training and runner._resume:
            adopt_current_schedule(runner, checkpoint)

    def before_train(self, runner: Runner) -> None:
        if not (self.save_best and runner.iter):
            return
        for best in self._own_checkpoints(self._best_prefix):
            score = read_checkpoint(best)["meta"]["score"]
            self._best_score = max(self._best_score, self._sign * score)
        # A kill may have come between the last checkpoint and its validation.
        loop, step = runner.train_loop, self._step(runner)
        due = step % loop.val_interval == 0 or runner.iter == runner.max_iters
        if runner.val_loop is not None and due and step >= loop.val_begin:
            runner.val_loop.run()

    def before_train_epoch(self, runner: Runner) -> None:
        # An epoch's randomness then does not depend on whether the run was interrupted before it.
        set_random_seed((runner.seed + 1000003 * runner.iter + get_rank()) % 2**32)

    def after_train_epoch(self, runner: Runner) -> None:
        if self.by_epoch and (
            self.every_n_epochs(runner, self.interval) or self.is_last_train_epoch(runner)
        ):
            self._save_latest(runner, f"epoch_{runner.epoch + 1}.pth")

    def after_train_iter(self, runner: Runner, *args: Any, **kwargs: Any) -> None:
        if not self.by_epoch and (
            self.every_n_train_iters(runner, self.interval) or self.is_last_train_iter(runner)
        ):
            self._save_latest(runner, f"iter_{runner.iter + 1}.pth")

    def after_val_epoch(self, runner: Runner, metrics: dict[str, float]) -> None:
        if not (self._training and self.save_best and is_main_process()):
            return
        check_choice("save_best", self.save_best, list(metrics))
        score = float(metrics[self.save_best])
        if self._sign * score > self._best_score:
            self._best_score = self._sign * score
            name = f"{self._best_prefix}{'epoch' if self.by_epoch else 'iter'}_{self._step(runner)}"
            meta = dict(epoch=runner.epoch, iter=runner.iter, score=score)
            path = self._save(runner, f"{name}.pth", resumable=False, meta=meta)
            for old in self._own_checkpoints(self._best_prefix):
                if old != path:
                    old.unlink()

    def after_train(self, runner: Runner) -> None:
        self._training = False
        self.release_folder()

    def release_folder(self) -> None:
        if hasattr(self, "_folder"):
            self._folder.release()

    def best_or_last(self) -> Path:
        kept = self._own_checkpoints(self._best_prefix) or self._folder.checkpoints()
        if not kept:
            raise UserError(f"The run in {self._folder.path} took no step, so saved no checkpoint.")
        return kept[-1]

    def _step(self, runner: Runner) -> int:
        return int(runner.epoch if self.by_epoch else runner.iter)

    def _save_latest(self, runner: Runner, name: str) -> None:
        if not is_main_process():
            return
        path = self._save(runner, name, resumable=True, meta={})
        pointer = self._folder.path / "last_checkpoint"
        with _explaining_failure(pointer), atomic_write(pointer) as file:
            file.write(os.fsencode(path))
        if self.max_keep_ckpts > 0:
            for old in self._own_checkpoints()[: -self.max_keep_ckpts]:
                old.unlink()

    def _save(self, runner: Runner, name: str, resumable: bool, meta: dict[str, Any]) -> Path:
        path = self._folder.path / name
        if path.exists() and path not in self._own:
            raise UserError(
                f"{path} is not a file that this run wrote, so it was not replaced. Move it out of "
                "the folder, then resume."
            )
        identity = dict(run_id=self._own.run_id, data_digests=self._digests)
        # mmengine opens the file itself; syncing ours syncs the same file.
        with _explaining_failure(path), atomic_write(path):
            runner.save_checkpoint(
                str(path.parent),
                partial_path(path).name,
                save_optimizer=resumable,
                save_param_scheduler=resumable and runner.param_schedulers is not None,
                meta=meta | identity | dict(schedule=describe_schedule(runner)),
                by_epoch=bool(self.by_epoch),
            )
        self._own.add(path)
        runner.logger.info(f"Saved {path}")
        return path

    def before_save_checkpoint(self, runner: Runner, checkpoint: Checkpoint) -> None:
        for name, weight in checkpoint["state_dict"].items():
            if not torch.isfinite(weight).all():
                raise UserError(
                    f"{name} is not finite after step {runner.iter}, so no checkpoint was saved. "
                    "Earlier ones are intact. Lower the learning rate, or train in float32.",
                    "amp",
                )
        checkpoint["meta"][FORMAT_KEY] = FORMAT_VERSION
        checkpoint["meta"] |= settings_meta(runner.cfg)
        if override := size_override(runner.cfg):
            checkpoint["meta"]["input_size"] = override
        # The log history is Python objects, and the next run sets the rest afresh.
        checkpoint["message_hub"] = dict(log_scalars={}, runtime_info={}, resumed_keys={})
        drop_scheduler_functions(checkpoint)
        # The weights stay as they are, to keep the layer versions that torch attaches to them.
        checkpoint |= {
            key: to_builtin_types(part) for key, part in checkpoint.items() if key != "state_dict"
        }


def final_checkpoint(runner: Runner) -> Path:
    """The checkpoint to use, of a finished run."""
    for hook in runner.hooks:
        if isinstance(hook, SODCheckpointHook):
            return on_main_process(hook.best_or_last)
    return Path(find_latest_checkpoint(runner.work_dir) or runner.work_dir)  # a hook of the user's


def _describe_unloaded(model: nn.Module, weights: dict[str, Any]) -> str:
    """Count the model's weights that `weights` does not supply, by module. Empty if none."""
    sizes_by_part: dict[str, dict[str, int]] = {}
    for name, weight in model.named_parameters():
        if getattr(weights.get(name), "shape", None) != weight.shape:
            sizes_by_part.setdefault(name.partition(".")[0], {})[name] = weight.numel()
    if not sizes_by_part:
        return ""
    counts = {}
    for part, sizes in sizes_by_part.items():
        paths = [name.rpartition(".")[0].replace(".", "/") for name in sizes]
        module = posixpath.commonpath(paths).replace("/", ".")
        counts[module or part] = sum(sizes.values())
    total = sum(weight.numel() for weight in model.parameters())
    modules = ", ".join(f"{count:,} in {module}" for module, count in counts.items())
    return f"{sum(counts.values()):,} of {total:,} weights start at random: {modules}"


def _data_digests(runner: Runner) -> Digests:
    digests = dict(train=dataset_digest(runner.train_dataloader.dataset))
    if runner.val_loop is not None:
        digests["val"] = dataset_digest(runner.val_dataloader.dataset)
    for hook in runner.hooks:
        if isinstance(hook, DistillationHook | MeanTeacherHook):
            digests |= hook.digests()
    return digests


@contextmanager
def _explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(
            f"{path} could not be saved ({error.strerror or error}). Earlier checkpoints are "
            "intact. Make room on the disk, or the folder writable, then resume."
        ) from error
