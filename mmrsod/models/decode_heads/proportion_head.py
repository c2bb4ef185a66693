"""The loss that trains RDNet's proportion estimate (eq. 16)."""

from collections.abc import Sequence

import torch
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import Tensor

from mmrsod.models.slots import Features, read_proportion


@MODELS.register_module()
class ProportionHead(BaseModule):
    """An auxiliary head: the MSE between the estimated and the true foreground proportion.

    It has no weights, because mmseg runs no auxiliary head at test time. The estimate comes from
    `RPLNeck`, in the last slot. Every class but 0 is foreground.

    Args:
        loss_weight: The factor on the loss.
        ignore_index: The label of pixels that count as neither foreground nor background.
    """

    def __init__(self, loss_weight: float = 1.0, ignore_index: int = 255) -> None:
        super().__init__()
        self.loss_weight, self.ignore_index = loss_weight, ignore_index

    def forward(self, inputs: Features) -> Tensor:
        """Return the N estimates."""
        return read_proportion(self, inputs)

    def loss(
        self, inputs: Features, batch_data_samples: Sequence[SegDataSample], train_cfg: object
    ) -> dict[str, Tensor]:
        """Return `loss_proportion`. An image without a valid pixel adds nothing."""
        labels = torch.stack([sample.gt_sem_seg.data for sample in batch_data_samples]).flatten(1)
        valid = labels != self.ignore_index
        valid_count = valid.sum(1)
        target = (labels.float().clamp(max=1) * valid).sum(1) / valid_count.clamp(min=1)
        errors = (self(inputs).float() - target) ** 2 * (valid_count > 0)
        return dict(loss_proportion=self.loss_weight * errors.mean())
