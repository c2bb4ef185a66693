"""Low-rank adapters (LoRA; Hu et al., 2021) for the linear layers of a pretrained network."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class LoRALinear(nn.Module):
    """A linear layer whose weight is `weight + lora_up @ lora_down`, with `weight` frozen.

    It shares `weight` and `bias` with the layer that it replaces, under the same names, so plain
    weights load into it. `lora_up` starts at zero, so at first it gives that layer's result.
    """

    def __init__(self, linear: nn.Linear, rank: int) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias
        bound = 1 / math.sqrt(linear.in_features)
        self.lora_down = nn.Parameter(torch.empty(rank, linear.in_features).uniform_(-bound, bound))
        self.lora_up = nn.Parameter(torch.zeros(linear.out_features, rank))

    def forward(self, x: Tensor) -> Tensor:
        # Two thin products, so that the backward pass computes no gradient of the full matrix.
        update = F.linear(F.linear(x, self.lora_down), self.lora_up)
        return F.linear(x, self.weight, self.bias) + update


def add_adapters(net: nn.Module, rank: int) -> int:
    """Give each trainable linear layer an adapter, and freeze all other matrices and kernels.

    Trainable biases and norm layers stay trainable. Returns the number of adapters.
    """
    linears = {
        name: layer
        for name, layer in net.named_modules()
        if type(layer) is nn.Linear and layer.weight.requires_grad
    }
    for weight in net.parameters():
        if weight.ndim > 1:
            weight.requires_grad_(False)
    for name, layer in linears.items():
        net.set_submodule(name, LoRALinear(layer, rank))
    for module in net.modules():
        # Without this, timm's Swin V2, BEiT and EVA read `qkv.weight` and never call the layer.
        if hasattr(module, "qkv_bias_separate"):
            module.qkv_bias_separate = True  # type: ignore[assignment]
    return len(linears)
