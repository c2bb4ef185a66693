"""Keeps padding and nodata from a loss that would take them for a class."""

import copy
from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmseg.registry import HOOKS
from torch import Tensor, nn

from mmrsod.utils.errors import UserError
from mmrsod.utils.run_log import warn

_UNLABELLED = 255  # what padding, rotation and nodata put into a label


@HOOKS.register_module()
class IgnoredLabelsHook(Hook):
    """Stops training when unlabelled pixels reach a head's loss that does not ignore them.

    mmseg's own losses only draw a warning, since stock recipes train with them as they are.
    """

    def before_train(self, runner: Runner) -> None:
        for head in runner.model.modules():
            losses = getattr(head, "loss_decode", None)
            if not isinstance(losses, nn.Module):
                continue
            marks = {getattr(head, "ignore_index", None)} - {None}
            if getattr(head, "num_classes", 2) <= _UNLABELLED:
                marks.add(_UNLABELLED)
            for loss in losses if isinstance(losses, nn.ModuleList) else [losses]:
                _LossWatch(loss, marks)


class _LossWatch:
    """Tries a loss at its first call. Only one that fails has its labels searched from then on."""

    def __init__(self, loss: nn.Module, marks: set[Any]) -> None:
        self._marks = marks
        self._handle = loss.register_forward_pre_hook(self._try_out, with_kwargs=True)

    def _try_out(self, loss: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self._handle.remove()
        if not _takes_maps(args):
            return
        self._marks = {mark for mark in self._marks if _learns_from(mark, loss, args, kwargs)}
        if self._marks:
            self._handle = loss.register_forward_pre_hook(self._search)
            self._search(loss, args)

    def _search(self, loss: nn.Module, args: tuple[Any, ...]) -> None:
        mark = next((mark for mark in self._marks if (args[1] == mark).any()), None)
        if mark is None:
            return
        cause = (
            f"{type(loss).__name__} does not ignore the label {mark}, which marks nodata, a "
            "rotation's corners, and the padding of images that differ in size within a batch."
        )
        if not type(loss).__module__.startswith("mmseg."):
            raise UserError(
                f"{cause} Leave the pixels where labels == ignore_index out of the loss, with "
                f"ignore_index={mark} in its head, or train on data without them."
            )
        warn(cause)
        self._handle.remove()


def _takes_maps(args: tuple[Any, ...]) -> bool:
    """Whether the call begins with logits and labels of one size, as those of mmseg's heads do."""
    maps = [arg for arg in args[:2] if isinstance(arg, Tensor) and arg.ndim > 2]
    return len(maps) == 2 and maps[0].shape[-2:] == maps[1].shape[-2:]


def _learns_from(mark: int, loss: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    """Whether logits get a gradient where the labels hold `mark`."""
    width = args[1].shape[-1]
    if _trial_gradient(loss, args, kwargs, mark, marked_columns=0) is None:
        return False  # it cannot be tried at all
    gradient = _trial_gradient(loss, args, kwargs, mark, marked_columns=width // 2)
    # Away from the labelled half, whose edge a loss on neighbourhoods may reach across.
    return gradient is None or bool(gradient[..., : width // 4].any())


def _trial_gradient(
    loss: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any], mark: int, marked_columns: int
) -> Tensor | None:
    """The gradient for random maps shaped like this call's, or None if the loss fails on them.

    On a copy, to leave its state alone, and on the CPU, since a GPU survives no bad index.
    """
    logits, labels, *rest = args
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        trial_logits = torch.randn(logits.shape, requires_grad=True)
        trial_labels = torch.randint(2, labels.shape).to(labels.dtype)
        trial_labels[..., :marked_columns] = mark
        if isinstance(kwargs.get("weight"), Tensor):  # a pixel sampler's, 0 where unlabelled
            kwargs = kwargs | dict(weight=(trial_labels != mark).float())
        try:
            value = copy.deepcopy(loss).cpu()(trial_logits, trial_labels, *rest, **kwargs)
            return torch.autograd.grad(value.sum(), trial_logits)[0]
        except Exception:  # the user's code can fail in any way
            return None
