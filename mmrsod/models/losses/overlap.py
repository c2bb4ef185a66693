"""Losses on the overlap of a whole map with its mask."""

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn


class _OverlapLoss(nn.Module):
    """One minus a ratio of soft pixel counts, per image, averaged over the batch.

    One channel is a sigmoid against labels from 0 to 1. More are a softmax against class indices,
    averaged over the classes in each image. `smooth` is added above and below the ratio: at 1,
    an empty mask pushes its map to zero, whereas the papers' formulas give it no gradient.
    """

    def __init__(
        self, smooth: float, loss_weight: float, loss_name: str, per_image: bool = True
    ) -> None:
        super().__init__()
        self._pixel_axes = (2, 3) if per_image else (0, 2, 3)
        self.smooth, self.loss_weight, self.loss_name = smooth, loss_weight, loss_name

    def ratio(self, hits: Tensor, predicted: Tensor, actual: Tensor) -> tuple[Tensor, Tensor]:
        raise NotImplementedError

    def forward(
        self, logits: Tensor, labels: Tensor, weight: Tensor | None = None, ignore_index: int = 255
    ) -> Tensor:
        """`logits` are N x C x H x W; `labels` and the optional pixel `weight` N x H x W."""
        labels = labels[:, None]
        valid = (labels != ignore_index).float()
        if weight is not None:
            valid = valid * weight[:, None]
        binary = logits.shape[1] == 1
        # In float32, because a 256 x 256 sum already overflows float16.
        if binary:
            scores, target = logits.float().sigmoid(), labels * valid
        else:
            classes = torch.arange(logits.shape[1], device=labels.device)[:, None, None]
            scores, target = logits.float().softmax(1), (labels == classes) * valid
        hits, predicted, actual = (
            counts.sum(self._pixel_axes) for counts in (scores * target, scores * valid, target)
        )
        above, below = self.ratio(hits, predicted, actual)
        loss = 1 - (above + self.smooth) / (below + self.smooth)
        if not binary:
            present = actual > 0
            loss = (loss * present).sum(-1) / present.sum(-1).clamp(min=1)
        return self.loss_weight * loss.mean()


@MODELS.register_module()
class SoftIoULoss(_OverlapLoss):
    """RDNet's eq. 14, and the map-level term of DCPNet's eq. 11.

    Without `per_image`, the whole batch counts as one image.
    """

    def __init__(
        self,
        smooth: float = 1e-6,
        loss_weight: float = 1.0,
        loss_name: str = "loss_iou",
        per_image: bool = True,
    ) -> None:
        super().__init__(smooth, loss_weight, loss_name, per_image)

    def ratio(self, hits: Tensor, predicted: Tensor, actual: Tensor) -> tuple[Tensor, Tensor]:
        return hits, predicted + actual - hits


@MODELS.register_module()
class FMeasureLoss(_OverlapLoss):
    """RDNet's eq. 15. `beta2` is beta squared."""

    def __init__(
        self,
        beta2: float = 0.3,
        smooth: float = 1e-6,
        loss_weight: float = 1.0,
        loss_name: str = "loss_fmeasure",
    ) -> None:
        super().__init__(smooth, loss_weight, loss_name)
        self.beta2 = beta2

    def ratio(self, hits: Tensor, predicted: Tensor, actual: Tensor) -> tuple[Tensor, Tensor]:
        return (1 + self.beta2) * hits, self.beta2 * actual + predicted
