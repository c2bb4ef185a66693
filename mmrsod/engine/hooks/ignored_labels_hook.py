"""Keeps padding and nodata from a loss that would take them for a class."""

from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.models.losses import DiceLoss
from mmseg.models.losses.huasdorff_distance_loss import HuasdorffDisstanceLoss
from mmseg.registry import HOOKS
from torch import Tensor, nn

from mmrsod.utils.errors import UserError

_UNLABELLED = 255  # what padding, rotation and nodata put into a label
# They take an `ignore_index`, and still give those pixels a gradient.
_LEARN_FROM_IGNORED = (DiceLoss, HuasdorffDisstanceLoss)
_MARGIN = 5  # pixels across which a loss on neighbourhoods, such as SSIM, may reach


@HOOKS.register_module()
class IgnoredLabelsHook(Hook):
    """Stops training when unlabelled pixels reach a loss that does not ignore them."""

    def before_train(self, runner: Runner) -> None:
        for head in runner.model.modules():
            losses = getattr(head, "loss_decode", None)
            if not isinstance(losses, nn.Module):
                continue
            ignored = getattr(head, "ignore_index", _UNLABELLED)
            for loss in losses if isinstance(losses, nn.ModuleList) else [losses]:
                if ignored != _UNLABELLED and getattr(head, "num_classes", 2) <= _UNLABELLED:
                    remedy = f"Set ignore_index={_UNLABELLED} in its head"
                    loss.register_forward_pre_hook(partial(_refuse_label, _UNLABELLED, remedy))
                if type(loss) in _LEARN_FROM_IGNORED and ignored is not None:
                    remedy = "Use SoftIoULoss or TverskyLoss in its place"
                    loss.register_forward_pre_hook(partial(_refuse_label, ignored, remedy))
                elif not type(loss).__module__.startswith(("mmseg.", "mmrsod.")):
                    _check_own_loss_once(loss, ignored)


def _check_own_loss_once(loss: nn.Module, label: int | None) -> None:
    """Look at the loss's gradient in the first batch that has an unlabelled area."""

    def check(loss: nn.Module, args: tuple[Any, ...], value: Any) -> None:
        logits, labels = (*args, None, None)[:2]
        if label is None or not (_are_maps(logits, labels) and value.requires_grad):
            return
        labelled = (labels != label).float().reshape(-1, 1, *labels.shape[-2:])
        far = F.max_pool2d(labelled, 2 * _MARGIN + 1, 1, _MARGIN) == 0
        if len(far) != len(logits) or not far.any():
            return
        handle.remove()
        (gradient,) = torch.autograd.grad(value.sum(), logits, retain_graph=True, allow_unused=True)
        if gradient is not None and gradient.any(1, keepdim=True)[far].float().mean() > 0.5:
            remedy = "Leave the pixels where labels == ignore_index out of the loss"
            _refuse_label(label, remedy, loss, args)

    handle = loss.register_forward_hook(check)


def _are_maps(logits: Any, labels: Any) -> bool:
    """Return whether these are logits and labels of one size, as mmseg's heads pass them."""
    are_tensors = isinstance(logits, Tensor) and isinstance(labels, Tensor)
    return are_tensors and logits.ndim == 4 and logits.shape[-2:] == labels.shape[-2:]


def _refuse_label(label: int, remedy: str, loss: nn.Module, args: tuple[Any, ...]) -> None:
    if any((labels == label).any() for labels in args[1:2]):
        raise UserError(
            f"{type(loss).__name__} does not ignore the label {label}, which marks nodata, a "
            "rotation's corners, and the padding of images that differ in size within a batch. "
            f"{remedy}, or train on data without them."
        )
