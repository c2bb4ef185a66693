"""Runs a config's whole schedule within a time limit, or in a given number of steps.

The schedulers are built as the config says. After each training step they are advanced by as many
of the config's steps as that one stands for. A `StepPlan` holds this mapping. Under a time limit,
a `StepClock` measures the speed and revises the plan while the run goes on.
"""

import math
import re
import statistics
from collections import deque
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from mmengine.hooks import Hook, ParamSchedulerHook
from mmengine.optim import LinearParamScheduler
from mmengine.runner import Runner

from mmrsod.engine.distributed import on_main_process
from mmrsod.engine.resume import STEPS_KEY, advance_schedulers, describe_schedule
from mmrsod.engine.run_folder import RunFolder
from mmrsod.engine.runner_internals import get_start, remove_hooks, use_resizable_loop
from mmrsod.formats.checkpoint import Checkpoint, read_checkpoint
from mmrsod.utils.errors import UserError
from mmrsod.utils.files import atomic_write
from mmrsod.utils.run_log import warn

_RECORD_FILE = "steps.txt"
_MAX_WARMUP_SHARE = 0.1  # with `--steps`, the warm-up takes at most this fraction of them

_UNTIMED_STEPS = 2  # the first steps also allocate, tune and compile
_MIN_TIMED_STEPS, _MAX_TIMED_STEPS = 3, 100
# The run's length is first estimated after this fraction of the time. Until then the schedule is
# not shortened, which protects a warm-up.
_FIRST_ESTIMATE_SHARE = 0.05
# It is estimated again after this fraction of the remaining time or steps, whichever is sooner.
_NEXT_ESTIMATE_SHARE = 0.2
# Changes below this fraction of the remaining steps are ignored, to keep steps.txt short.
_MIN_CHANGE_SHARE = 0.05
# This fraction of the time, plus these seconds, is reserved for saving the last checkpoint.
_RESERVE_SHARE, _RESERVE_SECONDS = 0.01, 1.0
_MIN_SCORING_SECONDS = 0.03  # for each validation image, on the CPU however fast the device is

_SECONDS_PER_RATE = 1e-6  # to compute one learning rate of one parameter group
# Stepping the schedulers through the config's whole schedule takes time too. A run ends on time
# only if that is at most this fraction of the limit. The minimum, in seconds, allows short trials.
_MAX_SCHEDULER_SHARE, _MIN_SCHEDULER_ALLOWANCE = 0.25, 20.0
_MIN_SCHEDULER_ALLOWANCE_WITH_STEPS = 120.0  # with `--steps`: a second per step, or at least this


class Change(NamedTuple):
    """The decision, taken after `after` steps, that the run has `total` steps."""

    after: int
    total: int


class StepPlan(NamedTuple):
    """How many steps a run takes, and where in its config's schedule each of them lies.

    At each change, the rest of the schedule is spread evenly over the remaining steps. As text,
    `800` is 800 steps, and `40:790,400:812` is a total of 790 from step 40 and of 812 from step
    400. A plan without changes follows the config.
    """

    changes: tuple[Change, ...] = ()

    @classmethod
    def parse(cls, text: str | int) -> "StepPlan":
        """Read a number of steps, or the record in a run's `steps.txt`."""
        plan = cls()
        for part in str(text).split(","):
            match = re.fullmatch(r"(?:(\d{1,12}):)?(\d{1,12})", part.strip())
            change = Change(int(match[1] or 0), int(match[2])) if match else None
            if not (change and plan._can_append(change)):
                raise UserError(
                    f"The steps must be a number, or a record from {_RECORD_FILE} such as "
                    f"40:790,400:812, not {text!r:.80}.",
                    "steps",
                )
            plan = cls((*plan.changes, change))
        return plan

    def _can_append(self, change: Change) -> bool:
        if self.changes and not self.changes[-1].after < change.after < self.changes[-1].total:
            return False
        return change.total >= max(change.after, 1)

    def __str__(self) -> str:
        return ",".join(
            f"{after}:{total}" if after else str(total) for after, total in self.changes
        )

    def keep_warmup(self, steps: int) -> "StepPlan":
        """Return a plan that does not shorten the schedule's first `steps`, its warm-up."""
        if len(self.changes) != 1 or self.changes[0].after:
            return self  # a plan from steps.txt must be repeated exactly
        return StepPlan((Change(steps, self.changes[0].total),))

    def up_to(self, step: int) -> "StepPlan":
        """Return the plan as it stood after `step` steps."""
        return StepPlan(tuple(change for change in self.changes if change.after <= step))

    def with_total(self, step: int, total: int) -> "StepPlan":
        """Return this plan with a new total from `step` on."""
        return StepPlan((*self.up_to(step - 1).changes, Change(step, total)))

    def total(self, step: int, config_steps: int) -> int:
        """Return the run's length as it was planned after `step` steps."""
        changes = self.up_to(step).changes
        return changes[-1].total if changes else config_steps

    def position(self, step: int, config_steps: int) -> int:
        """Return how many of the config's steps the run's first `step` steps stand for."""
        start, total, position = 0, config_steps, Fraction(0)
        for end, next_total in (*self.up_to(step - 1).changes, Change(step, 0)):
            share_of_rest = Fraction(end - start, max(total - start, 1))
            position += (config_steps - position) * share_of_rest
            start, total = end, next_total
        return int(position)


class StepClock:
    """Times a run's steps, and revises its plan so that it ends before a deadline.

    Args:
        deadline: By `time.monotonic`. The last validation and checkpoint come before it.
        batch_size, val_images: To guess the time of a validation, until one has been timed.
        val_interval: Steps between validations.
    """

    def __init__(
        self, deadline: float, batch_size: int, val_images: int, val_interval: int
    ) -> None:
        self._batch_size, self._val_images = batch_size, val_images
        self._val_interval = val_interval
        self._last_tick = monotonic()
        seconds = deadline - self._last_tick
        self._deadline = deadline - _RESERVE_SHARE * seconds - _RESERVE_SECONDS
        self._next_estimate_time = self._last_tick + _FIRST_ESTIMATE_SHARE * seconds
        self._next_estimate_step = math.inf
        self._steps = 0
        self._step_seconds: deque[float] = deque(maxlen=_MAX_TIMED_STEPS)
        self._val_seconds: float | None = None

    def record_step(self) -> None:
        """Record that a step has just ended."""
        now = monotonic()
        self._steps += 1
        if self._steps > _UNTIMED_STEPS:
            self._step_seconds.append(max(now - self._last_tick, 1e-6))
        self._last_tick = now

    def record_validation(self, seconds: float) -> None:
        """Record the time of a validation, which does not count towards the next step's."""
        self._val_seconds = seconds
        self._last_tick += seconds

    def revise(self, plan: StepPlan, step: int, config_steps: int) -> StepPlan:
        """Return the plan to follow after `step` steps. It never stretches the schedule."""
        if self._last_tick >= self._deadline:
            return plan.with_total(step, step)
        is_due = (
            self._last_tick >= self._next_estimate_time or self._steps >= self._next_estimate_step
        )
        if not is_due or len(self._step_seconds) < _MIN_TIMED_STEPS:
            return plan
        config_steps_left = config_steps - plan.position(step, config_steps)
        steps_left = min(self._estimate_steps_left(), config_steps_left)
        planned = plan.total(step, config_steps) - step
        if steps_left and abs(steps_left - planned) <= max(_MIN_CHANGE_SHARE * planned, 1):
            return plan
        return plan.with_total(step, step + steps_left)

    def _estimate_steps_left(self) -> int:
        """Estimate how many more steps there is time for, and decide when to estimate again."""
        # The slowest is left out: a stall, as for compiling again, says nothing about later steps.
        step_seconds = statistics.mean(sorted(self._step_seconds)[:-1])
        val_seconds = self._val_seconds
        if val_seconds is None:
            image_seconds = max(step_seconds / self._batch_size, _MIN_SCORING_SECONDS)
            val_seconds = self._val_images * image_seconds
        seconds_left = max(self._deadline - self._last_tick - val_seconds, 0)
        steps_left = int(seconds_left / step_seconds)
        self._next_estimate_time = self._last_tick + _NEXT_ESTIMATE_SHARE * seconds_left
        self._next_estimate_step = self._steps + _NEXT_ESTIMATE_SHARE * steps_left
        steps_to_validation = self._val_interval - self._steps % self._val_interval
        if steps_left <= steps_to_validation:  # only the last validation is still to come
            return steps_left
        return int(seconds_left / (step_seconds + val_seconds / self._val_interval))


def apply_time_budget(
    runner: Runner,
    steps: StepPlan | None,
    deadline: float | None,
    shorten: Callable[[int], int | None] | None = None,
) -> None:
    """Prepare a runner, before `train`, to finish its schedule sooner, as `TimeBudgetHook` does.

    Without any of the three, the runner is changed only if it resumes a run that had one of them.
    """
    if steps or deadline or shorten or on_main_process(lambda: _resumes_with_step_plan(runner)):
        use_resizable_loop(runner)
        remove_hooks(runner, ParamSchedulerHook)
        runner.register_hook(TimeBudgetHook(steps, deadline, shorten))


def _resumes_with_step_plan(runner: Runner) -> bool:
    load_from, resume = get_start(runner)
    if resume:
        load_from, resume = RunFolder(runner.work_dir).choose_start(load_from, resume)
    return bool(resume and load_from and STEPS_KEY in read_checkpoint(load_from).get("meta", {}))


class TimeBudgetHook(Hook):
    """Advances the schedulers by a `StepPlan`, in place of mmengine's `ParamSchedulerHook`.

    Args:
        steps: The plan that the user gave, if any.
        deadline: By `time.monotonic`, if there is a time limit. It only ever shortens the run.
        shorten: Is told each step of a run that has not been shortened by it or given `steps`. It
            may return a smaller total of steps.
    """

    priority = "LOW"  # before the checkpoint hook asks whether this step is the last

    def __init__(
        self,
        steps: StepPlan | None,
        deadline: float | None,
        shorten: Callable[[int], int | None] | None = None,
    ) -> None:
        self._requested, self._deadline = steps, deadline
        self._shorten = None if steps else shorten
        self._plan = steps or StepPlan()
        self._clock: StepClock | None = None
        self._max_total = math.inf  # what `shorten` returned, which the clock must not exceed

    def before_run(self, runner: Runner) -> None:
        self._config_steps = runner.train_loop.config_iters
        schedulers = runner.param_schedulers or []
        if isinstance(schedulers, dict) or any(hasattr(s, "need_val_args") for s in schedulers):
            raise UserError(
                "A time limit or a number of steps cannot be used with several optimisers, or "
                "with a scheduler that reads validation scores, such as ReduceOnPlateauLR."
            )
        if self._requested and self._requested.changes[0].after > self._config_steps:
            raise UserError(f"The steps {self._plan} are those of a longer config.", "steps")
        self._check_schedule_length(schedulers, len(runner.optim_wrapper.param_groups))
        if self._requested and (total := self._requested.changes[-1].total) < self._config_steps:
            warmup = min(_warmup_steps(schedulers), int(_MAX_WARMUP_SHARE * total))
            self._plan = self._requested = self._requested.keep_warmup(warmup)

    def _check_schedule_length(self, schedulers: list[Any], groups: int) -> None:
        """Refuse a schedule so long that computing its learning rates would use up the budget."""
        if self._deadline:
            limit = self._deadline - monotonic()
            allowed_seconds = max(_MAX_SCHEDULER_SHARE * limit, _MIN_SCHEDULER_ALLOWANCE)
        elif self._requested:
            total = self._requested.changes[-1].total
            allowed_seconds = max(total, _MIN_SCHEDULER_ALLOWANCE_WITH_STEPS)
        else:
            return  # the run passed this check before it was interrupted
        steps = self._config_steps
        scheduler_steps = sum(min(s.end, steps) - s.begin for s in schedulers if not s.by_epoch)
        seconds = _SECONDS_PER_RATE * (steps + groups * max(scheduler_steps, 0))
        if seconds > allowed_seconds:
            raise UserError(
                f"Computing the learning rates of this config's {steps:,} steps would alone take "
                f"about {seconds:,.0f} s. Lower max_epochs or max_iters in train_cfg, or allow "
                "more time.",
                "cfg_options",
            )

    def after_load_checkpoint(self, runner: Runner, checkpoint: Checkpoint) -> None:
        if not get_start(runner).resume:
            return
        meta = checkpoint["meta"]
        if not (self._requested or self._deadline or meta.get(STEPS_KEY)):
            return  # the run has followed its config, which may therefore change
        if meta.get("schedule") != describe_schedule(runner):
            raise UserError(
                "The checkpoint has another schedule than this config, which a run with a time "
                "limit or a number of steps cannot change to. Resume it with its own settings, or "
                "start a new run with load_from."
            )
        step = meta["iter"]
        saved = StepPlan.parse(meta[STEPS_KEY]) if meta.get(STEPS_KEY) else StepPlan()
        if self._requested is None:
            self._plan = saved.up_to(step) if self._deadline else saved
        elif self._requested.up_to(step) != saved.up_to(step):
            total = self._requested.changes[-1].total
            if total <= step or saved.total(step, self._config_steps) == step:
                raise UserError(f"The run has ended, or is past step {total} already.", "steps")
            self._plan = saved.with_total(step, total)

    def before_train(self, runner: Runner) -> None:
        self._resize_loop(runner, runner.iter)
        if self._deadline:
            batch_size = getattr(runner.train_dataloader.batch_sampler, "batch_size", 1)
            val_images = len(runner.val_dataloader.dataset) if runner.val_loop else 0
            val_interval = runner.train_loop.val_interval_iters
            self._clock = StepClock(
                self._deadline, batch_size, val_images // runner.world_size, val_interval
            )

    def after_train_iter(self, runner: Runner, **kwargs: Any) -> None:
        step, plan, config_steps = runner.iter + 1, self._plan, self._config_steps
        if step != plan.total(step, config_steps):
            start, end = plan.position(step - 1, config_steps), plan.position(step, config_steps)
            advance_schedulers(runner, start, end)
            if clock := self._clock:
                clock.record_step()
                revised = on_main_process(lambda: clock.revise(plan, step, config_steps))
                if revised.total(step, config_steps) <= self._max_total:
                    self._plan = revised
            if shorten := self._shorten:
                total = on_main_process(lambda: shorten(step))
                if total and total < self._plan.total(step, config_steps):
                    self._plan = self._plan.with_total(step, total)
                    self._shorten, self._max_total = None, total
        self._resize_loop(runner, step)

    def _resize_loop(self, runner: Runner, step: int) -> None:
        total = self._plan.total(step, self._config_steps)
        if total != runner.max_iters:
            runner.train_loop.end_at(total)
            # Gradient accumulation needs to know the last step too.
            runner.optim_wrapper.initialize_count_status(runner.model, step, total)

    def before_val(self, runner: Runner) -> None:
        self._val_started = monotonic()

    def after_val(self, runner: Runner) -> None:
        if self._clock:
            self._clock.record_validation(monotonic() - self._val_started)

    def before_save_checkpoint(self, runner: Runner, checkpoint: Checkpoint) -> None:
        if self._plan.changes:
            checkpoint["meta"][STEPS_KEY] = str(self._plan)

    def after_train(self, runner: Runner) -> None:
        if runner.rank != 0:
            return
        with atomic_write(Path(runner.work_dir, _RECORD_FILE)) as file:
            file.write(f"{str(self._plan) or self._config_steps}\n".encode())
        if not (self._deadline or self._requested):
            return
        if not self._plan.changes:
            warn(f"All {self._config_steps} steps of the config were run within the time limit.")
        elif self._requested is None:
            warn(
                f"The schedule of {self._config_steps} steps was run in {runner.iter}. To repeat "
                f"this run, give these steps in place of the time limit: {self._plan}"
            )


def _warmup_steps(schedulers: list[Any]) -> int:
    """Return the length of a linear warm-up that is counted in steps, or 0.

    A warm-up that is counted in epochs is meant as a share of the run, and shrinks with it.
    """
    linear = [s for s in schedulers if isinstance(s, LinearParamScheduler) and not s.by_epoch]
    return max((s.end for s in linear if s.begin == 0 and s.start_factor < s.end_factor), default=0)
