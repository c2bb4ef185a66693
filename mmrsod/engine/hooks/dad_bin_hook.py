"""Logs how RDNet's DAD sorts the training samples."""

from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS
from torch import Tensor


@HOOKS.register_module()
class DADBinHook(Hook):
    """Logs each bin's share of the batch as `dad_bin0` (the smallest objects) and so on.

    With a model that has no bins it does nothing.
    """

    def before_train(self, runner: Runner) -> None:
        self._shares: Tensor | None = None

        def note(neck: Any, args: tuple[Any, ...]) -> None:
            if neck.training:  # kept on the device, so that the forward pass need not wait
                bins = neck.choose_bins(*args)
                indices = torch.arange(len(neck.thresholds) + 1, device=bins.device)
                self._shares = (bins[:, None] == indices).float().mean(0)

        self._handles = [
            module.register_forward_pre_hook(note)
            for module in runner.model.modules()
            if hasattr(module, "choose_bins") and module.thresholds
        ]

    def after_train_iter(self, runner: Runner, **kwargs: Any) -> None:
        if self._shares is not None:
            for index, share in enumerate(self._shares.tolist()):
                runner.message_hub.update_scalar(f"train/dad_bin{index}", share)

    def after_train(self, runner: Runner) -> None:
        for handle in self._handles:
            handle.remove()
