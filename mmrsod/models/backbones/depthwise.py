"""Depthwise convolutions that train at full speed in bfloat16 on a CPU.

oneDNN has no fast bfloat16 backward pass for a stride or for kernels over 3 x 3. Its fallback is
ten to a hundred times slower, which cancels all that `--amp` gains on a mobile backbone.
"""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class _Depthwise(torch.autograd.Function):
    """A depthwise convolution whose backward pass uses only oneDNN's fast kernels."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, stride: int) -> Tensor:
        ctx.save_for_backward(x, weight)
        ctx.stride = stride
        return F.conv2d(x, weight, None, stride, weight.shape[-1] // 2, 1, len(weight))

    @staticmethod
    def backward(ctx: Any, grad_output: Tensor) -> tuple[Tensor, Tensor, None]:
        x, weight = ctx.saved_tensors
        stride, padding, groups = ctx.stride, weight.shape[-1] // 2, len(weight)
        # The input's gradient is a forward convolution at stride 1, with the kernel flipped.
        upsampled = grad_output
        if stride > 1:
            upsampled = torch.zeros_like(x)
            upsampled[:, :, ::stride, ::stride] = grad_output
        grad_x = F.conv2d(upsampled, weight.flip(2, 3), None, 1, padding, 1, groups)
        if padding > 1:  # for large kernels, the weight's gradient is faster in float32
            x, grad_output = x.float(), grad_output.float()
        grad_weight = torch.ops.aten.convolution_backward(
            grad_output,
            x,
            weight.to(x.dtype),
            bias_sizes=None,
            stride=[stride] * 2,
            padding=[padding] * 2,
            dilation=[1, 1],
            transposed=False,
            output_padding=[0, 0],
            groups=groups,
            output_mask=[False, True, False],  # only the weight's gradient
        )[1]
        return grad_x, grad_weight, None


class DepthwiseConv2d(nn.Conv2d):
    """A depthwise `Conv2d` with a faster backward pass for bfloat16 on a CPU."""

    def forward(self, x: Tensor) -> Tensor:
        if self.training and x.is_cpu and x.dtype == torch.bfloat16:
            return _Depthwise.apply(x, self.weight.to(x.dtype), self.stride[0])
        return super().forward(x)


def speed_up_depthwise(network: nn.Module) -> None:
    """Replace plain depthwise convolutions by `DepthwiseConv2d`, keeping names and weights."""
    for name, layer in list(network.named_modules()):
        if type(layer) is not nn.Conv2d or layer.bias is not None or layer.padding_mode != "zeros":
            continue
        side, stride, width = layer.kernel_size[0], layer.stride[0], layer.groups
        shape = layer.kernel_size, layer.stride, layer.padding, layer.dilation
        is_plain = side % 2 and shape == ((side,) * 2, (stride,) * 2, (side // 2,) * 2, (1, 1))
        if is_plain and width == layer.in_channels == layer.out_channels > 1:
            # On the meta device it draws no random numbers, so a seed gives the same model.
            replacement = DepthwiseConv2d(
                width, width, side, stride, side // 2, groups=width, bias=False, device="meta"
            )
            replacement.weight = layer.weight
            network.set_submodule(name, replacement.train(layer.training))
