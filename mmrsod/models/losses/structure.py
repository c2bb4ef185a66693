"""The structure loss of F3Net (Wei, Wang and Huang, 2020), there named pixel position aware."""

import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmrsod.models.losses.overlap import SoftIoULoss
from mmrsod.models.losses.pixel import binary_target
from mmrsod.utils.errors import UserError


@MODELS.register_module()
class StructureLoss(nn.Module):
    """The cross entropy and the IoU of each image, with more weight near the mask's boundaries.

    With p the map, g the mask, and m the mean of g in a `window` x `window` square:

        w = 1 + gain |m - g|
        loss = sum(w bce(p, g)) / sum(w) + 1 - (sum(w p g) + 1) / (sum(w (p + g - p g)) + 1)

    Beyond the frame g is 0. Ignored pixels count in no sum and no mean, so they make no boundary.
    """

    def __init__(
        self,
        window: int = 31,
        gain: float = 5.0,
        loss_weight: float = 1.0,
        loss_name: str = "loss_structure",
    ) -> None:
        super().__init__()
        if window < 1 or window % 2 == 0:
            raise UserError(f"StructureLoss needs an odd window, such as 31, not {window}.")
        self.window, self.gain = window, gain
        self.loss_weight, self.loss_name = loss_weight, loss_name
        self.iou = SoftIoULoss(smooth=1.0)

    def forward(
        self, logits: Tensor, labels: Tensor, weight: Tensor | None = None, ignore_index: int = 255
    ) -> Tensor:
        """`logits` are N x 1 x H x W; `labels` and the optional pixel `weight` N x H x W."""
        target, valid = binary_target(self, logits, labels, ignore_index)
        counted = self.window**2 - self._window_sums((~valid).float())
        local_mean = self._window_sums(target) / counted.clamp(min=1)
        weights = (1 + self.gain * (local_mean - target).abs()) * valid
        if weight is not None:
            weights = weights * weight
        errors = F.binary_cross_entropy_with_logits(logits[:, 0].float(), target, reduction="none")
        entropy = (weights * errors).sum((1, 2)) / weights.sum((1, 2)).clamp(min=1e-6)
        return self.loss_weight * (entropy.mean() + self.iou(logits, labels, weights, ignore_index))

    def _window_sums(self, maps: Tensor) -> Tensor:
        """Down the columns and then along the rows, which costs far less than pooling squares."""
        padded = F.pad(maps, [self.window // 2] * 4)
        return padded.unfold(1, self.window, 1).sum(-1).unfold(2, self.window, 1).sum(-1)
