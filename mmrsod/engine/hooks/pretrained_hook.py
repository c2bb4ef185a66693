"""Holds stock backbones' `init_cfg=dict(type="Pretrained")` to `TimmEncoder`'s standard."""

import pickle
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.runner import BaseLoop, CheckpointLoader, Runner
from mmseg.registry import HOOKS
from torch import Tensor, nn

from mmrsod.engine.wrappers import unwrap
from mmrsod.utils.errors import UserError, first_line
from mmrsod.utils.safe_loading import loading_weights_only
from mmrsod.zoo import is_model_file

_LEAST_LOADED = 0.9  # a backbone may add a few layers, or resize a position table


def _sources(module: nn.Module) -> Iterator[tuple[nn.Module, str]]:
    if getattr(module, "is_init", False):
        return
    configs = getattr(module, "init_cfg", None) or []
    for config in [configs] if isinstance(configs, Mapping) else configs:
        if config.get("type") == "Pretrained":
            yield module, config["checkpoint"]
    for child in module.children():
        yield from _sources(child)


def _read_safely(source: str, runner: Runner) -> None:
    """Read the weights once, refusing a file that could run code when mmengine reads it."""
    path = Path(source).expanduser()
    if path.is_file() and not is_model_file(path):
        # Not through mmengine, whose OneDL fork lets a local file call `getattr`.
        torch.load(path, map_location="cpu", weights_only=True)
        return
    with loading_weights_only():  # a download stays in torch's cache, where mmengine finds it
        CheckpointLoader.load_checkpoint(source, "cpu", runner.logger)


class _LoadWatch:
    """Notes which parameters a state dict reaches, after whatever renaming a backbone does."""

    def __init__(self, module: nn.Module, source: str) -> None:
        self.module, self.source = module, source
        self._loaded: set[nn.Parameter] = set()
        self._handles = [
            layer.register_load_state_dict_pre_hook(self._note) for layer in module.modules()
        ]

    def _note(self, layer: nn.Module, state: Mapping[str, Tensor], prefix: str, *_: Any) -> None:
        for name, weight in layer.named_parameters(recurse=False):
            if getattr(state.get(prefix + name), "shape", None) == weight.shape:
                self._loaded.add(weight)

    def stop(self) -> float:
        """Return the share of the weights that was loaded."""
        for handle in self._handles:
            handle.remove()
        total = sum(weight.numel() for weight in self.module.parameters())
        return sum(weight.numel() for weight in self._loaded) / total if total else 1.0


@HOOKS.register_module()
class PretrainedCheckHook(Hook):
    """Stops if such weights cannot be fetched, could run code, or were mostly left unloaded.

    mmengine would unpickle a downloaded file in full, and only warn of keys that do not match.
    """

    priority = "LOWEST"  # after the checkpoint hook has said whether they are needed

    def __init__(self) -> None:
        self._watches: list[_LoadWatch] = []

    def before_run(self, runner: Runner) -> None:
        if not isinstance(runner._train_loop, BaseLoop):
            return
        for module, source in _sources(unwrap(runner.model)):
            try:
                _read_safely(source, runner)
            except Exception as error:  # the network and torch share no narrower base
                unsafe = isinstance(error, pickle.UnpicklingError)
                reason = "the file holds more than plain weights" if unsafe else first_line(error)
                raise UserError(
                    f"The pretrained weights {source} could not be loaded ({reason}). Give "
                    f"{type(module).__name__} a local file as init_cfg.checkpoint, or "
                    "init_cfg=None to start from random weights."
                ) from error
            self._watches.append(_LoadWatch(module, source))

    def before_train(self, runner: Runner) -> None:
        while self._watches:
            watch = self._watches.pop()
            share = watch.stop()
            if share < _LEAST_LOADED and not runner._load_from:
                raise UserError(
                    f"{watch.source} gave {type(watch.module).__name__} only {share:.0%} of its "
                    "weights. Check that it is for this backbone, and init_cfg.prefix."
                )
