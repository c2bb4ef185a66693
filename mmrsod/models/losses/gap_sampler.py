"""Weights the background between objects that nearly touch, where one pixel joins two into one."""

from typing import Any

import torch.nn.functional as F
from mmseg.registry import TASK_UTILS
from mmseg.structures import BasePixelSampler
from torch import Tensor


@TASK_UTILS.register_module()
class NarrowGapSampler(BasePixelSampler):
    """A head's `sampler`. Background that is narrower than `width` pixels counts `weight` times."""

    def __init__(self, context: Any = None, weight: float = 5.0, width: int = 7) -> None:
        self.weight, self.reach = weight, width // 2

    def sample(self, seg_logit: Tensor, seg_label: Tensor) -> Tensor:
        """From N x 1 x H x W labels to N x H x W weights."""
        objects = (seg_label == 1).float()
        closed = 1 - self._dilate(1 - self._dilate(objects))
        return (1 + (self.weight - 1) * (closed - objects))[:, 0]

    def _dilate(self, mask: Tensor) -> Tensor:
        side = 2 * self.reach + 1
        rows = F.max_pool2d(mask, (side, 1), 1, (self.reach, 0))
        return F.max_pool2d(rows, (1, side), 1, (0, self.reach))
