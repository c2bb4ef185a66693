"""Stops a training run that has gone wrong, or whose validation would mislead."""

import math
import os
from typing import Any

from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from mmrsod.utils.errors import UserError, some_of


def _images(dataset: Any) -> set[str]:
    records = map(dataset.get_data_info, range(len(dataset)))
    return {os.path.realpath(path) for path in {record["img_path"] for record in records}}


@HOOKS.register_module()
class SODGuardHook(Hook):
    """Refuses validation on training or test images, and stops at a loss that is not finite."""

    def before_train(self, runner: Runner) -> None:
        if runner.val_loop is None:
            return
        validation = runner.val_dataloader.dataset
        if getattr(validation, "split", None) == "test":
            raise UserError(
                "val_dataloader reads the test split, so a checkpoint would be picked on test "
                "data. Use split='val', with the same val_fraction as in train_dataloader."
            )
        if shared := _images(runner.train_dataloader.dataset) & _images(validation):
            raise UserError(
                f"Training and validation share {some_of(sorted(shared), 2)}. Give both datasets "
                "the same val_fraction, or separate folders."
            )

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: dict[str, Any], outputs: dict[str, Any]
    ) -> None:
        if math.isfinite(outputs["loss"].item()):
            return
        images = [sample.img_path for sample in data_batch["data_samples"]]
        raise UserError(
            f"The loss is not finite at step {runner.iter + 1}, on {some_of(images, 2)}. Earlier "
            "checkpoints are intact. Lower the learning rate or train in float32, then resume.",
            "amp",
            "resume",
        )
