"""RDNet's region proportion-aware localisation module (eq. 1-4)."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmrsod.models.layers import (
    PRIOR_LOGIT,
    ChannelAttention,
    Config,
    channel_max,
    conv_block,
    resize_to,
    spatial_attention,
)
from mmrsod.models.slots import Features, check_slot_count, read_slots, replace_slot
from mmrsod.utils.errors import check_choice


class CrossInteraction(nn.Module):
    """Eq. 1-2: each level is weighted by the other's attention, over channels and then pixels."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.attention4 = ChannelAttention(channels, reduction=4)
        self.attention5 = ChannelAttention(channels, reduction=4)

    def forward(self, f4: Tensor, f5: Tensor) -> Tensor:
        f4, f5 = f4 * (1 + self.attention5(f5)), f5 * (1 + self.attention4(f4))
        f4, f5 = f4 * (1 + spatial_attention(f5)), f5 * (1 + spatial_attention(f4))
        return torch.cat([f4, f5], dim=1)


class JoinedInteraction(nn.Module):
    """Table X: a squeeze-and-excitation block, or CBAM, on the two levels concatenated."""

    def __init__(self, channels: int, cbam: bool) -> None:
        super().__init__()
        self.channel = ChannelAttention(2 * channels, reduction=16, with_max=cbam)
        self.spatial = nn.Conv2d(2, 1, 7, padding=3, bias=False) if cbam else None

    def forward(self, f4: Tensor, f5: Tensor) -> Tensor:
        x = torch.cat([f4, f5], dim=1)
        x = x * self.channel(x)
        if self.spatial is None:
            return x
        return x * self.spatial(torch.cat([x.mean(1, keepdim=True), channel_max(x)], 1)).sigmoid()


class ProportionBlock(nn.Module):
    """Eq. 4: estimates the foreground proportion, N x 1 x 1 x 1, from an N x C x H x W map.

    With `attend`, spatial attention weights the pixels first (Table VIII).
    """

    def __init__(self, in_channels: int, channels: int, attend: bool = False) -> None:
        super().__init__()
        self.attend = attend
        self.fc1 = nn.Linear(in_channels, channels)
        self.fc2 = nn.Linear(channels, 1)
        nn.init.constant_(self.fc2.bias, PRIOR_LOGIT)

    def forward(self, x: Tensor) -> Tensor:
        if self.attend:
            x = x * spatial_attention(x)
        logit = self.fc2(self.fc1(F.adaptive_avg_pool2d(x, 1).flatten(1)).relu())
        return logit.float().sigmoid()[:, :, None, None]


class SobelProportion(nn.Module):
    """Table VIII: the fraction of pixels whose Sobel gradient exceeds half of the maximum."""

    kernels: Tensor

    def __init__(self) -> None:
        super().__init__()
        sobel_x = torch.tensor([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]])
        self.register_buffer(
            "kernels", torch.stack([sobel_x, sobel_x.T])[:, None], persistent=False
        )

    def forward(self, x: Tensor) -> Tensor:
        grey = F.pad(x.detach().float().mean(1, keepdim=True), (1, 1, 1, 1), mode="replicate")
        gradients = F.conv2d(grey, self.kernels.float())
        strength = gradients.float().norm(dim=1, keepdim=True)
        edges = strength > strength.amax((2, 3), keepdim=True) / 2
        return edges.float().mean((2, 3), keepdim=True)


@MODELS.register_module()
class RPLNeck(BaseModule):
    """Fuses two deep levels, F4 and F5, into F^A, and estimates the foreground proportion F^G.

    Args:
        in_channels: The widths of F4 and F5.
        channels: The width of F^A.
        in_index: The slots of F4 and F5.
        interaction: `cross` (the paper's), or Table X's `se`, `cbam` or `add`.
        proportion: `pool` (the paper's), Table VIII's `attention` or `sobel`, or None for no F^G.
        norm_cfg: The normalisation layer; batch norm by default.
        init_cfg: mmengine's initialisation config.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        channels: int = 64,
        in_index: Sequence[int] = (3, 4),
        interaction: str = "cross",
        proportion: str | None = "pool",
        norm_cfg: Config | None = None,
        init_cfg: Config | None = None,
    ) -> None:
        super().__init__(init_cfg)
        check_slot_count(self, in_index, in_channels, 2)
        check_choice("RPLNeck's interaction", interaction, ("cross", "se", "cbam", "add"))
        check_choice("RPLNeck's proportion", proportion, ("pool", "attention", "sobel", None))
        self.in_channels, self.in_index = in_channels, in_index
        self.project4, self.project5 = (conv_block(c, channels, 1, norm_cfg) for c in in_channels)

        self.interaction: nn.Module | None = None
        if interaction != "add":
            self.interaction = (
                CrossInteraction(channels)
                if interaction == "cross"
                else JoinedInteraction(channels, cbam=interaction == "cbam")
            )
            self.fuse = conv_block(2 * channels, channels, 3, norm_cfg)

        self.proportion: nn.Module | None = None
        if proportion == "sobel":
            self.proportion = SobelProportion()
        elif proportion is not None:
            self.proportion = ProportionBlock(in_channels[1], channels, proportion == "attention")

    def forward(self, inputs: Features) -> tuple[Tensor, ...]:
        """Return the slots with F^A in place of F4, at its size, and F^G, N x 1 x 1 x 1, last."""
        raw4, raw5 = read_slots(self, inputs, self.in_index, self.in_channels)
        f4, f5 = self.project4(raw4), resize_to(self.project5(raw5), raw4.shape[2:])
        # eq. 3
        fused = f4 + f5 if self.interaction is None else self.fuse(self.interaction(f4, f5))
        outputs = replace_slot(inputs, self.in_index[0], fused)
        return outputs if self.proportion is None else (*outputs, self.proportion(raw5))
