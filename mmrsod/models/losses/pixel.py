"""Losses per pixel, for one channel."""

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmrsod.utils.errors import UserError


def _check_at_most_one(target: Tensor) -> None:
    message = "One channel needs labels from 0 to 1. Set num_classes, or load masks by LoadSODMask."
    if target.is_cuda or target.is_meta:  # so that the host need not wait; mps may lack the kernel
        torch._assert_async(target.max() <= 1, message)
    elif target.max() > 1:
        raise UserError(message)


def binary_target(
    loss: nn.Module, logits: Tensor, labels: Tensor, ignore_index: int
) -> tuple[Tensor, Tensor]:
    """The labels with 0 where they are ignored, and which of them count."""
    if logits.shape[1] != 1:
        raise UserError(f"{type(loss).__name__} is for one channel. Use CrossEntropyLoss for more.")
    valid = labels != ignore_index
    target = (labels * valid).float()
    _check_at_most_one(target)
    return target, valid


class _PixelLoss(nn.Module):
    """An error per pixel of one channel, averaged over the pixels that are not ignored."""

    def __init__(self, loss_weight: float, loss_name: str) -> None:
        super().__init__()
        self.loss_weight, self.loss_name = loss_weight, loss_name

    def errors(self, logits: Tensor, target: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(
        self, logits: Tensor, labels: Tensor, weight: Tensor | None = None, ignore_index: int = 255
    ) -> Tensor:
        target, valid = binary_target(self, logits, labels, ignore_index)
        losses = self.errors(logits[:, 0].float(), target)
        counted = valid if weight is None else valid * weight
        return self.loss_weight * (losses * counted).sum() / valid.sum().clamp(min=1)


@MODELS.register_module()
class BCELoss(_PixelLoss):
    """The binary cross entropy.

    It equals mmseg's `CrossEntropyLoss(use_sigmoid=True, avg_non_ignore=True)`, which makes the
    host wait for a GPU several times a step.
    """

    def __init__(self, loss_weight: float = 1.0, loss_name: str = "loss_ce") -> None:
        super().__init__(loss_weight, loss_name)

    def errors(self, logits: Tensor, target: Tensor) -> Tensor:
        return F.binary_cross_entropy_with_logits(logits, target, reduction="none")


@MODELS.register_module()
class MAELoss(_PixelLoss):
    """The map's mean absolute error. A label between 0 and 1 is the share of the pixel covered.

    It is least at 0 or 1, so it clears the grey that the cross entropy leaves where a model is
    unsure. Use it beside `BCELoss`: alone, it gives a confident mistake almost no gradient.
    """

    def __init__(self, loss_weight: float = 1.0, loss_name: str = "loss_mae") -> None:
        super().__init__(loss_weight, loss_name)

    def errors(self, logits: Tensor, target: Tensor) -> Tensor:
        scores = logits.sigmoid()
        return target * (1 - scores) + (1 - target) * scores
