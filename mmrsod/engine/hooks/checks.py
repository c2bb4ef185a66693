"""Hooks that stop a training run whose result would be wrong or misleading."""

import math
import os
import pickle
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from mmengine.hooks import Hook
from mmengine.runner import CheckpointLoader, Runner
from mmseg.models.losses import DiceLoss
from mmseg.models.losses.huasdorff_distance_loss import HuasdorffDisstanceLoss
from mmseg.registry import HOOKS
from torch import Tensor, nn

from mmrsod.engine.runner_internals import get_start, is_training
from mmrsod.engine.wrappers import unwrap
from mmrsod.imaging.masks import IGNORE_INDEX
from mmrsod.utils.errors import UserError, first_line, some_of
from mmrsod.utils.safe_loading import loading_weights_only
from mmrsod.zoo import is_model_file

# These take an `ignore_index`, and still give those pixels a gradient.
_LOSSES_WITH_BROKEN_IGNORE_INDEX = (DiceLoss, HuasdorffDisstanceLoss)
_LOSS_RADIUS = 5  # pixels across which a loss on neighbourhoods, such as SSIM, may reach
_MIN_LOADED_SHARE = 0.9  # a backbone may add a few layers, or resize a position table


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
        if shared := _image_paths(runner.train_dataloader.dataset) & _image_paths(validation):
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


def _image_paths(dataset: Any) -> set[str]:
    """Return the paths of a dataset's images, with symbolic links resolved."""
    paths = {dataset.get_data_info(index)["img_path"] for index in range(len(dataset))}
    return set(map(os.path.realpath, paths))


@HOOKS.register_module()
class IgnoredLabelsHook(Hook):
    """Stops training if a loss would learn from the pixels labelled 255, which it must ignore."""

    def before_train(self, runner: Runner) -> None:
        for head in runner.model.modules():
            losses = getattr(head, "loss_decode", None)
            if not isinstance(losses, nn.Module):
                continue
            ignored = getattr(head, "ignore_index", IGNORE_INDEX)
            for loss in losses if isinstance(losses, nn.ModuleList) else [losses]:
                if ignored != IGNORE_INDEX and getattr(head, "num_classes", 2) <= IGNORE_INDEX:
                    remedy = f"Set ignore_index={IGNORE_INDEX} in its head"
                    loss.register_forward_pre_hook(partial(_refuse_label, IGNORE_INDEX, remedy))
                if ignored is None:
                    continue
                if type(loss) in _LOSSES_WITH_BROKEN_IGNORE_INDEX:
                    remedy = "Use SoftIoULoss or TverskyLoss in its place"
                    loss.register_forward_pre_hook(partial(_refuse_label, ignored, remedy))
                elif not type(loss).__module__.startswith(("mmseg.", "mmrsod.")):
                    _check_custom_loss_once(loss, ignored)


def _check_custom_loss_once(loss: nn.Module, ignored: int) -> None:
    """Check that the loss gives no gradient to the first unlabelled area that it meets."""

    def check(loss: nn.Module, args: tuple[Any, ...], value: Any) -> None:
        if not (_are_logits_and_labels(args) and value.requires_grad):
            return
        logits, labels = args[:2]
        labelled = (labels != ignored).float().reshape(-1, 1, *labels.shape[-2:])
        far_from_labels = F.max_pool2d(labelled, 2 * _LOSS_RADIUS + 1, 1, _LOSS_RADIUS) == 0
        if len(far_from_labels) != len(logits) or not far_from_labels.any():
            return
        handle.remove()
        (gradient,) = torch.autograd.grad(value.sum(), logits, retain_graph=True, allow_unused=True)
        if gradient is None:
            return
        has_gradient = gradient.any(1, keepdim=True)[far_from_labels]
        if has_gradient.float().mean() > 0.5:
            remedy = "Leave the pixels where labels == ignore_index out of the loss"
            _refuse_label(ignored, remedy, loss, args)

    handle = loss.register_forward_hook(check)


def _are_logits_and_labels(args: tuple[Any, ...]) -> bool:
    """Return whether a loss was given logits and labels of one size, as by mmseg's heads."""
    if len(args) < 2 or not all(isinstance(arg, Tensor) for arg in args[:2]):
        return False
    logits, labels = args[:2]
    return logits.ndim == 4 and logits.shape[-2:] == labels.shape[-2:]


def _refuse_label(label: int, remedy: str, loss: nn.Module, args: tuple[Any, ...]) -> None:
    """Raise a `UserError` if the labels among a loss's arguments contain `label`."""
    if len(args) >= 2 and (args[1] == label).any():
        raise UserError(
            f"{type(loss).__name__} does not ignore the label {label}, which marks nodata, a "
            "rotation's corners, and the padding of images that differ in size within a batch. "
            f"{remedy}, or train on data without them."
        )


@HOOKS.register_module()
class PretrainedCheckHook(Hook):
    """Checks the weights that stock backbones name in `init_cfg=dict(type="Pretrained")`.

    It stops the run if they cannot be fetched, could run code, or were mostly left unloaded.
    mmengine would unpickle a downloaded file in full, and only warn of keys that do not match.
    """

    priority = "LOWEST"  # after the checkpoint hook has decided whether they are needed

    def __init__(self) -> None:
        self._recorders: list[_LoadRecorder] = []

    def before_run(self, runner: Runner) -> None:
        if not is_training(runner):
            return
        for module, source in _pretrained_sources(unwrap(runner.model)):
            try:
                _read_weights_only(source, runner)
            except Exception as error:  # the network and torch share no narrower base
                unsafe = isinstance(error, pickle.UnpicklingError)
                reason = "the file holds more than plain weights" if unsafe else first_line(error)
                raise UserError(
                    f"The pretrained weights {source} could not be loaded ({reason}). Give "
                    f"{type(module).__name__} a local file as init_cfg.checkpoint, or "
                    "init_cfg=None to start from random weights."
                ) from error
            self._recorders.append(_LoadRecorder(module, source))

    def before_train(self, runner: Runner) -> None:
        while self._recorders:
            recorder = self._recorders.pop()
            share = recorder.stop()
            if share < _MIN_LOADED_SHARE and not get_start(runner).load_from:
                raise UserError(
                    f"{recorder.source} gave {type(recorder.module).__name__} only {share:.0%} of "
                    "its weights. Check that it is for this backbone, and check init_cfg.prefix."
                )


def _pretrained_sources(module: nn.Module) -> Iterator[tuple[nn.Module, str]]:
    """Yield each module that is going to load pretrained weights, with their path or URL."""
    if getattr(module, "is_init", False):
        return
    configs = getattr(module, "init_cfg", None) or []
    for config in [configs] if isinstance(configs, Mapping) else configs:
        if config.get("type") == "Pretrained":
            yield module, config["checkpoint"]
    for child in module.children():
        yield from _pretrained_sources(child)


def _read_weights_only(source: str, runner: Runner) -> None:
    """Read the weights once, refusing a file that could run code when mmengine reads it."""
    path = Path(source).expanduser()
    if path.is_file() and not is_model_file(path):
        # Not through mmengine, whose OneDL fork lets a local file call `getattr`.
        torch.load(path, map_location="cpu", weights_only=True)
        return
    with loading_weights_only():  # a download stays in torch's cache, where mmengine finds it
        CheckpointLoader.load_checkpoint(source, "cpu", runner.logger)


class _LoadRecorder:
    """Records which parameters a state dict reaches, after whatever renaming a backbone does."""

    def __init__(self, module: nn.Module, source: str) -> None:
        self.module, self.source = module, source
        self._loaded: set[nn.Parameter] = set()
        self._handles = [
            layer.register_load_state_dict_pre_hook(self._record) for layer in module.modules()
        ]

    def _record(self, layer: nn.Module, state: Mapping[str, Tensor], prefix: str, *_: Any) -> None:
        for name, weight in layer.named_parameters(recurse=False):
            if getattr(state.get(prefix + name), "shape", None) == weight.shape:
                self._loaded.add(weight)

    def stop(self) -> float:
        """Stop recording, and return the share of the module's weights that was loaded."""
        for handle in self._handles:
            handle.remove()
        total = sum(weight.numel() for weight in self.module.parameters())
        return sum(weight.numel() for weight in self._loaded) / total if total else 1.0
