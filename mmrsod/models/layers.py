"""Small layers and functions that backbones, necks and heads share."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmcv.cnn import ConvModule
from mmengine.model import normal_init
from torch import Tensor, nn

Config = dict[str, Any]

# About 5% of the benchmarks' pixels are foreground. An output whose bias starts at 0 spends its
# first hundreds of steps learning that.
PRIOR_LOGIT = -3.0


def conv_block(
    in_channels: int, channels: int, kernel_size: int, norm_cfg: Config | None
) -> ConvModule:
    """Return a convolution, a norm layer and a ReLU, padded to keep the size.

    Args:
        in_channels: The input's width.
        channels: The output's width.
        kernel_size: An odd number.
        norm_cfg: mmcv's config of the norm layer, or None for batch norm.
    """
    return ConvModule(
        in_channels,
        channels,
        kernel_size,
        padding=kernel_size // 2,
        norm_cfg=norm_cfg or dict(type="BN"),
    )


def classifier(in_channels: int, channels: int) -> nn.Conv2d:
    """Return a 1 x 1 convolution. With one channel, its bias starts at `PRIOR_LOGIT`."""
    conv = nn.Conv2d(in_channels, channels, 1)
    normal_init(conv, std=0.01, bias=PRIOR_LOGIT if channels == 1 else 0)
    return conv


def resize_to(x: Tensor, size: Sequence[int], align_corners: bool = False) -> Tensor:
    """Resize an N x C x H x W tensor bilinearly to `size`, a height and a width."""
    if x.shape[2:] == tuple(size):
        return x
    return F.interpolate(x, size=tuple(size), mode="bilinear", align_corners=align_corners)


class ChannelAttention(nn.Module):
    """Computes N x C x 1 x 1 channel weights: global pooling, two 1 x 1 convolutions, a sigmoid.

    With `with_max` it is CBAM's form, in which one MLP without biases reads both the mean and the
    maximum, and the two results are added.
    """

    def __init__(self, channels: int, reduction: int, with_max: bool = False) -> None:
        super().__init__()
        hidden = max(channels // reduction, 1)
        self.with_max = with_max
        self.fc1 = nn.Conv2d(channels, hidden, 1, bias=not with_max)
        self.fc2 = nn.Conv2d(hidden, channels, 1, bias=not with_max)

    def forward(self, x: Tensor) -> Tensor:
        logits = self.fc2(self.fc1(F.adaptive_avg_pool2d(x, 1)).relu())
        if self.with_max:
            logits = logits + self.fc2(self.fc1(x.amax((2, 3), keepdim=True)).relu())
        return logits.sigmoid()


def channel_max(x: Tensor) -> Tensor:
    """Return the maximum over channels, N x 1 x H x W.

    Unlike `amax`, `max` has a backward pass that skips the other channels.
    """
    return torch.max(x, dim=1, keepdim=True).values


def spatial_attention(x: Tensor) -> Tensor:
    """Return RDNet's N x 1 x H x W pixel weights: the sigmoid of the maximum over channels."""
    return channel_max(x).sigmoid()
