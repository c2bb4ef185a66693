"""Makes a resumed run follow today's config, where mmengine would keep the checkpoint's."""

import warnings
from typing import Any

from mmengine.runner import EpochBasedTrainLoop, Runner

from mmrsod.engine.fitting import step_plan
from mmrsod.formats.checkpoint import Checkpoint
from mmrsod.utils.errors import UserError
from mmrsod.utils.run_log import warn


def describe_schedule(runner: Runner) -> dict[str, Any]:
    """All that decides the optimiser's settings at a given step."""
    optim_wrapper = runner.cfg.get("optim_wrapper") or {}
    return dict(
        max_iters=getattr(runner.train_loop, "full_iters", runner.max_iters),  # before fitting
        epoch_length=len(runner.train_dataloader),
        optimizer=type(runner.optim_wrapper.optimizer).__name__,
        settings=repr([optim_wrapper.get(key) for key in ("optimizer", "paramwise_cfg")]),
        schedulers=repr(runner.cfg.get("param_scheduler")),
    )


def advance_schedulers(runner: Runner, start: int, end: int) -> None:
    """Step them as a run would between those steps."""
    epoch_length = len(runner.train_dataloader)
    counts_epochs = isinstance(runner.train_loop, EpochBasedTrainLoop)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Detected call of `scheduler.step")
        for step in range(start + 1, end + 1):
            ends_epoch = counts_epochs and step % epoch_length == 0
            for by_epoch in (False, True) if ends_epoch else (False,):
                for scheduler in runner.param_schedulers or []:
                    if scheduler.by_epoch == by_epoch:
                        scheduler.step()


def adopt_current_schedule(runner: Runner, checkpoint: Checkpoint) -> None:
    """If the schedule has changed, put the new one's state at this point into `checkpoint`."""
    meta, current = checkpoint["meta"], describe_schedule(runner)
    if step_plan.KEY in meta and not hasattr(runner.train_loop, "full_iters"):
        raise UserError("This run's schedule was fitted, so only mmrsod train can resume it.")
    saved = meta.get("schedule", {})
    if saved == current:
        return
    fresh = runner.optim_wrapper.state_dict()
    groups = [
        [group["params"] for group in state["param_groups"]]
        for state in (fresh, checkpoint["optimizer"])
    ]
    if saved.get("optimizer") != current["optimizer"] or groups[0] != groups[1]:
        raise UserError(
            "The checkpoint was trained with another optimiser, so it cannot be resumed. To start "
            "from its weights, use a new folder and set load_from in the config.",
            "work_dir",
            "cfg_options",
        )
    if isinstance(runner.train_loop, EpochBasedTrainLoop):
        meta["iter"] = meta["epoch"] * current["epoch_length"]
    if meta["iter"] > runner.max_iters:
        raise UserError(
            "The checkpoint is past this config's last step. Raise train_cfg's maximum."
        )

    advance_schedulers(runner, 0, meta["iter"])
    schedulers = runner.param_schedulers or []
    checkpoint["param_schedulers"] = [scheduler.state_dict() for scheduler in schedulers]
    replayed = runner.optim_wrapper.state_dict()
    checkpoint["optimizer"] |= {
        key: replayed[key] for key in ("param_groups", "base_param_settings") if key in replayed
    }
    warn("The schedule has changed. Continuing on the new one from this step.")
