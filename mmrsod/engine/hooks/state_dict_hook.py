"""Gives every hook a loaded checkpoint's weights in one form."""

from collections import OrderedDict

from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from mmrsod.formats.checkpoint import Checkpoint, weights_of


@HOOKS.register_module()
class StateDictHook(Hook):
    """Puts bare weights under `state_dict`, and removes DDP's `module.` from their names.

    mmengine does so for the model, but only after `EMAHook` has read them. That hook would keep
    its random weights, and swap them in for the test.
    """

    priority = "HIGHEST"

    def after_load_checkpoint(self, runner: Runner, checkpoint: Checkpoint) -> None:
        weights = OrderedDict(weights_of(checkpoint))
        if "state_dict" not in checkpoint:
            checkpoint.clear()
        # Left alone if it is right, to keep the layer versions that torch attaches to it.
        if checkpoint.get("state_dict", {}).keys() != weights.keys():
            checkpoint["state_dict"] = weights
