"""RDNet's dynamic adaptive detail-aware module (eq. 5-7)."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn

from mmrsod.models.layers import Config, channel_max, conv_block
from mmrsod.models.slots import Features, read_proportion, read_slots, replace_slot
from mmrsod.utils.errors import UserError


class KernelBank(nn.Module):
    """Sums each sample's first few convolutions, as one convolution with the kernels summed."""

    may_stall = False  # a GPU, as the baseline for speed does

    def __init__(self, channels: int, kernel_sizes: Sequence[int], fewest: int) -> None:
        super().__init__()
        self.kernel_sizes, self.fewest = kernel_sizes, fewest
        self.convs = nn.ModuleList(
            nn.Conv2d(channels, channels, size, padding=size // 2) for size in kernel_sizes
        )

    def forward(self, x: Tensor, counts: Tensor) -> Tensor:
        """`counts[i]` kernels serve sample i."""
        if (x.is_cpu or self.may_stall) and not torch.compiler.is_compiling():
            return self._sort_samples(x, counts.tolist())
        # Reading the counts would stall a GPU, and freeze one choice into a compiled or exported
        # graph. So the optional kernels run on every sample, and count once or not at all.
        result = self._convolve(x, self.fewest)
        for index in range(self.fewest, len(self.convs)):
            result = result + self.convs[index](x) * (counts > index)[:, None, None, None]
        return result

    def _sort_samples(self, x: Tensor, counts: list[int]) -> Tensor:
        groups = {n: [i for i, count in enumerate(counts) if count == n] for n in set(counts)}
        if len(groups) == 1:
            return self._convolve(x, counts[0])
        parts = torch.cat([self._convolve(x[rows], count) for count, rows in groups.items()])
        order = [row for rows in groups.values() for row in rows]
        return parts[[order.index(row) for row in range(len(order))]]

    def _convolve(self, x: Tensor, count: int) -> Tensor:
        size = self.kernel_sizes[count - 1]
        # Idle kernels are cropped and count zero times. That keeps them in the graph, without which
        # distributed training stops when ranks fall in different bins.
        weight: Any = 0
        bias: Any = 0
        conv: Any
        for index, conv in enumerate(self.convs if torch.is_grad_enabled() else self.convs[:count]):
            used, margin = float(index < count), (size - self.kernel_sizes[index]) // 2
            weight = weight + used * F.pad(conv.weight, [margin] * 4)
            bias = bias + used * conv.bias
        return F.conv2d(x, weight, bias, padding=size // 2)


@MODELS.register_module()
class DADNeck(BaseModule):
    """Turns one shallow level, F1, into F^P: N x `channels` at the same size, in the same slot.

    Args:
        kernel_sizes: Odd and rising. The largest objects get all of them, and each lower bin one
            fewer.
        thresholds: The proportions that part the bins. `()` gives every sample every kernel, and
            needs no proportion.
        extractor, optimizer: The two branches, eq. 5 and eq. 6 (Table V).
    """

    def __init__(
        self,
        in_channels: int,
        channels: int = 64,
        in_index: int = 0,
        kernel_sizes: Sequence[int] = (1, 3, 5, 7, 9),
        thresholds: Sequence[float] = (0.25, 0.5),
        extractor: bool = True,
        optimizer: bool = True,
        norm_cfg: Config | None = None,
        init_cfg: Config | None = None,
    ) -> None:
        super().__init__(init_cfg)
        if not (isinstance(in_channels, int) and isinstance(in_index, int)):
            raise UserError("DADNeck reads one slot. Give in_channels and in_index as numbers.")
        if list(kernel_sizes) != sorted(size for size in kernel_sizes if size % 2):
            raise UserError(f"DADNeck's kernel_sizes must be odd and rising, not {kernel_sizes}.")
        if len(thresholds) >= len(kernel_sizes) or list(thresholds) != sorted(
            value for value in thresholds if 0 < value < 1
        ):
            raise UserError(
                "DADNeck's thresholds must rise, lie between 0 and 1, and be fewer than its "
                f"kernel_sizes, not {thresholds}."
            )
        self.in_channels, self.in_index = in_channels, in_index
        self.thresholds = thresholds
        self.fewest_kernels = fewest = len(kernel_sizes) - len(thresholds)
        self.project = conv_block(in_channels, channels, 1, norm_cfg)
        self.extractor = KernelBank(channels, kernel_sizes, fewest) if extractor else None
        self.optimizer = KernelBank(1, kernel_sizes, fewest) if optimizer else None
        if optimizer:
            self.gate = nn.Conv2d(1, 1, 1)

    def choose_bins(self, inputs: Features) -> Tensor:
        """Return each sample's bin. The paper's middle bin, 25-50%, includes both its ends."""
        bins = inputs[0].new_zeros(inputs[0].shape[0], dtype=torch.long)
        for index, threshold in enumerate(self.thresholds):
            proportion = read_proportion(self, inputs)
            bins = bins + (proportion > threshold if index else proportion >= threshold)
        return bins

    def forward(self, inputs: Features) -> tuple[Tensor, ...]:
        counts = self.fewest_kernels + self.choose_bins(inputs)
        f1 = self.project(*read_slots(self, inputs, [self.in_index], [self.in_channels]))
        detail = f1 if self.extractor is None else self.extractor(f1, counts)  # eq. 5
        if self.optimizer is not None:
            weight = self.gate(self.optimizer(channel_max(f1), counts)).sigmoid()  # eq. 6
            detail = detail * (1 + weight)  # eq. 7
        return replace_slot(inputs, self.in_index, detail)
