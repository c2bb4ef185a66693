"""A U-shaped decoder, and its two variants in RDNet and DCPNet."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmrsod.models.decode_heads.base_head import BaseSaliencyHead
from mmrsod.models.layers import conv_block, resize_to
from mmrsod.utils.errors import UserError


@MODELS.register_module()
class SaliencyHead(BaseSaliencyHead):
    """A decoder that goes from the deepest feature map to the finest.

    Each step, called a join, upsamples the result so far, concatenates it with the next finer map,
    and applies two 3 x 3 convolutions.

    Args:
        in_channels: The width of each feature map, finest first. At least two.
        channels: The width after each join, finest first, or one width for all.
        *args, **kwargs: As for `BaseSaliencyHead`.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        channels: int | Sequence[int] = 64,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        num_joins = len(in_channels) - 1 if isinstance(in_channels, Sequence) else 0
        widths = [channels] * num_joins if isinstance(channels, int) else list(channels)
        if num_joins < 1 or len(widths) != num_joins:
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
        """Return the layer that runs before the bilinear resize to the finer map's size."""
        return nn.Identity()

    def decode(self, maps: list[Tensor]) -> list[Tensor]:
        """Return the result of each join, finest first, and then the deepest map unchanged."""
        stages = [maps[-1]]
        for index in reversed(range(len(self.joins))):
            skip = maps[index]
            deeper = resize_to(self.upsample[index](stages[0]), skip.shape[2:])
            stages.insert(0, self.joins[index](torch.cat([deeper, skip], dim=1)))
        return stages


@MODELS.register_module()
class RDNetHead(SaliencyHead):
    """RDNet's decoder: joins F^A with F^W and then with F^P, upsampling bilinearly.

    It takes `SaliencyHead`'s arguments. The logits have the finest map's size.
    """


@MODELS.register_module()
class DCPNetHead(SaliencyHead):
    """DCPNet's decoder, which upsamples by 2 x 2 transposed convolutions.

    It takes `SaliencyHead`'s arguments. The logits have the finest map's size.

    The authors resize the logits to the input size with aligned corners, and from there to the
    image's original size without. mmseg has one setting for both, so here `align_corners` applies
    only to the second resize.
    """

    def build_upsample(self, channels: int) -> nn.Module:
        """Return a transposed convolution that doubles the size."""
        return nn.ConvTranspose2d(channels, channels, 2, stride=2)

    def _upsample_logits(self, logits: Tensor, size: Sequence[int]) -> Tensor:
        return F.interpolate(logits, size, mode="bilinear", align_corners=True)

    def predict_by_feat(self, seg_logits: Tensor, batch_img_metas: list[dict[str, Any]]) -> Tensor:
        """Resize the logits to the input size, with aligned corners."""
        meta = batch_img_metas[0]
        # As in mmseg: sliding inference marks its window by a torch.Size.
        is_window = isinstance(meta["img_shape"], torch.Size)
        size = meta["img_shape"] if is_window else meta.get("pad_shape", meta["img_shape"])
        return self._upsample_logits(seg_logits, size[:2])
