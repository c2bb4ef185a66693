"""All of a saliency head but its decoder: one-channel defaults, side outputs and edges."""

from collections.abc import Sequence
from typing import Any

import torch.nn.functional as F
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.models.losses import accuracy
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import Tensor, nn

from mmrsod.models.decode_heads.edge_output import EdgeOutput
from mmrsod.models.layers import PRIOR_LOGIT, Config, classifier
from mmrsod.models.losses.lists import check_fit_one_channel, losses_by_name
from mmrsod.models.slots import Features, check_slot_count, read_slots
from mmrsod.utils.errors import UserError


@MODELS.register_module()
class BaseSaliencyHead(BaseDecodeHead):
    """A subclass builds its layers and writes `decode`. A 1 x 1 classifier reads the first stage.

    With L the sum of `loss_decode`, training minimises

        L(stage 0) + sum_i side_weights[i - 1] L(stage i) + edge_weight loss_edge(edge_stage)

    where each term has a classifier of its own, whose logits are resized to the mask. Only the
    first runs at test time.

    Args:
        in_channels, in_index: The slots to read, finest first; by default the first few.
        channels: The width of each stage that `decode` returns, or one width for all.
        num_classes: Two classes get one sigmoid channel; more get one softmax channel each.
        loss_decode: By default the (binary) cross entropy.
        side_weights: The weights of side outputs on stages 1, 2 and so on. 0 skips a stage.
        edge_weight: Above 0, stage `edge_stage` also learns to mark the pixels that lie within
            `edge_width` of another class, under `loss_edge`: by default cross entropy plus IoU.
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
        side_weights: Sequence[float] | None = None,
        edge_weight: float = 0.0,
        edge_width: int = 1,
        edge_stage: int = 0,
        loss_edge: Config | Sequence[Config] | None = None,
        **kwargs: Any,
    ) -> None:
        if in_index is None and isinstance(in_channels, Sequence):
            in_index = range(len(in_channels))
        check_slot_count(self, in_index or (), in_channels)
        self._stage_channels = channels
        out_channels = out_channels or (1 if num_classes <= 2 else num_classes)
        if out_channels == 1 and num_classes > 2:
            raise UserError(f"One channel cannot hold {num_classes} classes. Remove out_channels.")
        kwargs.setdefault("input_transform", "multiple_select")
        bias = PRIOR_LOGIT if out_channels == 1 else 0
        at_prior = dict(type="Normal", name="conv_seg", std=0.01, bias=bias)
        kwargs.setdefault("init_cfg", dict(type="Normal", override=at_prior))
        entropy: Config = dict(type="BCELoss")
        if out_channels > 1:
            entropy = dict(type="CrossEntropyLoss", avg_non_ignore=True)
        super().__init__(
            list(in_channels),
            self._width_of(0),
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
        if out_channels == 1:
            check_fit_one_channel(self._losses)
        self._add_side_outputs(side_weights or ())
        self._add_edge_output(edge_weight, edge_width, edge_stage, loss_edge)
        if self._has_extra_outputs() and type(self).forward is not BaseSaliencyHead.forward:
            raise UserError(
                f"{type(self).__name__} has its own forward, but side outputs and edges need the "
                "decoder's stages. Write decode in its place."
            )

    def decode(self, maps: list[Tensor]) -> list[Tensor]:
        """From the slots in `in_index` to the decoder's stages, both finest first."""
        raise UserError(f"{type(self).__name__} has no decoder. Inherit from it and write decode.")

    def forward(self, inputs: Features) -> Tensor:
        return self.cls_seg(self._stages(inputs)[0]).float()

    def loss(
        self, inputs: Features, batch_data_samples: Sequence[SegDataSample], train_cfg: object
    ) -> dict[str, Tensor]:
        if not self._has_extra_outputs():
            return super().loss(inputs, batch_data_samples, train_cfg)
        stages = self._stages(inputs)
        losses = self.loss_by_feat(self.cls_seg(stages[0]).float(), batch_data_samples)
        for stage, weight in self.side_weights.items():
            logits = self.side_outputs[str(stage)](stages[stage]).float()
            of_side = self.loss_by_feat(logits, batch_data_samples)
            losses |= _weighted(of_side, weight, f"side{stage}")
        if self.edge_output:
            labels = self._stack_batch_gt(batch_data_samples).squeeze(1)
            of_edges = self.edge_output(stages[self.edge_stage], labels, self.ignore_index)
            losses |= _weighted(of_edges, self.edge_weight, "edge")
        return losses

    def loss_by_feat(
        self, seg_logits: Tensor, batch_data_samples: Sequence[SegDataSample]
    ) -> dict[str, Tensor]:
        """As mmseg's, but no `acc_seg` on one channel, where it is only the background's share."""
        labels = self._stack_batch_gt(batch_data_samples)
        logits = self._upsample_logits(seg_logits, labels.shape[2:])
        weight = self.sampler.sample(logits, labels) if self.sampler else None
        labels = labels.squeeze(1)
        losses = losses_by_name(self._losses, logits, labels, weight, self.ignore_index)
        if self.out_channels > 1:
            losses["acc_seg"] = accuracy(logits, labels, ignore_index=self.ignore_index)
        return losses

    def _upsample_logits(self, logits: Tensor, size: Sequence[int]) -> Tensor:
        return F.interpolate(logits, size, mode="bilinear", align_corners=self.align_corners)

    def _add_side_outputs(self, weights: Sequence[float]) -> None:
        if not isinstance(weights, Sequence) or any(weight < 0 for weight in weights):
            raise UserError(f"side_weights is a list such as [0.5, 0.25], not {weights}.")
        self.side_weights = {stage: weight for stage, weight in enumerate(weights, 1) if weight}
        self.side_outputs = nn.ModuleDict(
            {str(s): classifier(self._width_of(s), self.out_channels) for s in self.side_weights}
        )

    def _add_edge_output(
        self, weight: float, width: int, stage: int, losses: Config | Sequence[Config] | None
    ) -> None:
        if weight < 0 or width < 1 or stage < 0 or (losses and not weight):
            raise UserError(
                "Edge supervision needs an edge_weight above 0, an edge_width of 1 or more, and an "
                "edge_stage counted from 0."
            )
        self.edge_weight, self.edge_stage = weight, stage
        self.edge_output = EdgeOutput(self._width_of(stage), width, losses) if weight else None

    def _has_extra_outputs(self) -> bool:
        return bool(self.side_weights or self.edge_output)

    def _width_of(self, stage: int) -> int:
        if isinstance(self._stage_channels, int):
            return self._stage_channels
        if stage >= len(self._stage_channels):
            raise UserError(
                f"{type(self).__name__} has {len(self._stage_channels)} stages, counted from 0, "
                f"and so no stage {stage}. Shorten side_weights, or lower edge_stage."
            )
        return self._stage_channels[stage]

    def _stages(self, inputs: Features) -> list[Tensor]:
        stages = self.decode(read_slots(self, inputs, self.in_index, self.in_channels))
        is_list = isinstance(stages, list | tuple)
        widths = [stage.shape[1] for stage in stages] if is_list else []
        for stage in (0, *self.side_weights, self.edge_stage if self.edge_output else 0):
            if stage >= len(widths) or widths[stage] != self._width_of(stage):
                found = f"stages of widths {widths}" if is_list else "no list"
                raise UserError(
                    f"{type(self).__name__}.decode must return a list whose stage {stage} has "
                    f"{self._width_of(stage)} channels, but it returns {found}. Change it, or the "
                    "head's channels, side_weights or edge_stage."
                )
        return stages


def _weighted(losses: dict[str, Tensor], weight: float, prefix: str) -> dict[str, Tensor]:
    """mmengine adds up every entry with `loss` in its name."""
    return {f"{prefix}.{name}": weight * value for name, value in losses.items() if "loss" in name}
