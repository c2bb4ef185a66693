"""The baseline for speed, and the reference for results."""

import torch
from timm.models.swin_transformer import WindowAttention

from mmrsod.backends.base import RuntimeOptions
from mmrsod.backends.pytorch import TorchBackend
from mmrsod.models import TimmEncoder
from mmrsod.models.necks.dad import KernelBank


def make_eager(model: torch.nn.Module) -> None:
    """Undo our changes for speed, except that DAD's kernels stay summed."""
    for layer in model.modules():
        if isinstance(layer, TimmEncoder):
            layer.memory_format = torch.contiguous_format
        elif isinstance(layer, KernelBank):
            layer.may_stall = True
        elif isinstance(layer, WindowAttention):
            layer.fused_attn = False  # type: ignore[misc]


class EagerBackend(TorchBackend):
    """Eager PyTorch as the papers' code runs it: stock layers, nothing folded or overlapped."""

    def speed_up(self, options: RuntimeOptions) -> None:
        make_eager(self.segmentor)
        self.streams = 1
