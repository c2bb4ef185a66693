"""Logs how RDNet's DAD sorts the training samples."""

from typing import Any

from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS


@HOOKS.register_module()
class DADBinHook(Hook):
    """Logs each bin's share of the batch as `dad_bin0` (the smallest objects) and so on.

    With a model that has no bins it does nothing.
    """

    def before_train(self, runner: Runner) -> None:
        def log(neck: Any, args: tuple[Any, ...]) -> None:
            if neck.training:
                bins = neck.choose_bins(*args).tolist()
                for index in range(len(neck.thresholds) + 1):
                    share = bins.count(index) / len(bins)
                    runner.message_hub.update_scalar(f"train/dad_bin{index}", share)

        self._handles = [
            module.register_forward_pre_hook(log)
            for module in runner.model.modules()
            if hasattr(module, "choose_bins") and module.thresholds
        ]

    def after_train(self, runner: Runner) -> None:
        for handle in self._handles:
            handle.remove()
