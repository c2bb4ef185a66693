"""Runs through a config's whole schedule in another number of steps."""

from pathlib import Path
from time import monotonic
from typing import Any

from mmengine.hooks import Hook, ParamSchedulerHook
from mmengine.optim import LinearParamScheduler
from mmengine.runner import Runner

from mmrsod.engine.fitting import step_plan
from mmrsod.engine.fitting.loops import FittedEpochLoop, FittedIterLoop
from mmrsod.engine.fitting.step_clock import StepClock
from mmrsod.engine.fitting.step_plan import StepPlan
from mmrsod.engine.main_process import on_main_process
from mmrsod.engine.run_folder import RunFolder
from mmrsod.engine.schedule import advance_schedulers, describe_schedule
from mmrsod.formats.checkpoint import Checkpoint, read_checkpoint
from mmrsod.utils.atomic import atomic_write
from mmrsod.utils.errors import UserError
from mmrsod.utils.run_log import warn

RECORD = "steps.txt"
_LOOPS = dict(EpochBasedTrainLoop=FittedEpochLoop, IterBasedTrainLoop=FittedIterLoop)
_LEAST_CHANGE = 0.05  # of the steps left, which keeps the record short
_MOST_WARM_UP = 0.1  # of the steps that were asked for
# A scheduler cannot skip, so it computes each of the config's steps for each group of weights.
_SECONDS_A_RATE = 1e-6
_MOST_SCHEDULING_SHARE, _MOST_SCHEDULING_SECONDS = 0.25, 120.0


def fit_schedule(runner: Runner, steps: StepPlan | None, deadline: float | None) -> None:
    """Before `runner.train`. With neither, only a fitted run that is being resumed is changed."""
    if not (steps or deadline or on_main_process(lambda: _resumes_a_fitted_run(runner))):
        return
    settings = dict(runner.cfg.train_cfg)
    by_epoch = settings.pop("by_epoch", False)
    kind = settings.get("type", "EpochBasedTrainLoop" if by_epoch else "IterBasedTrainLoop")
    if kind not in _LOOPS:
        raise UserError(f"This config's {kind} cannot be fitted to a time or a number of steps.")
    runner._train_loop = settings | dict(type=_LOOPS[kind])
    runner.hooks[:] = [hook for hook in runner.hooks if not isinstance(hook, ParamSchedulerHook)]
    runner.register_hook(FittedScheduleHook(steps, deadline))


def _resumes_a_fitted_run(runner: Runner) -> bool:
    if not runner.cfg.get("resume"):
        return False
    start = RunFolder(runner.work_dir).plan(runner.cfg.get("load_from"), resume=True)
    meta = read_checkpoint(start.load_from).get("meta", {}) if start.load_from else {}
    return start.resume and step_plan.KEY in meta


def _warm_up_steps(schedulers: list[Any]) -> int:
    """Of one that is counted in steps. One that is counted in epochs is a share of the run."""
    ramps = [one for one in schedulers if isinstance(one, LinearParamScheduler)]
    rising = [one for one in ramps if one.start_factor < one.end_factor]
    return max((one.end for one in rising if not (one.by_epoch or one.begin)), default=0)


class FittedScheduleHook(Hook):
    """Takes the place of `ParamSchedulerHook`. A deadline only ever shortens the run."""

    priority = "LOW"  # before the checkpoint hook asks whether this step is the last

    def __init__(self, steps: StepPlan | None, deadline: float | None) -> None:
        self._asked, self._deadline = steps, deadline
        self._plan = steps or StepPlan()
        self._clock: StepClock | None = None

    def before_run(self, runner: Runner) -> None:
        self._full = runner.train_loop.full_iters = runner.max_iters
        schedulers = runner.param_schedulers or []
        if isinstance(schedulers, dict) or any(hasattr(s, "need_val_args") for s in schedulers):
            raise UserError(
                "A schedule that follows the validation, or several optimisers, cannot be fitted "
                "to a time or a number of steps."
            )
        if any(change.after > self._full for change in self._plan.changes[:1]):
            raise UserError(f"The steps {self._plan} are those of a longer config.", "steps")
        spans = [min(one.end, self._full) - one.begin for one in schedulers if not one.by_epoch]
        rates = len(runner.optim_wrapper.param_groups) * max(sum(spans), 0) / self._full
        # A guess for one step, until a jump has been timed.
        self._scheduling_seconds, self._scheduled_steps = _SECONDS_A_RATE * (rates + 1), 1
        self._check_can_be_run_through()
        if self._asked and (total := self._asked.changes[-1].total) < self._full:
            spared = min(_warm_up_steps(schedulers), int(_MOST_WARM_UP * total))
            self._plan = self._asked = self._asked.sparing(spared)

    def _check_can_be_run_through(self) -> None:
        seconds = self._full * self._scheduling_seconds
        if self._deadline:
            room = _MOST_SCHEDULING_SHARE * (self._deadline - monotonic())
        else:  # a second for each step; a run that only resumes has passed this check
            room = self._asked.changes[-1].total if self._asked else seconds
        if seconds > max(room, _MOST_SCHEDULING_SECONDS):
            raise UserError(
                f"Only to compute the learning rates of this config's {self._full:,} steps would "
                f"take about {seconds:,.0f} s. Lower train_cfg's maximum.",
                "cfg_options",
            )

    def after_load_checkpoint(self, runner: Runner, checkpoint: Checkpoint) -> None:
        if not runner._resume:
            return
        meta = checkpoint["meta"]
        step, record = meta["iter"], meta.get(step_plan.KEY)
        if meta.get("schedule") != describe_schedule(runner):
            raise UserError(
                "The checkpoint has another schedule than this config, so it cannot go on as a "
                "fitted run. Resume it with its own settings, or start a new run with load_from."
            )
        earlier = StepPlan.parse(record) if record else StepPlan()
        if self._asked is None:
            self._plan = earlier.up_to(step) if self._deadline else earlier
        elif self._asked.up_to(step) != earlier.up_to(step):
            total = self._asked.changes[-1].total
            if total <= step or earlier.total(step, self._full) == step:
                raise UserError(f"The run has ended, or is past step {total} already.", "steps")
            self._plan = earlier.changed(step, total)

    def before_train(self, runner: Runner) -> None:
        self._follow_plan(runner, runner.iter)
        if self._deadline:
            self._clock = StepClock(
                self._deadline,
                getattr(runner.train_dataloader.batch_sampler, "batch_size", 1),
                len(runner.val_dataloader.dataset) // runner.world_size if runner.val_loop else 0,
                runner.train_loop.steps_between_validations(),
            )

    def after_train_iter(self, runner: Runner, **kwargs: Any) -> None:
        step = runner.iter + 1
        if step == self._plan.total(step, self._full):
            self._follow_plan(runner, step)
            return
        started = monotonic()
        before, after = (self._plan.position(own, self._full) for own in (step - 1, step))
        advance_schedulers(runner, before, after)
        seconds = monotonic() - started
        if after - before > 1:  # a lone step would be timed with more overhead than work
            self._scheduling_seconds += seconds
            self._scheduled_steps += after - before
        if clock := self._clock:
            clock.note_step(seconds)
            self._plan = on_main_process(lambda: self._refit(clock, step, self._full - after))
        self._follow_plan(runner, step)

    def _refit(self, clock: StepClock, step: int, unscheduled: int) -> StepPlan:
        scheduling = unscheduled * self._scheduling_seconds / self._scheduled_steps
        fitting = clock.steps_left(scheduling)
        if fitting is None:
            return self._plan
        fitting, planned = min(fitting, unscheduled), self._plan.total(step, self._full) - step
        if fitting and abs(fitting - planned) <= max(_LEAST_CHANGE * planned, 1):
            return self._plan
        return self._plan.changed(step, step + fitting)

    def _follow_plan(self, runner: Runner, step: int) -> None:
        total = self._plan.total(step, self._full)
        if total != runner.max_iters:
            runner.train_loop.end_at(total)
            runner.optim_wrapper.initialize_count_status(runner.model, step, total)

    def before_val(self, runner: Runner) -> None:
        self._validation_start = monotonic()

    def after_val(self, runner: Runner) -> None:
        if self._clock:
            self._clock.note_validation(monotonic() - self._validation_start)

    def before_save_checkpoint(self, runner: Runner, checkpoint: Checkpoint) -> None:
        if self._plan.changes:
            checkpoint["meta"][step_plan.KEY] = str(self._plan)

    def after_train(self, runner: Runner) -> None:
        if runner.rank != 0:
            return
        record = Path(runner.work_dir, RECORD)
        with atomic_write(record) as file:
            file.write(f"{str(self._plan) or self._full}\n".encode())
        if not self._plan.changes:
            warn(f"All {self._full} steps of the config fitted in the time.")
        elif self._asked is None:
            warn(
                f"The schedule of {self._full} steps was fitted to {runner.iter}. To repeat this "
                f"run, give these steps in place of the time limit: {self._plan}"
            )
