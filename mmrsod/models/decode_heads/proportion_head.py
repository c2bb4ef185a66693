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
    """An auxiliary head: the MSE between the last slot and each mask's foreground share.

    It has no weights, because mmseg runs no auxiliary head at test time; they are in `RPLNeck`.
    Every class but 0 is foreground, and ignored pixels count on neither side.
    """

    def __init__(self, loss_weight: float = 1.0, ignore_index: int = 255) -> None:
        super().__init__()
        self.loss_weight, self.ignore_index = loss_weight, ignore_index

    def forward(self, inputs: Features) -> Tensor:
        return read_proportion(self, inputs)

    def loss(
        self, inputs: Features, batch_data_samples: Sequence[SegDataSample], train_cfg: object
    ) -> dict[str, Tensor]:
        labels = torch.stack([sample.gt_sem_seg.data for sample in batch_data_samples]).flatten(1)
        valid = labels != self.ignore_index
        counted = valid.sum(1)
        share = (labels.float().clamp(max=1) * valid).sum(1) / counted.clamp(min=1)
        errors = (self(inputs).float() - share) ** 2 * (counted > 0)
        return dict(loss_proportion=self.loss_weight * errors.mean())
