"""Gives every hook a loaded checkpoint's weights in one form."""

from collections import OrderedDict

from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from mmrsod.engine.wrappers import unwrap
from mmrsod.formats.adapters import match_adapters
from mmrsod.formats.checkpoint import Checkpoint, weights_of


@HOOKS.register_module()
class StateDictHook(Hook):
    """Puts bare weights under `state_dict`, without DDP's prefix and with the model's adapters.

    mmengine removes the prefix, but only after `EMAHook` has read them. That hook would keep
    its random weights, and swap them in for the test.
    """

    priority = "HIGHEST"

    def after_load_checkpoint(self, runner: Runner, checkpoint: Checkpoint) -> None:
        own = unwrap(runner.model).state_dict()
        weights = OrderedDict(match_adapters(weights_of(checkpoint), own))
        if "state_dict" not in checkpoint:
            checkpoint.clear()
        # Changed in place, to keep the layer versions that torch attaches to it.
        state_dict = checkpoint.setdefault("state_dict", OrderedDict())
        state_dict.clear()
        state_dict.update(weights)
