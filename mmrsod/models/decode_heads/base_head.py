"""The base class of saliency heads: one-channel defaults, side outputs and edge supervision."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.models.losses import accuracy
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import Tensor, nn

from mmrsod.models.layers import PRIOR_LOGIT, Config, classifier, resize_to
from mmrsod.models.losses import check_one_channel_losses, compute_losses
from mmrsod.models.slots import Features, check_slot_count, read_slots
from mmrsod.utils.errors import UserError

_IGNORED_EDGE = 255
_DEFAULT_EDGE_LOSSES = (dict(type="BCELoss"), dict(type="SoftIoULoss", smooth=1.0))


@MODELS.register_module()
class BaseSaliencyHead(BaseDecodeHead):
    """The base class for a saliency decoder. A subclass builds its layers and implements `decode`.

    This class adds the classifiers and the losses. With L the sum of `loss_decode`, training
    minimises

        L(stage 0) + sum_i side_weights[i - 1] L(stage i) + edge_weight loss_edge(edge_stage)

    Each term has a 1 x 1 classifier of its own, whose logits are resized to the mask. Only the
    first one runs at test time.

    Args:
        in_channels: The width of each feature map to read, finest first.
        channels: The width of each stage that `decode` returns, or one width for all.
        in_index: The slots of those feature maps; by default the first ones.
        num_classes: Two classes get one sigmoid channel; more get one softmax channel each.
        out_channels: Set it to 2 for a softmax over two classes.
        threshold: The probability above which a pixel is foreground, for one channel.
        dropout_ratio: Dropout before the main classifier.
        loss_decode: One loss or several; by default the (binary) cross entropy.
        side_weights: The loss weights of side outputs on stages 1, 2 and so on. 0 skips a stage.
        edge_weight: The loss weight of edge supervision. 0 turns it off.
        edge_width: Pixels within this distance of another class are edges.
        edge_stage: The stage that learns to predict edges.
        loss_edge: One loss or several for edges; by default cross entropy plus IoU.
        **kwargs: As for mmseg's `BaseDecodeHead`.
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
        classifier_init = dict(type="Normal", name="conv_seg", std=0.01, bias=bias)
        kwargs.setdefault("init_cfg", dict(type="Normal", override=classifier_init))
        default_loss: Config = dict(type="BCELoss")
        if out_channels > 1:
            default_loss = dict(type="CrossEntropyLoss", avg_non_ignore=True)

        super().__init__(
            list(in_channels),
            self._stage_width(0),
            in_index=list(in_index or ()),
            num_classes=num_classes,
            out_channels=out_channels,
            threshold=threshold,
            dropout_ratio=dropout_ratio,
            loss_decode=loss_decode or default_loss,
            **kwargs,
        )
        losses = self.loss_decode
        self._losses: list[Any] = list(losses) if isinstance(losses, nn.ModuleList) else [losses]
        if out_channels == 1:
            check_one_channel_losses(self._losses)
        self._add_side_outputs(side_weights or ())
        self._add_edge_output(edge_weight, edge_width, edge_stage, loss_edge)
        if self._has_extra_outputs() and type(self).forward is not BaseSaliencyHead.forward:
            raise UserError(
                f"{type(self).__name__} has its own forward, but side outputs and edges need the "
                "decoder's stages. Write decode in its place."
            )

    def decode(self, maps: list[Tensor]) -> list[Tensor]:
        """Run the decoder.

        Args:
            maps: The feature maps that `in_index` selects, finest first.

        Returns:
            The decoder's stages, finest first, with the widths in `channels`.
        """
        raise UserError(f"{type(self).__name__} has no decoder. Inherit from it and write decode.")

    def forward(self, inputs: Features) -> Tensor:
        """Return float32 logits at the resolution of the finest stage."""
        return self.cls_seg(self._decode_checked(inputs)[0]).float()

    def loss(
        self, inputs: Features, batch_data_samples: Sequence[SegDataSample], train_cfg: object
    ) -> dict[str, Tensor]:
        """Return the losses of the main output, the side outputs and the edge output, by name."""
        if not self._has_extra_outputs():
            return super().loss(inputs, batch_data_samples, train_cfg)
        stages = self._decode_checked(inputs)
        losses = self.loss_by_feat(self.cls_seg(stages[0]).float(), batch_data_samples)
        for stage, weight in self.side_weights.items():
            logits = self.side_outputs[str(stage)](stages[stage]).float()
            side_losses = self.loss_by_feat(logits, batch_data_samples)
            losses |= weight_losses(side_losses, weight, f"side{stage}")
        if self.edge_output:
            labels = self._stack_batch_gt(batch_data_samples).squeeze(1)
            edge_losses = self.edge_output(stages[self.edge_stage], labels, self.ignore_index)
            losses |= weight_losses(edge_losses, self.edge_weight, "edge")
        return losses

    def loss_by_feat(
        self, seg_logits: Tensor, batch_data_samples: Sequence[SegDataSample]
    ) -> dict[str, Tensor]:
        """Return the losses of one output, by name.

        Unlike mmseg's, it logs no `acc_seg` for one channel, where that is only the fraction of
        background.
        """
        labels = self._stack_batch_gt(batch_data_samples)
        logits = self._upsample_logits(seg_logits, labels.shape[2:])
        weight = self.sampler.sample(logits, labels) if self.sampler else None
        labels = labels.squeeze(1)
        losses = compute_losses(self._losses, logits, labels, weight, self.ignore_index)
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
            {str(s): classifier(self._stage_width(s), self.out_channels) for s in self.side_weights}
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
        self.edge_output = EdgeOutput(self._stage_width(stage), width, losses) if weight else None

    def _has_extra_outputs(self) -> bool:
        return bool(self.side_weights or self.edge_output)

    def _stage_width(self, stage: int) -> int:
        if isinstance(self._stage_channels, int):
            return self._stage_channels
        if stage >= len(self._stage_channels):
            raise UserError(
                f"{type(self).__name__} has {len(self._stage_channels)} stages, counted from 0, "
                f"and so no stage {stage}. Shorten side_weights, or lower edge_stage."
            )
        return self._stage_channels[stage]

    def _decode_checked(self, inputs: Features) -> list[Tensor]:
        """Call `decode`, and check that each stage with a classifier has the expected width."""
        stages = self.decode(read_slots(self, inputs, self.in_index, self.in_channels))
        is_list = isinstance(stages, list | tuple)
        widths = [stage.shape[1] for stage in stages] if is_list else []
        used_stages = [0, *self.side_weights]
        if self.edge_output:
            used_stages.append(self.edge_stage)
        for stage in used_stages:
            if stage >= len(widths) or widths[stage] != self._stage_width(stage):
                found = f"stages of widths {widths}" if is_list else "no list"
                raise UserError(
                    f"{type(self).__name__}.decode must return a list whose stage {stage} has "
                    f"{self._stage_width(stage)} channels, but it returns {found}. Change it, or "
                    "the head's channels, side_weights or edge_stage."
                )
        return stages


def weight_losses(losses: dict[str, Tensor], weight: float, prefix: str) -> dict[str, Tensor]:
    """Scale and prefix the losses. Other entries, such as `acc_seg`, are dropped."""
    return {f"{prefix}.{name}": weight * value for name, value in losses.items() if "loss" in name}


def find_edges(labels: Tensor, width: int = 1, ignore_index: int = 255) -> Tensor:
    """Return N x H x W edge labels: 1 within `width` pixels of another class, else 0.

    Ignored pixels become 255. Neither they nor the image border make an edge. Soft labels are
    rounded.
    """
    classes, ignored = labels.float().round(), labels == ignore_index

    def local_max(values: Tensor) -> Tensor:
        return F.max_pool2d(values.masked_fill(ignored, -torch.inf), 2 * width + 1, 1, width)

    local_min = -local_max(-classes)
    is_edge = local_max(classes) > local_min
    return is_edge.long().masked_fill(ignored, _IGNORED_EDGE)


class EdgeOutput(nn.Module):
    """A 1 x 1 classifier of edges on one decoder stage, with its losses."""

    def __init__(self, channels: int, width: int, losses: Config | Sequence[Config] | None) -> None:
        super().__init__()
        self.width = width
        self.conv_seg = classifier(channels, 1)
        configs = [losses] if isinstance(losses, Mapping) else losses or _DEFAULT_EDGE_LOSSES
        self.loss_decode = nn.ModuleList(MODELS.build(config) for config in configs)
        check_one_channel_losses(self.loss_decode)

    def forward(self, stage: Tensor, labels: Tensor, ignore_index: int) -> dict[str, Tensor]:
        """Return the losses, by name, against the edges of the N x H x W `labels`."""
        logits = resize_to(self.conv_seg(stage).float(), labels.shape[1:])
        edges = find_edges(labels, self.width, ignore_index)
        return compute_losses(self.loss_decode, logits, edges, None, _IGNORED_EDGE)
