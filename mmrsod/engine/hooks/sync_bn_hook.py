"""Keeps a timm backbone whole under `sync_bn`."""

from typing import Any

from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS
from torch import Tensor


@HOOKS.register_module()
class SyncBNActivationHook(Hook):
    """Runs the dropout and activation that timm keeps inside `BatchNormAct2d`.

    mmengine's converter leaves them as children of a plain `SyncBatchNorm`, which never calls
    them. It runs after timm's own converter could, and undoes that one's work too.
    """

    priority = "HIGHEST"  # before hooks that copy the model

    def __init__(self) -> None:
        self._restored = False

    def before_run(self, runner: Runner) -> None:
        if self._restored:
            return
        self._restored = True
        for layer in runner.model.modules():
            # By name, for torch's class and mmcv's, but not timm's subclass that calls them.
            is_plain = type(layer).__name__ == "SyncBatchNorm"
            if is_plain and hasattr(layer, "drop") and hasattr(layer, "act"):
                layer.register_forward_hook(_activate)


def _activate(layer: Any, inputs: object, normalised: Tensor) -> Tensor:
    return layer.act(layer.drop(normalised))
