"""DCPNet's feature weighting balance module (eq. 5-10)."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmrsod.models.layers import Config, resize_to
from mmrsod.models.slots import Features, check_slot_count, read_slots, replace_slot
from mmrsod.utils.errors import UserError

_EPS = 1e-6


class _Embedding(nn.Module):
    """Eq. 5: projects a map, and adds a position embedding that is resized to it."""

    def __init__(self, in_channels: int, channels: int, grid: int | None) -> None:
        super().__init__()
        self.project = nn.Conv2d(in_channels, channels, 1)
        self.position = nn.Parameter(torch.zeros(1, channels, grid, grid)) if grid else None

    def forward(self, x: Tensor) -> Tensor:
        x = self.project(x)
        return x if self.position is None else x + resize_to(self.position, x.shape[2:])


class _Block(nn.Module):
    """Eq. 6-10: cross-attention on N x L x C tokens, with queries from `x` and keys from `y`."""

    def __init__(self, channels: int, num_heads: int, mlp_channels: int) -> None:
        super().__init__()
        self.num_heads = num_heads
        self.norm_x, self.norm_y, self.norm_mlp = (nn.LayerNorm(channels, _EPS) for _ in range(3))
        self.query, self.key, self.value, self.out = (
            nn.Linear(channels, channels) for _ in range(4)
        )
        self.fc1, self.fc2 = nn.Linear(channels, mlp_channels), nn.Linear(mlp_channels, channels)

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        y = self.norm_y(y)
        query, key, value = (
            tokens.unflatten(2, (self.num_heads, -1)).transpose(1, 2)
            for tokens in (self.query(self.norm_x(x)), self.key(y), self.value(y))
        )
        attended = F.scaled_dot_product_attention(query, key, value)
        x = x + self.out(attended.transpose(1, 2).flatten(2))
        return x + self.fc2(F.gelu(self.fc1(self.norm_mlp(x))))


@MODELS.register_module()
class FWBMNeck(BaseModule):
    """Fuses two feature maps by cross-attention, in which the first attends to the second.

    Args:
        in_channels: The widths of the two maps.
        channels: The width of the result.
        in_index: The slots of the two maps.
        num_blocks: With 0, the two maps are projected and added (Table 3's baseline).
        num_heads: Attention heads in each block.
        mlp_channels: The hidden width of each block's MLP.
        grid: The side of the position embeddings: 11 for a 352 px input. They are interpolated
            for other sizes.
        init_cfg: mmengine's initialisation config.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        channels: int = 512,
        in_index: Sequence[int] = (3, 4),
        num_blocks: int = 4,
        num_heads: int = 4,
        mlp_channels: int = 1024,
        grid: int = 11,
        init_cfg: Config | None = None,
    ) -> None:
        super().__init__(init_cfg)
        check_slot_count(self, in_index, in_channels, 2)
        if channels % num_heads:
            raise UserError(
                f"FWBMNeck's channels={channels} must be a multiple of num_heads={num_heads}."
            )
        self.in_channels, self.in_index = in_channels, in_index
        self.embed_x, self.embed_y = (
            _Embedding(width, channels, grid if num_blocks else None) for width in in_channels
        )
        self.blocks = nn.ModuleList(
            _Block(channels, num_heads, mlp_channels) for _ in range(num_blocks)
        )
        if num_blocks:
            self.norm = nn.LayerNorm(channels, _EPS)

    def forward(self, inputs: Features) -> tuple[Tensor, ...]:
        """Return the slots with the result in place of the first map, at the same size."""
        x, y = read_slots(self, inputs, self.in_index, self.in_channels)
        x, y = self.embed_x(x), self.embed_y(y)
        size = x.shape[2:]
        if not self.blocks:
            return replace_slot(inputs, self.in_index[0], x + resize_to(y, size))
        x, y = x.flatten(2).transpose(1, 2), y.flatten(2).transpose(1, 2)
        for block in self.blocks:
            x = block(x, y)
        fused = self.norm(x).transpose(1, 2).unflatten(2, size)
        return replace_slot(inputs, self.in_index[0], fused)
