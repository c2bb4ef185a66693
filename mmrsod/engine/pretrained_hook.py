"""Holds stock backbones' `init_cfg=dict(type="Pretrained")` to `TimmEncoder`'s standard."""

import os
import pickle
from collections.abc import Iterator, Mapping
from typing import Any
from unittest.mock import patch

from mmengine.hooks import Hook
from mmengine.runner import BaseLoop, CheckpointLoader, Runner
from mmseg.registry import HOOKS
from torch import Tensor, nn

from mmrsod.engine.wrappers import unwrap
from mmrsod.errors import UserError, first_line

_LEAST_LOADED = 0.9  # a backbone may add a few layers, or resize a position table

Fingerprint = tuple[int, float, float]


def _fingerprints(content: Any) -> Iterator[Fingerprint]:
    """Recognises tensors whatever a backbone renames or reorders as it loads them."""
    if isinstance(content, Tensor) and content.numel():
        yield content.numel(), content.min().item(), content.max().item()
    elif isinstance(content, Mapping):
        for part in content.values():
            yield from _fingerprints(part)


def _sources(module: nn.Module) -> Iterator[tuple[nn.Module, str]]:
    if getattr(module, "is_init", False):
        return
    configs = getattr(module, "init_cfg", None) or []
    for config in [configs] if isinstance(configs, Mapping) else configs:
        if config.get("type") == "Pretrained":
            yield module, config["checkpoint"]
    for child in module.children():
        yield from _sources(child)


@HOOKS.register_module()
class PretrainedCheckHook(Hook):
    """Stops if such weights cannot be fetched, could run code, or were mostly left unloaded.

    mmengine would unpickle a downloaded file in full, and only warn of keys that do not match.
    """

    priority = "LOWEST"  # after the checkpoint hook has said whether they are needed

    def __init__(self) -> None:
        self._expected: list[tuple[nn.Module, str, set[Fingerprint]]] = []

    def before_run(self, runner: Runner) -> None:
        if not isinstance(runner._train_loop, BaseLoop):
            return
        for module, source in _sources(unwrap(runner.model)):
            try:
                # A download stays in torch's cache, so mmengine goes on to read this same file.
                with patch.dict(os.environ, TORCH_FORCE_WEIGHTS_ONLY_LOAD="1"):
                    os.environ.pop("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", None)
                    content = CheckpointLoader.load_checkpoint(source, "cpu", runner.logger)
            except Exception as error:  # the network and torch share no narrower base
                unsafe = isinstance(error, pickle.UnpicklingError)
                reason = "the file holds more than plain weights" if unsafe else first_line(error)
                raise UserError(
                    f"The pretrained weights {source} could not be loaded ({reason}). Give "
                    f"{type(module).__name__} a local file as init_cfg.checkpoint, or "
                    "init_cfg=None to start from random weights."
                ) from error
            self._expected.append((module, source, set(_fingerprints(content))))

    def before_train(self, runner: Runner) -> None:
        while self._expected and not runner._load_from:
            module, source, known = self._expected.pop()
            weights = list(_fingerprints(dict(module.named_parameters())))
            share = sum(w[0] for w in weights if w in known) / sum(w[0] for w in weights)
            if share < _LEAST_LOADED:
                raise UserError(
                    f"{source} gave {type(module).__name__} only {share:.0%} of its weights. "
                    "Check that it is for this backbone, and init_cfg.prefix."
                )
