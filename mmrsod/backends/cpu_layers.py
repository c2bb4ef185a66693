"""Steers a model's layers to torch's convolution kernels, for inference on an x86 CPU.

Torch gives matrix products to MKL, and 1 x 1 convolutions too where it has one thread. On AMD that
is half as fast as oneDNN, which gets every dilated convolution; and dilating a 1 x 1 kernel changes
nothing.
"""

import platform

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mmrsod.models.backbones.depthwise import DepthwiseConv2d

_DILATION = (2, 2)
_FEW_VALUES = 20480  # torch keeps inputs of up to this size from oneDNN


class _LinearAsConvolution(nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        if x.numel() <= _FEW_VALUES:
            return super().forward(x)
        column = x.reshape(1, -1, 1, self.in_features).permute(0, 3, 1, 2)  # channels-last
        result = F.conv2d(column, self.weight[:, :, None, None], self.bias, dilation=_DILATION)
        return result.permute(0, 2, 3, 1).contiguous().view(*x.shape[:-1], self.out_features)


class _ChannelsLastConv2d(nn.Conv2d):
    def forward(self, x: Tensor) -> Tensor:
        result = super().forward(x)
        return result if x.stride(1) == 1 else result.contiguous()  # as the next layer expects


def prefer_convolutions(model: nn.Module) -> None:
    """Change `model` in place. Its weights keep their names."""
    if not (torch.backends.mkldnn.is_available() and platform.machine() in ("x86_64", "AMD64")):
        return
    for layer in model.modules():
        if type(layer) is nn.Linear:
            layer.__class__ = _LinearAsConvolution
        elif isinstance(layer, nn.Conv2d) and type(layer) in (nn.Conv2d, DepthwiseConv2d):
            layer.__class__ = _ChannelsLastConv2d
            layer.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
            if layer.kernel_size == (1, 1) and layer.groups == 1:
                layer.dilation = _DILATION
