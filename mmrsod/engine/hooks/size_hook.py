"""Trains on small images first, which are cheap, and on large ones last."""

from collections.abc import Sequence

from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from mmrsod.utils.errors import UserError


@HOOKS.register_module()
class RisingSizeHook(Hook):
    """Sets the `scale` of the training pipeline's resizing step before each epoch.

    Args:
        sides: Square sizes, each for an equal share of the epochs.
        final_size: A height and a width to end at, with the other sizes in proportion.
    """

    def __init__(self, sides: Sequence[int], final_size: Sequence[int] | None = None) -> None:
        self.sides = sides
        self.final_size = final_size or (sides[-1], sides[-1])

    def before_train_epoch(self, runner: Runner) -> None:
        loader = runner.train_dataloader
        steps = getattr(getattr(loader.dataset, "pipeline", None), "transforms", ())
        resizing = [step for step in steps if getattr(step, "scale", None)]
        if len(resizing) != 1 or loader.persistent_workers:
            raise UserError(
                "RisingSizeHook needs an unwrapped dataset with one step that has a scale, and "
                "train_dataloader.persistent_workers=False."
            )
        side = self.sides[runner.epoch * len(self.sides) // runner.max_epochs]
        if runner.epoch + 1 == runner.max_epochs:  # a fitted run may have fewer epochs than sides
            side = self.sides[-1]
        height, width = (round(final * side / self.sides[-1]) for final in self.final_size)
        resizing[0].scale = width, height
