"""RDNet's frequency-matching context enhancement module (eq. 8-11)."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from pytorch_wavelets import DWTForward, DWTInverse
from torch import Tensor, nn

from mmrsod.models.layers import (
    ChannelAttention,
    Config,
    conv_block,
    resize_to,
    spatial_attention,
)
from mmrsod.models.slots import Features, check_slot_count, read_slots, replace_slot


class WaveletInteraction(nn.Module):
    """Eq. 8-10: two N x C x H x W maps, H and W even, attend to each other band by band."""

    def __init__(self, wavelet: str, scale: float | None) -> None:
        super().__init__()
        self.scale = scale
        # Only their filters are used, since their forward passes cannot be compiled or exported.
        self.dwt = DWTForward(J=1, wave=wavelet, mode="zero")
        self.idwt = DWTInverse(wave=wavelet, mode="zero")

    def forward(self, f2: Tensor, f3: Tensor) -> tuple[Tensor, Tensor]:
        # Eq. 9's products can overflow in half precision.
        with torch.autocast(f2.device.type, enabled=False):
            bands2, bands3 = self.transform(f2), self.transform(f3)
            i2, i3 = self.attend_and_invert(bands2, bands3), self.attend_and_invert(bands3, bands2)
        layout = torch.channels_last
        return i2.to(f2.dtype, memory_format=layout), i3.to(f3.dtype, memory_format=layout)

    def transform(self, x: Tensor) -> Tensor:
        """Return the wavelet transform (eq. 8): N x C x 4 bands x about H/2 x W/2."""
        filters = _band_filters(self.dwt.h0_col, self.dwt.h1_col, x.shape[1])
        margin = filters.shape[-1] - 2
        bands = F.conv2d(x.to(filters.dtype), filters, None, 2, margin, groups=x.shape[1])
        return bands.unflatten(1, (-1, 4))

    def attend_and_invert(self, bands: Tensor, other: Tensor) -> Tensor:
        """Apply attention with the bands as heads (eq. 9), then the inverse transform (eq. 10)."""
        own, keys = (x.flatten(3).permute(0, 2, 3, 1).contiguous() for x in (bands, other))
        mixed = own + F.scaled_dot_product_attention(own, keys, own, scale=self.scale)
        mixed = mixed.permute(0, 3, 1, 2).reshape(bands.shape).flatten(1, 2)
        filters = _band_filters(self.idwt.g0_col, self.idwt.g1_col, bands.shape[1])
        margin = filters.shape[-1] - 2
        return F.conv_transpose2d(mixed, filters, None, 2, margin, groups=bands.shape[1])


def _band_filters(low: Tensor, high: Tensor, channels: int) -> Tensor:
    """Return the four 2-D filters of a 1-D pair, as the weight of a depthwise convolution."""
    pair = torch.cat([low, high]).flatten(1)
    products = pair[None, :, :, None] * pair[:, None, None, :]
    return products.flatten(0, 1).repeat(channels, 1, 1)[:, None]


@MODELS.register_module()
class FCENeck(BaseModule):
    """Fuses two middle levels, F2 and F3, into F^W.

    They interact at F3's size, where eq. 9 costs a sixteenth of what it would at F2's.

    Args:
        in_channels: The widths of F2 and F3.
        channels: The width of F^W.
        in_index: The slots of F2 and F3.
        interaction: Use the wavelet interaction, eq. 8-10 (Table VI).
        enhancement: Use the feature enhancement, eq. 11. With neither, the levels are added.
        wavelet: A PyWavelets name.
        softmax_scale: The factor inside eq. 9's softmax; by default 1 / sqrt(channels). The
            paper prints no factor, which means 1.
        norm_cfg: The normalisation layer; batch norm by default.
        init_cfg: mmengine's initialisation config.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        channels: int = 64,
        in_index: Sequence[int] = (1, 2),
        interaction: bool = True,
        enhancement: bool = True,
        wavelet: str = "haar",
        softmax_scale: float | None = None,
        norm_cfg: Config | None = None,
        init_cfg: Config | None = None,
    ) -> None:
        super().__init__(init_cfg)
        check_slot_count(self, in_index, in_channels, 2)
        self.in_channels, self.in_index, self.enhancement = in_channels, in_index, enhancement
        self.project2, self.project3 = (conv_block(c, channels, 1, norm_cfg) for c in in_channels)
        self.interaction = WaveletInteraction(wavelet, softmax_scale) if interaction else None
        if enhancement:
            width = 2 * channels if interaction else channels
            self.attention2 = ChannelAttention(width, reduction=4)
            self.attention3 = ChannelAttention(width, reduction=4)
            self.fuse = conv_block(2 * width, channels, 3, norm_cfg)

    def forward(self, inputs: Features) -> tuple[Tensor, ...]:
        """Return the slots with F^W in place of F2, at the same size."""
        raw2, raw3 = read_slots(self, inputs, self.in_index, self.in_channels)
        f2, f3 = self.project2(raw2), self.project3(raw3)
        size2, size3 = f2.shape[2:], f3.shape[2:]
        if self.interaction is not None:
            even = [side + side % 2 for side in size3]
            i2, i3 = self.interaction(resize_to(f2, even), resize_to(f3, even))
            i2, i3 = resize_to(i2, size2), resize_to(i3, size3)
            if self.enhancement:
                f2, f3 = torch.cat([i2, f2], dim=1), torch.cat([i3, f3], dim=1)
            else:
                f2, f3 = i2, i3
        if self.enhancement:  # eq. 11
            f2, f3 = f2 * self.attention2(f2), f3 * self.attention3(f3)
            f2, f3 = f2 * spatial_attention(f2), f3 * spatial_attention(f3)
            fused = self.fuse(torch.cat([f2, resize_to(f3, size2)], dim=1))
        else:
            fused = f2 + resize_to(f3, size2)
        return replace_slot(inputs, self.in_index[0], fused)
