"""Freezes the first levels of a network whose layers form no plain chain."""

from collections.abc import Sequence

import torch
from torch import nn


def freeze_first_levels(net: nn.Module, count: int, size: Sequence[int]) -> None:
    """Freeze the weights on which they depend, as a blank image of that size shows."""
    weights = [weight for weight in net.parameters() if weight.requires_grad]
    with torch.enable_grad():
        levels = net.eval()(torch.zeros(1, *size))[:count]
        total = torch.stack([level.sum() for level in levels]).sum()
        gradients = torch.autograd.grad(total, weights, allow_unused=True)
    net.train()
    for weight, gradient in zip(weights, gradients, strict=True):
        weight.requires_grad_(gradient is None)


def frozen_modules(net: nn.Module) -> list[nn.Module]:
    """Those that have weights, none of which train."""
    return [
        module
        for module in net.modules()
        if {weight.requires_grad for weight in module.parameters()} == {False}
    ]
