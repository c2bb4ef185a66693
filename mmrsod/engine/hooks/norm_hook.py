"""Keeps batch norms' statistics as they are, which a few images would only make worse."""

from typing import Any

from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS
from torch import nn


@HOOKS.register_module()
class FrozenNormStatisticsHook(Hook):
    """The norms' scales and shifts are still trained."""

    def before_train_iter(self, runner: Runner, **kwargs: Any) -> None:
        for layer in runner.model.modules():  # each step, since the loop sets them to train
            if isinstance(layer, nn.BatchNorm2d | nn.SyncBatchNorm):
                layer.eval()
