"""Weights the background between objects that nearly touch, where one pixel joins two into one."""

from typing import Any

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
        objects = seg_label[:, 0] == 1
        closed = ~self._dilate(~self._dilate(objects))
        return 1 + (self.weight - 1) * (closed & ~objects)

    def _dilate(self, mask: Tensor) -> Tensor:
        """By shifts, which on a CPU are far faster than pooling."""
        for axis in 1, 2:
            grown, length = mask.clone(), mask.shape[axis]
            for shift in range(1, min(self.reach + 1, length)):
                for to, start in (shift, 0), (0, shift):
                    part = mask.narrow(axis, start, length - shift)
                    grown.narrow(axis, to, length - shift).logical_or_(part)
            mask = grown
        return mask
