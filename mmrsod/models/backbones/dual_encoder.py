"""DCPNet's backbone: a transformer and a CNN side by side, fused by MCIM after every stage."""

from collections.abc import Sequence

import torch
from mmengine.model import BaseModule, ModuleList
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmrsod.models.layers import ChannelAttention, Config, conv_block, resize_to
from mmrsod.utils.errors import UserError, check_choice


@MODELS.register_module()
class DualEncoder(BaseModule):
    """Runs two encoders stage by stage, and lets them exchange features after each stage.

    Args:
        transformer: The config of a `TimmEncoder`.
        cnn: The config of another, with the same number of levels at the same strides.
        fusion: One config for each stage, such as of an `MCIM`, without `in_channels`. Its two
            outputs feed the next stages. None leaves the branches independent.
        init_cfg: mmengine's initialisation config.
    """

    def __init__(
        self,
        transformer: Config,
        cnn: Config,
        fusion: Sequence[Config] | None = None,
        init_cfg: Config | None = None,
    ) -> None:
        super().__init__(init_cfg)
        self.transformer, self.cnn = MODELS.build(transformer), MODELS.build(cnn)
        if not all(hasattr(branch, "forward_stage") for branch in (self.transformer, self.cnn)):
            raise UserError("DualEncoder runs its branches stage by stage. Make both TimmEncoders.")
        widths = self.transformer.out_channels, self.cnn.out_channels
        if len(widths[0]) != len(widths[1]) or (fusion and len(fusion) != len(widths[0])):
            raise UserError(
                f"DualEncoder has transformer levels {widths[0]}, CNN levels {widths[1]} and "
                f"{len(fusion or ())} fusions. Make them equally many; a CNN's four stages are "
                "usually out_indices=(1, 2, 3, 4)."
            )
        self.fusion = ModuleList(
            MODELS.build(dict(cfg, in_channels=pair))
            for cfg, pair in zip(fusion or (), zip(*widths, strict=True), strict=False)
        )
        self.out_channels: list[int] = [*widths[0], widths[1][-1]]

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        """Return the transformer branch's fused map of every stage, then the CNN's last map."""
        x = y = image
        features = []
        for index in range(len(self.out_channels) - 1):
            x, y = self.transformer.forward_stage(index, x), self.cnn.forward_stage(index, y)
            if self.fusion:
                x, y = self.fusion[index](x, y)
            features.append(x)
        return (*features, y)


class _Branch(nn.Module):
    """MCIM's layers for one of the two encoders."""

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
    """DCPNet's multi-path complementary-aware interaction module (eq. 1-4).

    Two feature maps swap half of their content.

    Args:
        in_channels: The widths of the transformer's map and the CNN's.
        channels: The common width at which they swap.
        exchange: `spatial` swaps the even columns, `channel` the even channels (eq. 3).
        residual: Add the result to the input, starting from zero, so that pretrained stages at
            first get the input that they expect. The paper has no residual.
        norm_cfg: The normalisation layer; batch norm by default.
        init_cfg: mmengine's initialisation config.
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
        """Return the new maps of the transformer and the CNN, in their original shapes."""
        a, b = self.transformer.attend(x), self.cnn.attend(y)
        # Two backbones may round an odd size differently, hence the resizing.
        new_x = self.transformer.restore(self._swap_even(a, resize_to(b, a.shape[2:])))  # eq. 4
        new_y = self.cnn.restore(self._swap_even(b, resize_to(a, b.shape[2:])))
        return (x + new_x, y + new_y) if self.residual else (new_x, new_y)

    def _swap_even(self, own: Tensor, other: Tensor) -> Tensor:
        """Return `own` with its even columns or channels taken from `other`."""
        if self.exchange == "spatial":
            index = torch.arange(own.shape[3], device=own.device)
        else:
            index = torch.arange(own.shape[1], device=own.device)[:, None, None]
        return torch.where(index % 2 == 0, other, own)
