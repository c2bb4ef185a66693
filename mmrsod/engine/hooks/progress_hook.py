"""What the terminal shows of a run whose log goes only to its file."""

from contextlib import ExitStack
from typing import Any

from mmengine.hooks import Hook
from mmengine.runner import EpochBasedTrainLoop, Runner

from mmrsod.scoring import METRICS
from mmrsod.utils.progress import progress

_HEADLINE = ("S", "MAE", "F_max", "E_max")


class ProgressHook(Hook):
    """A bar, and a line for each validation. `cleanup` takes the bar down if the run fails."""

    priority = "NORMAL"  # before the logger's hook takes the metrics

    def __init__(self, cleanup: ExitStack) -> None:
        self._bar = cleanup.enter_context(ExitStack())
        self._losses: list[float] = []

    def before_train(self, runner: Runner) -> None:
        self._update = self._bar.enter_context(progress(runner.max_iters, "Training", runner.iter))

    def after_train_iter(self, runner: Runner, outputs: dict[str, Any], **kwargs: Any) -> None:
        self._losses.append(float(outputs["loss"]))
        recent = self._losses[-20:]
        self._update(runner.iter + 1, f", loss {sum(recent) / len(recent):.3f}", runner.max_iters)

    def after_val_epoch(self, runner: Runner, metrics: dict[str, float]) -> None:
        place = f"Step {runner.iter} of {runner.max_iters}"
        if isinstance(runner.train_loop, EpochBasedTrainLoop):
            place = f"Epoch {runner.epoch} of {runner.max_epochs}"
        loss = f"loss {sum(self._losses) / len(self._losses):.3f}, " if self._losses else ""
        headline = {name: metrics[name] for name in _HEADLINE if name in metrics} or metrics
        print(f"{place}: {loss}validation {_in_a_line(headline)}", flush=True)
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
        """`SODMetric` tells its own."""
        if others := {k: v for k, v in metrics.items() if k.rpartition("/")[2] not in METRICS}:
            print(_in_a_line(others), flush=True)


def _in_a_line(metrics: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.4f}" for name, value in metrics.items())
