"""Hooks that adjust training as it goes on, or report on it."""

import math
import statistics
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.runner import EpochBasedTrainLoop, Runner
from mmseg.registry import HOOKS
from torch import Tensor, nn

from mmrsod.engine.wrappers import unwrap
from mmrsod.formats.checkpoint import Checkpoint
from mmrsod.scoring import METRICS
from mmrsod.utils.errors import UserError
from mmrsod.utils.progress import progress

_HEADLINE_METRICS = ("S", "MAE", "F_max", "E_max")
_LOSS_WINDOW = 20  # steps over which the progress bar averages the loss


@HOOKS.register_module()
class RisingSizeHook(Hook):
    """Trains on small images first, which is cheap, and on large ones last.

    Before each epoch it sets the `scale` of the training pipeline's resize transform.

    Args:
        sides: The sides of square images, in order. Each is used for equally many epochs.
        final_size: A height and a width to end at, with the other sizes in proportion.
    """

    def __init__(self, sides: Sequence[int], final_size: Sequence[int] | None = None) -> None:
        self.sides = sides
        self.final_size = final_size or (sides[-1], sides[-1])

    def before_train_epoch(self, runner: Runner) -> None:
        loader = runner.train_dataloader
        transforms = getattr(getattr(loader.dataset, "pipeline", None), "transforms", ())
        resizes = [transform for transform in transforms if getattr(transform, "scale", None)]
        if len(resizes) != 1 or loader.persistent_workers:
            raise UserError(
                "RisingSizeHook needs an unwrapped dataset with one transform that has a scale, "
                "and train_dataloader.persistent_workers=False."
            )
        side = self.sides[runner.epoch * len(self.sides) // runner.max_epochs]
        if runner.epoch + 1 == runner.max_epochs:  # a time limit may leave fewer epochs than sides
            side = self.sides[-1]
        height, width = (round(final * side / self.sides[-1]) for final in self.final_size)
        resizes[0].scale = width, height


@HOOKS.register_module()
class FrozenNormStatisticsHook(Hook):
    """Keeps the running statistics of batch norms, which a few images would only make worse.

    Their scales and shifts are still trained.

    Args:
        begin_epoch: The number of epochs that first update the statistics, as new layers need.
    """

    def __init__(self, begin_epoch: int = 0) -> None:
        self.begin_epoch = begin_epoch

    def before_train_iter(self, runner: Runner, **kwargs: Any) -> None:
        if runner.epoch < self.begin_epoch:
            return
        for layer in runner.model.modules():  # at each step, since the loop calls `model.train()`
            if isinstance(layer, nn.BatchNorm2d | nn.SyncBatchNorm):
                layer.eval()


@HOOKS.register_module()
class NewClassesHook(Hook):
    """Adapts the classifiers in `load_from` to a model with another number of classes.

    The new model starts with the same probability of an object, shared equally by its classes.
    """

    def after_load_checkpoint(self, runner: Runner, checkpoint: Checkpoint) -> None:
        weights = checkpoint["state_dict"]
        for name, new in unwrap(runner.model).state_dict().items():
            old = weights.get(name)
            if old is None or old.shape == new.shape or old.shape[1:] != new.shape[1:]:
                continue
            any_object = old if len(old) == 1 else old[1:].mean(0, keepdim=True) - old[:1]
            old_count, new_count = max(len(old) - 1, 1), max(len(new) - 1, 1)
            if name.endswith("bias"):
                any_object = any_object - math.log(new_count / old_count)
            background = [torch.zeros_like(any_object)] if len(new) > 1 else []
            weights[name] = torch.cat(background + [any_object] * new_count)


@HOOKS.register_module()
class DADBinHook(Hook):
    """Logs the share of each batch that RDNet's DAD neck puts into each bin of object size.

    The shares are named `dad_bin0` (the smallest objects) and so on. Other models log nothing.
    """

    def before_train(self, runner: Runner) -> None:
        self._shares: Tensor | None = None
        self._handles = [
            module.register_forward_pre_hook(self._record_shares)
            for module in runner.model.modules()
            if hasattr(module, "choose_bins") and module.thresholds
        ]

    def _record_shares(self, neck: Any, args: tuple[Any, ...]) -> None:
        if neck.training:  # the shares stay on the device, so that the forward pass need not wait
            bins = neck.choose_bins(*args)
            indices = torch.arange(len(neck.thresholds) + 1, device=bins.device)
            self._shares = (bins[:, None] == indices).float().mean(0)

    def after_train_iter(self, runner: Runner, **kwargs: Any) -> None:
        if self._shares is not None:
            for index, share in enumerate(self._shares.tolist()):
                runner.message_hub.update_scalar(f"train/dad_bin{index}", share)

    def after_train(self, runner: Runner) -> None:
        for handle in self._handles:
            handle.remove()


class ProgressHook(Hook):
    """Shows a progress bar and a line for each validation, while the log goes only to its file.

    Args:
        cleanup: The run's exit stack, which closes the progress bar if the run fails.
    """

    priority = "NORMAL"  # before the logger's hook takes the metrics

    def __init__(self, cleanup: ExitStack) -> None:
        self._bar = cleanup.enter_context(ExitStack())
        self._losses: list[float] = []  # since the last validation

    def before_train(self, runner: Runner) -> None:
        self._update = self._bar.enter_context(progress(runner.max_iters, "Training", runner.iter))

    def after_train_iter(self, runner: Runner, outputs: dict[str, Any], **kwargs: Any) -> None:
        self._losses.append(float(outputs["loss"]))
        recent_loss = statistics.fmean(self._losses[-_LOSS_WINDOW:])
        self._update(runner.iter + 1, f", loss {recent_loss:.3f}", runner.max_iters)

    def after_val_epoch(self, runner: Runner, metrics: dict[str, float]) -> None:
        if isinstance(runner.train_loop, EpochBasedTrainLoop):
            position = f"Epoch {runner.epoch} of {runner.max_epochs}"
        else:
            position = f"Step {runner.iter} of {runner.max_iters}"
        loss = f"loss {statistics.fmean(self._losses):.3f}, " if self._losses else ""
        headline = {name: metrics[name] for name in _HEADLINE_METRICS if name in metrics}
        print(f"{position}: {loss}validation {_format_metrics(headline or metrics)}", flush=True)
        self._losses = []

    def after_train(self, runner: Runner) -> None:
        self._bar.close()

    def before_test(self, runner: Runner) -> None:
        self._update = self._bar.enter_context(progress(len(runner.test_dataloader), "Testing"))

    def after_test_iter(self, runner: Runner, batch_idx: int, **kwargs: Any) -> None:
        self._update(batch_idx + 1, "")
        if batch_idx + 1 == len(runner.test_dataloader):
            self._bar.close()

    def after_test_epoch(self, runner: Runner, metrics: dict[str, float]) -> None:
        """Print the metrics of any evaluator but `SODMetric`, which shows its own table."""
        others = {name: x for name, x in metrics.items() if name.split("/")[-1] not in METRICS}
        if others:
            print(_format_metrics(others), flush=True)


def _format_metrics(metrics: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.4f}" for name, value in metrics.items())
