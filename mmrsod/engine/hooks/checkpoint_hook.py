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
from mmengine.runner import EpochBasedTrainLoop, Runner, find_latest_checkpoint, set_random_seed
from mmseg.registry import HOOKS
from torch import nn

from mmrsod.engine.distillation import DistillationHook
from mmrsod.engine.distributed import on_main_process
from mmrsod.engine.hooks.training import NewClassesHook
from mmrsod.engine.mean_teacher import MeanTeacherHook
from mmrsod.engine.resume import (
    Digests,
    adopt_current_schedule,
    check_resumable,
    dataset_digest,
    describe_schedule,
)
from mmrsod.engine.run_folder import OwnCheckpoints, RunFolder, read_run_id
from mmrsod.engine.runner_internals import (
    Start,
    get_start,
    has_loaded_checkpoint,
    is_training,
    set_start,
)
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
from mmrsod.formats.input_size import check_resumes_at_trained_size, size_override
from mmrsod.formats.plain_checkpoint_hook import drop_scheduler_functions
from mmrsod.formats.trained_settings import check_resumes_with_trained_settings, settings_meta
from mmrsod.utils.errors import UserError, check_choice
from mmrsod.utils.files import atomic_write, partial_path
from mmrsod.utils.run_log import warn
from mmrsod.zoo import MODELS, model_path

_SEED_STRIDE = 1000003  # a prime far above any number of ranks, so no two ranks share a seed


@HOOKS.register_module()
class SODCheckpointHook(Hook):
    """Saves checkpoints of plain data atomically, and checks the one that a run starts from.

    It takes the place of mmengine's `CheckpointHook` in `default_hooks.checkpoint`. It also locks
    the work folder, finds the checkpoint to resume, and lets `load_from` name a model in the zoo.
    A hook does this so that it happens under mmseg's own `train.py` and `test.py` too.

    Args:
        interval: Epochs between checkpoints, or iterations in an iteration-based loop. The last is
            always saved.
        max_keep_ckpts: How many to keep; -1 keeps all.
        save_best: A validation metric, such as `S`, by which to keep the best weights too.
        rule: `greater` or `less`; by default `less` for MAE and losses.
        by_epoch: Must agree with the loop. It is accepted so that stock configs can be inherited.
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
        self.locked_folder: RunFolder | None = None  # set by a caller that has locked it already
        lower_is_better = any(word in str(save_best) for word in ("MAE", "loss"))
        self._sign = -1 if rule == "less" or (rule is None and lower_is_better) else 1
        self._best_prefix = f"best_{save_best}_".replace("/", "_")
        self._best_score = -math.inf  # multiplied by the sign, so that greater is better
        self._is_training = self._has_claimed_folder = False
        self._own = OwnCheckpoints()
        self._digests: Digests = {}

    def before_run(self, runner: Runner) -> None:
        # A runner that has trained may go on to test, and then still has its training loop.
        self._is_training = is_training(runner) and not self._has_claimed_folder
        start = get_start(runner)
        if start.load_from in MODELS:
            start = Start(str(model_path(str(start.load_from), merged=False)), start.resume)
        if self._is_training:
            self._check_by_epoch(runner)
            start = self._claim_folder(runner, start)
            self._digests = on_main_process(lambda: _data_digests(runner))
        set_start(runner, start)
        if start.load_from and not has_loaded_checkpoint(runner):
            self._check_checkpoint(runner, start.load_from, start.resume)

    def _check_by_epoch(self, runner: Runner) -> None:
        by_epoch = isinstance(runner.train_loop, EpochBasedTrainLoop)
        if self.by_epoch not in (None, by_epoch):
            raise UserError(
                f"The checkpoint hook has by_epoch={self.by_epoch}, but the training loop has "
                f"by_epoch={by_epoch}, so a run would resume at the wrong place. Remove by_epoch "
                "from the hook."
            )
        self.by_epoch = by_epoch

    def _claim_folder(self, runner: Runner, requested: Start) -> Start:
        """Lock the work folder, and return the checkpoint that training really starts from."""
        self._folder = self.locked_folder or RunFolder(runner.work_dir)
        self._has_claimed_folder = True
        start = on_main_process(lambda: self._folder.claim(*requested))
        if requested.resume and not start.resume:
            warn("The run stopped before its first checkpoint, so it starts again.")
        return start

    def _check_checkpoint(self, runner: Runner, path: str, resume: bool) -> None:
        """Check a checkpoint before mmengine loads it, which would only warn of a mismatch."""
        checkpoint = read_checkpoint(path)
        model = unwrap(runner.model)
        is_fine_tuning = self._is_training and not resume
        weights = weights_of(checkpoint)
        if not resume:  # the optimiser's state fits only the run's own adapters
            weights = match_adapters(weights, model.state_dict())
        required_prefix = "backbone." if is_fine_tuning else ""
        if mismatches := state_dict_mismatches(model, weights, required_prefix):
            raise UserError(
                f"{path} does not fit this config's model. Use the config it was trained with."
                f"\n{mismatches}"
            )
        if not self._is_training:
            return
        model.backbone.is_init = True  # skips the pretrained weights, which this file replaces
        if resume:
            check_resumable(path, checkpoint, self._digests)
            check_resumes_at_trained_size(runner.cfg, checkpoint)
            check_resumes_with_trained_settings(runner.cfg, checkpoint, Path(path))
            self._find_own_checkpoints(Path(path), checkpoint)
        elif any(isinstance(hook, NewClassesHook) for hook in runner.hooks):
            pass  # it makes the weights fit
        elif unloaded := _describe_unloaded_weights(model, weights):
            warn(f"{unloaded}. {path} lacks them, or has them in another shape.")

    def _find_own_checkpoints(self, source: Path, checkpoint: Checkpoint) -> None:
        """Find the checkpoints that this run wrote before it was interrupted."""
        in_folder = [path.resolve() for path in self._folder.checkpoints()]
        if not is_main_process() or source not in in_folder:
            return  # resuming into a new folder starts a new run there
        self._own = OwnCheckpoints(read_run_id(checkpoint["meta"]))
        for path in self._folder.checkpoints() + self._folder.checkpoints(self._best_prefix):
            self._own.add_if_own(path)

    def _own_checkpoints(self, prefix: str = "") -> list[Path]:
        return [path for path in self._folder.checkpoints(prefix) if path in self._own]

    def after_load_checkpoint(self, runner: Runner, checkpoint: Checkpoint) -> None:
        checkpoint.get("meta", {}).pop("config", None)  # mmengine would execute it
        if self._is_training and get_start(runner).resume:
            adopt_current_schedule(runner, checkpoint)

    def before_train(self, runner: Runner) -> None:
        """Restore the best score of a resumed run."""
        if not (self.save_best and runner.iter):
            return
        for best in self._own_checkpoints(self._best_prefix):
            score = read_checkpoint(best)["meta"]["score"]
            self._best_score = max(self._best_score, self._sign * score)
        # The run may have been killed between its last checkpoint and the validation after it.
        loop, step = runner.train_loop, self._epoch_or_iter(runner)
        is_due = step % loop.val_interval == 0 or runner.iter == runner.max_iters
        if runner.val_loop is not None and is_due and step >= loop.val_begin:
            runner.val_loop.run()

    def before_train_epoch(self, runner: Runner) -> None:
        """Seed each epoch by its first step, in place of saving the random generators' states.

        A resumed run then draws the same numbers as one that was never interrupted.
        """
        set_random_seed((runner.seed + _SEED_STRIDE * runner.iter + get_rank()) % 2**32)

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
        """Save the weights if their score is the best so far, and then delete the earlier best."""
        if not (self._is_training and self.save_best and is_main_process()):
            return
        check_choice("save_best", self.save_best, list(metrics))
        score = float(metrics[self.save_best])
        if self._sign * score > self._best_score:
            self._best_score = self._sign * score
            unit = "epoch" if self.by_epoch else "iter"
            name = f"{self._best_prefix}{unit}_{self._epoch_or_iter(runner)}.pth"
            meta = dict(epoch=runner.epoch, iter=runner.iter, score=score)
            path = self._save(runner, name, resumable=False, meta=meta)
            for old in self._own_checkpoints(self._best_prefix):
                if old != path:
                    old.unlink()

    def after_train(self, runner: Runner) -> None:
        self._is_training = False
        self.release_folder()

    def release_folder(self) -> None:
        """Unlock the work folder, if this hook has locked it."""
        if self._has_claimed_folder:
            self._folder.release()

    def best_or_last(self) -> Path:
        """Return the run's best checkpoint if it keeps one, and otherwise its last."""
        kept = self._own_checkpoints(self._best_prefix) or self._folder.checkpoints()
        if not kept:
            raise UserError(f"The run in {self._folder.path} took no step, so saved no checkpoint.")
        return kept[-1]

    def _epoch_or_iter(self, runner: Runner) -> int:
        return int(runner.epoch if self.by_epoch else runner.iter)

    def _save_latest(self, runner: Runner, name: str) -> None:
        """Save a checkpoint to resume from, and then delete those beyond `max_keep_ckpts`."""
        if not is_main_process():
            return
        path = self._save(runner, name, resumable=True, meta={})
        pointer = self._folder.path / "last_checkpoint"  # for mmengine's `find_latest_checkpoint`
        with _explain_failed_save(pointer), atomic_write(pointer) as file:
            file.write(os.fsencode(path))
        if self.max_keep_ckpts > 0:
            for old in self._own_checkpoints()[: -self.max_keep_ckpts]:
                old.unlink()

    def _save(self, runner: Runner, name: str, resumable: bool, meta: dict[str, Any]) -> Path:
        """Write one checkpoint under a hidden name, rename it, and return its path."""
        path = self._folder.path / name
        if path.exists() and path not in self._own:
            raise UserError(
                f"Refusing to overwrite {path}, which this run did not write. Move it out of the "
                "folder, then resume."
            )
        meta = meta | dict(
            run_id=self._own.run_id, data_digests=self._digests, schedule=describe_schedule(runner)
        )
        # mmengine writes the temporary file by its name. `atomic_write` then syncs and renames it.
        with _explain_failed_save(path), atomic_write(path):
            runner.save_checkpoint(
                str(path.parent),
                partial_path(path).name,
                save_optimizer=resumable,
                save_param_scheduler=resumable and runner.param_schedulers is not None,
                meta=meta,
                by_epoch=bool(self.by_epoch),
            )
        self._own.add(path)
        runner.logger.info(f"Saved {path}")
        return path

    def before_save_checkpoint(self, runner: Runner, checkpoint: Checkpoint) -> None:
        """Check the weights, add the run's settings, and reduce the rest to plain data."""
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
        # The log history consists of Python objects, and the next run sets the rest again.
        checkpoint["message_hub"] = dict(log_scalars={}, runtime_info={}, resumed_keys={})
        drop_scheduler_functions(checkpoint)
        # The weights stay as they are, to keep the layer versions that torch attaches to them.
        checkpoint |= {
            key: to_builtin_types(part) for key, part in checkpoint.items() if key != "state_dict"
        }


def final_checkpoint(runner: Runner) -> Path:
    """Return the best checkpoint of a finished run if it keeps one, and otherwise the last."""
    for hook in runner.hooks:
        if isinstance(hook, SODCheckpointHook):
            return on_main_process(hook.best_or_last)
    # The config has a checkpoint hook of the user's own.
    return Path(find_latest_checkpoint(runner.work_dir) or runner.work_dir)


def _describe_unloaded_weights(model: nn.Module, weights: dict[str, Any]) -> str:
    """Count the model's weights that `weights` does not supply, by module. Empty if none."""
    sizes_by_part: dict[str, dict[str, int]] = {}  # a part is `backbone`, `neck` and so on
    for name, weight in model.named_parameters():
        if getattr(weights.get(name), "shape", None) != weight.shape:
            sizes_by_part.setdefault(name.partition(".")[0], {})[name] = weight.numel()
    if not sizes_by_part:
        return ""
    counts = {}
    for part, sizes in sizes_by_part.items():
        paths = [name.rpartition(".")[0].replace(".", "/") for name in sizes]
        common_module = posixpath.commonpath(paths).replace("/", ".")
        counts[common_module or part] = sum(sizes.values())
    total = sum(weight.numel() for weight in model.parameters())
    modules = ", ".join(f"{count:,} in {module}" for module, count in counts.items())
    return f"{sum(counts.values()):,} of {total:,} weights start at random: {modules}"


def _data_digests(runner: Runner) -> Digests:
    """Return the digests of the run's splits, teachers and unlabelled images."""
    digests = dict(train=dataset_digest(runner.train_dataloader.dataset))
    if runner.val_loop is not None:
        digests["val"] = dataset_digest(runner.val_dataloader.dataset)
    for hook in runner.hooks:
        if isinstance(hook, DistillationHook | MeanTeacherHook):
            digests |= hook.digests()
    return digests


@contextmanager
def _explain_failed_save(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(
            f"{path} could not be saved ({error.strerror or error}). Earlier checkpoints are "
            "intact. Make room on the disk, or make the folder writable, then resume."
        ) from error
