"""Checks and adds up a head's losses."""

from collections.abc import Iterable
from typing import Any

from torch import Tensor

from mmrsod.utils.errors import UserError


def check_fit_one_channel(losses: Iterable[Any]) -> None:
    """Refuse the stock losses that go silently wrong there."""
    for loss in losses:
        kind = type(loss).__name__
        if kind == "DiceLoss":
            raise UserError("mmseg's DiceLoss is inverted on one channel. Use SoftIoULoss.")
        if kind == "CrossEntropyLoss" and not loss.use_sigmoid:
            raise UserError("On one channel CrossEntropyLoss is 0. Give it use_sigmoid=True.")


def losses_by_name(
    losses: Iterable[Any], logits: Tensor, labels: Tensor, weight: Tensor | None, ignore_index: int
) -> dict[str, Tensor]:
    values: dict[str, Tensor] = {}
    for loss in losses:
        value = loss(logits, labels, weight=weight, ignore_index=ignore_index)
        values[loss.loss_name] = values.get(loss.loss_name, 0) + value
    return values
