"""What both papers' decoders share: a walk from the deepest map up."""

from collections.abc import Sequence
from typing import Any

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmrsod.models.decode_heads.base_head import BaseSaliencyHead
from mmrsod.models.layers import conv_block, resize_to
from mmrsod.utils.errors import UserError


@MODELS.register_module()
class SaliencyHead(BaseSaliencyHead):
    """For each finer map: upsample, join, two 3 x 3 convolutions.

    Its stages are the joins, finest first, and then the deepest map as it came.

    Args:
        channels: The width after each join, finest first, or one width for all.
        args, kwargs: As for `BaseSaliencyHead`.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        channels: int | Sequence[int] = 64,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        joins = len(in_channels) - 1 if isinstance(in_channels, Sequence) else 0
        widths = [channels] * joins if isinstance(channels, int) else list(channels)
        if not 0 < joins == len(widths):
            raise UserError(
                f"{type(self).__name__} needs two or more in_channels, and as channels one number "
                f"or one per join; not in_channels={in_channels} and channels={channels}."
            )
        super().__init__(in_channels, [*widths, in_channels[-1]], *args, **kwargs)
        deeper = [*widths[1:], in_channels[-1]]
        self.upsample = nn.ModuleList(self.build_upsample(width) for width in deeper)
        self.joins = nn.ModuleList(
            nn.Sequential(
                conv_block(deep + skip, width, 3, self.norm_cfg),
                conv_block(width, width, 3, self.norm_cfg),
            )
            for deep, skip, width in zip(deeper, in_channels[:-1], widths, strict=True)
        )

    def build_upsample(self, channels: int) -> nn.Module:
        """What comes before the bilinear resize to the finer map's size."""
        return nn.Identity()

    def decode(self, maps: list[Tensor]) -> list[Tensor]:
        stages = [maps[-1]]
        for index in reversed(range(len(self.joins))):
            skip = maps[index]
            deeper = resize_to(self.upsample[index](stages[0]), skip.shape[2:])
            stages.insert(0, self.joins[index](torch.cat([deeper, skip], dim=1)))
        return stages
