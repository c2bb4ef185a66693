"""DCPNet's multi-path complementary-aware interaction module (eq. 1-4)."""

import torch
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmrsod.models.layers import ChannelAttention, Config, conv_block, resize_to
from mmrsod.utils.errors import check_choice


class _Branch(nn.Module):
    def __init__(self, in_channels: int, channels: int, norm_cfg: Config | None) -> None:
        super().__init__()
        self.align = conv_block(in_channels, channels, 3, norm_cfg)
        self.attention = ChannelAttention(channels, reduction=16, with_max=True)
        self.restore = nn.Conv2d(channels, in_channels, 1)

    def attend(self, x: Tensor) -> Tensor:
        x = self.align(x)  # eq. 1
        return x * self.attention(x)  # eq. 2


@MODELS.register_module()
class MCIM(BaseModule):
    """Two maps in, two of the same shapes out, having swapped half their content.

    Args:
        in_channels: The transformer map's width and the CNN map's.
        channels: The common width at which they swap.
        exchange: `spatial` swaps the even columns, `channel` the even channels (eq. 3).
        residual: Add the result to the input, starting from zero, so that pretrained stages at
            first get what they expect. The paper has no residual.
    """

    def __init__(
        self,
        in_channels: tuple[int, int],
        channels: int,
        exchange: str,
        residual: bool = False,
        norm_cfg: Config | None = None,
        init_cfg: Config | None = None,
    ) -> None:
        super().__init__(init_cfg)
        check_choice("MCIM's exchange", exchange, ("spatial", "channel"))
        self.exchange, self.residual = exchange, residual
        self.transformer = _Branch(in_channels[0], channels, norm_cfg)
        self.cnn = _Branch(in_channels[1], channels, norm_cfg)
        if residual:
            for weight in (*self.transformer.restore.parameters(), *self.cnn.restore.parameters()):
                nn.init.zeros_(weight)

    def forward(self, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        a, b = self.transformer.attend(x), self.cnn.attend(y)
        # Two backbones may round an odd size differently, hence the resizing.
        new_x = self.transformer.restore(self._take_even(a, resize_to(b, a.shape[2:])))  # eq. 4
        new_y = self.cnn.restore(self._take_even(b, resize_to(a, b.shape[2:])))
        return (x + new_x, y + new_y) if self.residual else (new_x, new_y)

    def _take_even(self, own: Tensor, other: Tensor) -> Tensor:
        if self.exchange == "spatial":
            index = torch.arange(own.shape[3], device=own.device)
        else:
            index = torch.arange(own.shape[1], device=own.device)[:, None, None]
        return torch.where(index % 2 == 0, other, own)
