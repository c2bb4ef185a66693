"""What both papers' decoders share: a walk from the deepest map up, and one-channel defaults."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.models.losses import accuracy
from mmseg.structures import SegDataSample
from torch import Tensor, nn

from mmrsod.models.layers import PRIOR_LOGIT, Config, conv_block, resize_to
from mmrsod.models.slots import Features, check_slot_count, read_slots
from mmrsod.utils.errors import UserError


class SaliencyHead(BaseDecodeHead):
    """For each finer map: upsample, join, two 3 x 3 convolutions. Then a 1 x 1 classifier.

    Args:
        in_channels, in_index: The slots to read, finest first; by default the first few.
        channels: The width after each join, finest first, or one width for all.
        num_classes: Two classes get one sigmoid channel; more get one softmax channel each.
        loss_decode: By default the (binary) cross entropy.
        kwargs: As for any mmseg head.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        channels: int | Sequence[int] = 64,
        in_index: Sequence[int] | None = None,
        num_classes: int = 2,
        out_channels: int | None = None,
        threshold: float = 0.5,
        dropout_ratio: float = 0.0,
        loss_decode: Config | Sequence[Config] | None = None,
        **kwargs: Any,
    ) -> None:
        if in_index is None and isinstance(in_channels, Sequence):
            in_index = range(len(in_channels))
        check_slot_count(self, in_index or (), in_channels)
        joins = len(in_channels) - 1
        widths = [channels] * joins if isinstance(channels, int) else list(channels)
        if not 0 < joins == len(widths):
            raise UserError(
                f"{type(self).__name__} needs two or more in_channels, and as channels one number "
                f"or one per join; not in_channels={in_channels} and channels={channels}."
            )
        out_channels = out_channels or (1 if num_classes <= 2 else num_classes)
        if out_channels == 1 and num_classes > 2:
            raise UserError(f"One channel cannot hold {num_classes} classes. Remove out_channels.")
        kwargs.setdefault("input_transform", "multiple_select")
        bias = PRIOR_LOGIT if out_channels == 1 else 0
        classifier = dict(type="Normal", name="conv_seg", std=0.01, bias=bias)
        kwargs.setdefault("init_cfg", dict(type="Normal", override=classifier))
        entropy: Config = dict(type="BCELoss")
        if out_channels > 1:
            entropy = dict(type="CrossEntropyLoss", avg_non_ignore=True)
        super().__init__(
            list(in_channels),
            widths[0],
            in_index=list(in_index or ()),
            num_classes=num_classes,
            out_channels=out_channels,
            threshold=threshold,
            dropout_ratio=dropout_ratio,
            loss_decode=loss_decode or entropy,
            **kwargs,
        )
        losses = self.loss_decode
        self._losses: list[Any] = list(losses) if isinstance(losses, nn.ModuleList) else [losses]
        self._check_losses()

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

    def _check_losses(self) -> None:
        """Refuse the stock losses that go silently wrong on this number of channels."""
        binary = self.out_channels == 1
        for loss in self._losses:
            kind = type(loss).__name__
            if binary and kind == "DiceLoss":
                raise UserError("mmseg's DiceLoss is inverted on one channel. Use SoftIoULoss.")
            if binary and kind == "CrossEntropyLoss" and not loss.use_sigmoid:
                raise UserError("On one channel CrossEntropyLoss is 0. Give it use_sigmoid=True.")

    def forward(self, inputs: Features) -> Tensor:
        *skips, x = read_slots(self, inputs, self.in_index, self.in_channels)
        for index in reversed(range(len(skips))):
            skip = skips[index]
            x = resize_to(self.upsample[index](x), skip.shape[2:])
            x = self.joins[index](torch.cat([x, skip], dim=1))
        return self.cls_seg(x).float()

    def loss_by_feat(
        self, seg_logits: Tensor, batch_data_samples: Sequence[SegDataSample]
    ) -> dict[str, Tensor]:
        """As mmseg's, but no `acc_seg` on one channel, where it is only the background's share."""
        labels = self._stack_batch_gt(batch_data_samples)
        logits = self._upsample_logits(seg_logits, labels.shape[2:])
        weight = self.sampler.sample(logits, labels) if self.sampler else None
        labels = labels.squeeze(1)
        losses: dict[str, Tensor] = {}
        for loss in self._losses:
            value = loss(logits, labels, weight=weight, ignore_index=self.ignore_index)
            losses[loss.loss_name] = losses.get(loss.loss_name, 0) + value
        if self.out_channels > 1:
            losses["acc_seg"] = accuracy(logits, labels, ignore_index=self.ignore_index)
        return losses

    def _upsample_logits(self, logits: Tensor, size: Sequence[int]) -> Tensor:
        return F.interpolate(logits, size, mode="bilinear", align_corners=self.align_corners)
