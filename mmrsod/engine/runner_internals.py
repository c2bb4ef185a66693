"""Every use of a private field of mmengine's runner, its loops and their data loader.

Our hooks also run inside mmseg's own `train.py` and `test.py`, which build a stock `Runner`. That
has no public way to do what is done here. Check this module first when mmengine changes.
"""

import math
from typing import Any, NamedTuple

from mmengine.hooks import Hook
from mmengine.runner import BaseLoop, EpochBasedTrainLoop, IterBasedTrainLoop, Runner
from torch.utils.data import DataLoader

from mmrsod.utils.errors import UserError


class Start(NamedTuple):
    """How a run starts: the checkpoint to load, and whether to resume or only take its weights."""

    load_from: str | None
    resume: bool


def get_start(runner: Runner) -> Start:
    """Return the checkpoint that the runner starts from, which `runner.cfg` may not name."""
    return Start(runner._load_from, runner._resume)


def set_start(runner: Runner, start: Start) -> None:
    """Change the checkpoint that the runner loads after its `before_run` hooks."""
    runner._load_from, runner._resume = start


def has_loaded_checkpoint(runner: Runner) -> bool:
    """Return whether the runner has loaded a checkpoint, after which it ignores `load_from`."""
    return bool(runner._has_loaded)


def is_training(runner: Runner) -> bool:
    """Return whether `before_run` was called by `train`, and not by `val` or `test`.

    Only `train` has built the training loop by then. The public `train_loop` would build it.
    """
    return isinstance(runner._train_loop, BaseLoop)


def remove_hooks(runner: Runner, hook_type: type[Hook]) -> None:
    """Remove the hooks of one type. The runner has `register_hook`, but nothing to undo it."""
    runner.hooks[:] = [hook for hook in runner.hooks if not isinstance(hook, hook_type)]


def stop_persistent_workers(loader: DataLoader[Any]) -> None:
    """Stop a loader's persistent workers, which torch keeps as long as the loader exists."""
    loader._iterator = None


class ResizableIterLoop(IterBasedTrainLoop):
    """An iteration-based training loop whose length can be changed while it runs."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.config_iters = self.max_iters  # the config's length, which `end_at` does not change
        self.val_interval_iters = self.val_interval

    def end_at(self, step: int) -> None:
        """Make `step` the last step. It is validated even if it comes before `val_begin`."""
        self._max_iters = step
        self.val_begin: int = min(self.val_begin, step)


class ResizableEpochLoop(EpochBasedTrainLoop):
    """An epoch-based training loop whose length can be changed while it runs."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.config_iters = self.max_iters  # the config's length, which `end_at` does not change
        self.val_interval_iters = self.val_interval * len(self.dataloader)

    def end_at(self, step: int) -> None:
        """Make `step` the last step. Its epoch is cut short, but still saved and validated."""
        self._max_iters = step
        self._max_epochs = math.ceil(step / len(self.dataloader))
        self.val_begin: int = min(self.val_begin, self._max_epochs)

    def run_epoch(self) -> None:
        """Train for one epoch as the stock loop does, but stop at the last step."""
        self.runner.call_hook("before_train_epoch")
        self.runner.model.train()
        for index, batch in enumerate(self.dataloader):
            self.run_iter(index, batch)
            if self.iter >= self.max_iters:
                break
        self.runner.call_hook("after_train_epoch")
        self._epoch += 1


def use_resizable_loop(runner: Runner) -> None:
    """Make the runner build a resizable loop in place of the stock one that its config names.

    The config itself stays as it is, because the runner stores it in the folder and in checkpoints.
    """
    loops = dict(EpochBasedTrainLoop=ResizableEpochLoop, IterBasedTrainLoop=ResizableIterLoop)
    settings = dict(runner.cfg.train_cfg)
    by_epoch = settings.pop("by_epoch", False)
    loop_type = settings.get("type", "EpochBasedTrainLoop" if by_epoch else "IterBasedTrainLoop")
    if loop_type not in loops:
        raise UserError(
            f"A time limit or a number of steps needs {' or '.join(loops)}, but this config has "
            f"{loop_type}."
        )
    runner._train_loop = settings | dict(type=loops[loop_type])
