"""Estimates, from the run so far, how many more steps fit before a deadline."""

import math
import statistics
from collections import deque
from time import monotonic

_UNTIMED_STEPS = 2  # which allocate, tune and compile
_LEAST_TIMED_STEPS = 3
_RECENT_STEPS = 100
_FIRST_ESTIMATE = 0.05  # of the time. Until then, a warm-up keeps its own length.
_NEXT_ESTIMATE = 0.2  # of the time or of the steps left, whichever passes first
_SPARE_SHARE, _SPARE_SECONDS = 0.01, 1.0  # for the last checkpoint
_LEAST_SCORING_SECONDS = 0.03  # for an image, which a fast device does not shorten


class StepClock:
    """`deadline` is by `time.monotonic`, and leaves room for the last validation."""

    def __init__(
        self, deadline: float, batch_size: int, validation_images: int, validation_interval: int
    ) -> None:
        self._last = monotonic()
        self._deadline = deadline - _SPARE_SHARE * (deadline - self._last) - _SPARE_SECONDS
        self._next_estimate = self._last + _FIRST_ESTIMATE * (deadline - self._last)
        self._batch_size, self._images = batch_size, validation_images
        self._interval = validation_interval
        self._steps, self._next_estimate_step = 0, math.inf
        self._recent: deque[float] = deque(maxlen=_RECENT_STEPS)
        self._validation_seconds: float | None = None

    def note_step(self, scheduling_seconds: float) -> None:
        now = monotonic()
        self._steps += 1
        if self._steps > _UNTIMED_STEPS:
            self._recent.append(max(now - self._last - scheduling_seconds, 1e-6))
        self._last = now

    def note_validation(self, seconds: float) -> None:
        self._validation_seconds = seconds
        self._last += seconds

    def steps_left(self, scheduling_seconds: float) -> int | None:
        """None while the last estimate stands. The rest of the schedule takes its own time."""
        if self._last >= self._deadline:
            return 0
        is_due = self._last >= self._next_estimate or self._steps >= self._next_estimate_step
        if len(self._recent) < _LEAST_TIMED_STEPS or not is_due:
            return None
        # Less the slowest, since one stall, as to compile again, says nothing of the steps to come.
        step, validation = statistics.mean(sorted(self._recent)[:-1]), self._validation_seconds
        if validation is None:
            validation = self._images * max(step / self._batch_size, _LEAST_SCORING_SECONDS)
        seconds = max(self._deadline - self._last - validation - scheduling_seconds, 0)
        self._next_estimate = self._last + _NEXT_ESTIMATE * seconds
        steps_before_validation = int(seconds / step)
        self._next_estimate_step = self._steps + _NEXT_ESTIMATE * steps_before_validation
        if steps_before_validation <= self._interval - self._steps % self._interval:
            return steps_before_validation
        return int(seconds / (step + validation / self._interval))
