"""Makes mmseg's own `train.py` write checkpoints that load under `weights_only=True`.

mmengine's `CheckpointHook` pickles the log history and NumPy scalars, so on torch 2.6 or later
neither mmseg's `test.py` nor mmrsod can read its files. A stock config finds the subclass here,
because mmseg's registry is searched before mmengine's.
"""

from contextlib import suppress

from mmengine import hooks
from mmengine.runner import Runner
from mmseg.registry import HOOKS

from mmrsod.formats.checkpoint import Checkpoint, to_builtin_types
from mmrsod.utils.errors import UserError


def drop_scheduler_functions(checkpoint: Checkpoint) -> None:
    """Remove functions, such as `OneCycleLR`'s annealing curve, from the schedulers' states.

    A resumed run builds those from the config, and loading a state leaves them in place.
    """
    states = checkpoint.get("param_schedulers") or []
    for group in states.values() if isinstance(states, dict) else [states]:  # by optimiser
        for index, state in enumerate(group):
            group[index] = {key: value for key, value in state.items() if not callable(value)}


class CheckpointHook(hooks.CheckpointHook):
    """mmengine's `CheckpointHook`, with its arguments, saving plain data and no log history."""

    def before_save_checkpoint(self, runner: Runner, checkpoint: Checkpoint) -> None:
        checkpoint["message_hub"]["log_scalars"] = {}
        runtime_info = checkpoint["message_hub"]["runtime_info"]  # has the best score so far
        checkpoint["message_hub"]["resumed_keys"] = dict.fromkeys(runtime_info, True)
        drop_scheduler_functions(checkpoint)
        # The state dicts stay as they are, to keep the layer versions that torch attaches to them.
        for key in checkpoint.keys() - {"state_dict", "ema_state_dict"}:
            with suppress(UserError):  # objects that another hook stores are saved as before
                checkpoint[key] = to_builtin_types(checkpoint[key])


if "CheckpointHook" not in HOOKS.module_dict:  # another plugin's takes precedence
    HOOKS.register_module(module=CheckpointHook)
