"""How many steps a fitted run takes, and where in its config's schedule each of them lies."""

import re
from fractions import Fraction
from typing import NamedTuple

from mmrsod.utils.errors import UserError

KEY = "steps"  # in a checkpoint's `meta`


class Change(NamedTuple):
    after: int  # so many steps
    total: int


class StepPlan(NamedTuple):
    """At each change, what is left of the schedule is spread evenly over the steps left.

    As text, `800` is 800 steps, and `40:790,400:812` is 790 after step 40 and 812 after step 400.
    """

    changes: tuple[Change, ...] = ()

    @classmethod
    def parse(cls, text: str | int) -> "StepPlan":
        plan = cls()
        for part in str(text).split(","):
            match = re.fullmatch(r"(?:(\d{1,12}):)?(\d{1,12})", part.strip())
            change = Change(int(match[1] or 0), int(match[2])) if match else None
            if not (change and plan._can_take(change)):
                raise UserError(
                    f"The steps are a number, or a fitted run's record such as 40:790,400:812, not "
                    f"{text!r:.80}.",
                    "steps",
                )
            plan = cls((*plan.changes, change))
        return plan

    def _can_take(self, change: Change) -> bool:
        follows = not self.changes or self.changes[-1].after < change.after < self.changes[-1].total
        return follows and change.total >= max(change.after, 1)

    def __str__(self) -> str:
        return ",".join(
            f"{after}:{total}" if after else str(total) for after, total in self.changes
        )

    def sparing(self, steps: int) -> "StepPlan":
        """A bare number of steps, with so many taken first at the config's own pace."""
        if len(self.changes) != 1 or self.changes[0].after:
            return self
        return StepPlan((Change(steps, self.changes[0].total),))

    def up_to(self, step: int) -> "StepPlan":
        return StepPlan(tuple(change for change in self.changes if change.after <= step))

    def changed(self, step: int, total: int) -> "StepPlan":
        return StepPlan((*self.up_to(step - 1).changes, Change(step, total)))

    def total(self, step: int, full: int) -> int:
        """The run's length as planned after `step` steps. `full` is the config's own."""
        changes = self.up_to(step).changes
        return changes[-1].total if changes else full

    def position(self, step: int, full: int) -> int:
        """How many of the config's `full` steps the first `step` stand for."""
        start, position, total = 0, Fraction(0), full
        for after, next_total in (*self.up_to(step - 1).changes, Change(step, 0)):
            position += (full - position) * Fraction(after - start, max(total - start, 1))
            start, total = after, next_total
        return int(position)
