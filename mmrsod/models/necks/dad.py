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
    """Sums each sample's first few convolutions, computed as one with the kernels summed."""

    # Whether to read `counts` back from a GPU. Only the baseline of `mmrsod bench` does.
    allow_host_sync = False

    def __init__(self, channels: int, kernel_sizes: Sequence[int], min_kernels: int) -> None:
        super().__init__()
        self.kernel_sizes, self.min_kernels = kernel_sizes, min_kernels
        self.convs = nn.ModuleList(
            nn.Conv2d(channels, channels, size, padding=size // 2) for size in kernel_sizes
        )

    def forward(self, x: Tensor, counts: Tensor) -> Tensor:
        """Apply the first `counts[i]` kernels to sample i."""
        if (x.is_cpu or self.allow_host_sync) and not torch.compiler.is_compiling():
            return self._convolve_by_group(x, counts.tolist())
        # Reading the counts would stall a GPU, and freeze one choice into a compiled or exported
        # graph. So the optional kernels run on every sample, and are masked afterwards.
        result = self._convolve(x, self.min_kernels)
        for index in range(self.min_kernels, len(self.convs)):
            result = result + self.convs[index](x) * (counts > index)[:, None, None, None]
        return result

    def _convolve_by_group(self, x: Tensor, counts: list[int]) -> Tensor:
        """Convolve the samples that have the same count together, and restore their order."""
        groups = {n: [i for i, count in enumerate(counts) if count == n] for n in set(counts)}
        if len(groups) == 1:
            return self._convolve(x, counts[0])
        parts = torch.cat([self._convolve(x[rows], count) for count, rows in groups.items()])
        order = [row for rows in groups.values() for row in rows]
        return parts[[order.index(row) for row in range(len(order))]]

    def _convolve(self, x: Tensor, count: int) -> Tensor:
        """Apply the sum of the first `count` kernels to all samples."""
        size = self.kernel_sizes[count - 1]
        # In training, unused kernels are cropped and multiplied by zero. That gives them a
        # gradient, without which distributed training stops when ranks fall into different bins.
        convs = self.convs if torch.is_grad_enabled() else self.convs[:count]
        weight: Any = 0
        bias: Any = 0
        conv: Any
        for index, conv in enumerate(convs):
            used = float(index < count)
            margin = (size - self.kernel_sizes[index]) // 2  # negative to crop
            weight = weight + used * F.pad(conv.weight, [margin] * 4)
            bias = bias + used * conv.bias
        return F.conv2d(x, weight, bias, padding=size // 2)


@MODELS.register_module()
class DADNeck(BaseModule):
    """Turns one shallow level, F1, into F^P, with kernels chosen by the foreground proportion.

    Args:
        in_channels: The width of F1.
        channels: The width of F^P.
        in_index: The slot of F1.
        kernel_sizes: Odd and rising. Images in the highest bin of proportions get all of them,
            and each lower bin one fewer.
        thresholds: The proportions that separate the bins. `()` gives every sample every kernel,
            and needs no `RPLNeck`.
        extractor: Use the detail extractor, eq. 5 (Table V).
        optimizer: Use the detail optimizer, eq. 6 (Table V).
        norm_cfg: The normalisation layer; batch norm by default.
        init_cfg: mmengine's initialisation config.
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
        valid_thresholds = sorted(value for value in thresholds if 0 < value < 1)
        if len(thresholds) >= len(kernel_sizes) or list(thresholds) != valid_thresholds:
            raise UserError(
                "DADNeck's thresholds must rise, lie between 0 and 1, and be fewer than its "
                f"kernel_sizes, not {thresholds}."
            )
        self.in_channels, self.in_index = in_channels, in_index
        self.thresholds = thresholds
        self.min_kernels = min_kernels = len(kernel_sizes) - len(thresholds)
        self.project = conv_block(in_channels, channels, 1, norm_cfg)
        self.extractor = KernelBank(channels, kernel_sizes, min_kernels) if extractor else None
        self.optimizer = KernelBank(1, kernel_sizes, min_kernels) if optimizer else None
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
        """Return the slots with F^P in place of F1, at the same size."""
        counts = self.min_kernels + self.choose_bins(inputs)
        f1 = self.project(*read_slots(self, inputs, [self.in_index], [self.in_channels]))
        detail = f1 if self.extractor is None else self.extractor(f1, counts)  # eq. 5
        if self.optimizer is not None:
            weight = self.gate(self.optimizer(channel_max(f1), counts)).sigmoid()  # eq. 6
            detail = detail * (1 + weight)  # eq. 7
        return replace_slot(inputs, self.in_index, detail)
