"""Edge supervision, with the edges derived from the mask."""

from collections.abc import Mapping, Sequence

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmrsod.models.layers import Config, classifier, resize_to
from mmrsod.models.losses.lists import check_fit_one_channel, losses_by_name

_IGNORED = 255
_DEFAULT_LOSSES = (dict(type="BCELoss"), dict(type="SoftIoULoss", smooth=1.0))


def edges_of(labels: Tensor, width: int = 1, ignore_index: int = 255) -> Tensor:
    """1 within `width` pixels of another class, 255 where ignored, and otherwise 0; N x H x W.

    Soft labels are rounded. Neither the frame nor an ignored pixel makes an edge.
    """
    classes, ignored = labels.float().round(), labels == ignore_index

    def largest_nearby(values: Tensor) -> Tensor:
        return F.max_pool2d(values.masked_fill(ignored, -torch.inf), 2 * width + 1, 1, width)

    is_edge = largest_nearby(classes) > -largest_nearby(-classes)
    return is_edge.long().masked_fill(ignored, _IGNORED)


class EdgeOutput(nn.Module):
    """A 1 x 1 classifier of edges on a decoder stage. Calling it gives its losses."""

    def __init__(self, channels: int, width: int, losses: Config | Sequence[Config] | None) -> None:
        super().__init__()
        self.width = width
        self.conv_seg = classifier(channels, 1)
        configs = [losses] if isinstance(losses, Mapping) else losses or _DEFAULT_LOSSES
        self.loss_decode = nn.ModuleList(MODELS.build(config) for config in configs)
        check_fit_one_channel(self.loss_decode)

    def forward(self, stage: Tensor, labels: Tensor, ignore_index: int) -> dict[str, Tensor]:
        logits = resize_to(self.conv_seg(stage).float(), labels.shape[1:])
        edges = edges_of(labels, self.width, ignore_index)
        return losses_by_name(self.loss_decode, logits, edges, None, _IGNORED)
