"""Runs convolutions and linear layers on oneDNN's fused kernels, for inference on a CPU.

They are the kernels that `torch.compile` would choose, without its minutes of compiling. Eager
torch rearranges every weight on every call, and gives matrix products to MKL, which is slow on AMD.
"""

import platform
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from mmrsod.backends.folding import fold_norms
from mmrsod.models.backbones.depthwise import DepthwiseConv2d

_ACTIVATIONS: dict[type, str] = {nn.ReLU: "relu", nn.SiLU: "swish", nn.Hardswish: "hardswish"}
_OPS = torch.ops.mkldnn


class _Packed(nn.Module):
    dtype: torch.dtype
    _packed: tuple[object, Any] = None, None

    def packed_for(self, x: Tensor, pack: Callable[[], Tensor]) -> Any:
        """A weight arranged for another shape or thread count is far slower than a plain one."""
        key, packed = (x.shape, torch.get_num_threads()), self._packed
        if packed[0] != key:
            self._packed = packed = key, pack()
        return packed[1]

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | dict(_packed=(None, None))  # it cannot be copied


class _PackedConv2d(_Packed, nn.Conv2d):
    activation = "none"

    def forward(self, x: Tensor) -> Tensor:
        image = x.to(self.dtype).contiguous(memory_format=torch.channels_last)
        geometry = self.padding, self.stride, self.dilation, self.groups

        def pack() -> Tensor:
            weight = self.weight.to(self.dtype, memory_format=torch.channels_last)
            return _OPS._reorder_convolution_weight(weight, *geometry, x.shape)

        result = _OPS._convolution_pointwise(
            image, self.packed_for(x, pack), self.bias, *geometry, self.activation, [], ""
        )
        return result if x.stride(1) == 1 else result.contiguous()  # as the next layer expects


class _PackedLinear(_Packed, nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        def pack() -> Tensor:
            rows = x.numel() // self.in_features
            return _OPS._reorder_linear_weight(self.weight.to(self.dtype), rows)

        weight = self.packed_for(x, pack)
        return _OPS._linear_pointwise(x.to(self.dtype), weight, self.bias, "none", [], "")


def supports(dtype: torch.dtype) -> bool:
    if not (torch.backends.mkldnn.is_available() and platform.machine() in ("x86_64", "AMD64")):
        return False
    return dtype == torch.float32 or _OPS._is_mkldnn_bf16_supported()


def fuse_layers(model: nn.Module, dtype: torch.dtype) -> None:
    """Change `model` in place. It can then be neither trained nor moved."""
    folded = fold_norms(model)
    for layer in model.modules():
        if type(layer) is nn.Linear:
            layer.__class__ = _PackedLinear
        elif type(layer) in (nn.Conv2d, DepthwiseConv2d) and _is_zero_padded(layer):
            layer.__class__ = _PackedConv2d
        if isinstance(layer, _Packed):
            layer.dtype = dtype
    for conv, parent, name in folded:
        activation = _ACTIVATIONS.get(type(getattr(parent, name, None)))
        if activation and isinstance(conv, _PackedConv2d):
            conv.activation = activation
            setattr(parent, name, nn.Identity())


def _is_zero_padded(conv: Any) -> bool:
    return conv.padding_mode == "zeros" and not isinstance(conv.padding, str)
