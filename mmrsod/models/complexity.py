"""What each of a model's modules costs: parameters, arithmetic and time."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from mmrsod.models import DualEncoder


def _parts(segmentor: Any) -> Iterator[tuple[str, nn.Module, str]]:
    """Each top module's name, and the method through which it is run."""
    paths = {"backbone": "forward"}
    if isinstance(segmentor.backbone, DualEncoder):
        paths = {"backbone.transformer": "forward_stage", "backbone.cnn": "forward_stage"}
        paths |= {f"backbone.fusion.{i}": "forward" for i in range(len(segmentor.backbone.fusion))}
    for name in ("neck", "decode_head"):
        if isinstance(part := getattr(segmentor, name, None), nn.Sequential | nn.ModuleList):
            paths |= {f"{name}.{index}": "forward" for index in range(len(part))}
        elif part is not None:
            paths[name] = "forward"
    for path, method in paths.items():
        module = segmentor.get_submodule(path)
        yield f"{path} ({type(module).__name__})", module, method


@contextmanager
def metering(segmentor: Any, meter: Callable[[], float]) -> Iterator[dict[str, float]]:
    """Add up how far `meter` rises within each top module. Hooks would miss mmseg's head."""
    totals: dict[str, float] = defaultdict(float)

    def metered(name: str, call: Callable[..., Any]) -> Callable[..., Any]:
        def run(*args: Any, **kwargs: Any) -> Any:
            before = meter()
            result = call(*args, **kwargs)
            totals[name] += meter() - before
            return result

        return run

    for name, module, method in _parts(segmentor):
        setattr(module, method, metered(name, getattr(module, method)))
    try:
        yield totals
    finally:
        for _, module, method in _parts(segmentor):
            delattr(module, method)


def count_costs(segmentor: Any, height: int, width: int) -> dict[str, tuple[int, float]]:
    """Parameters, and billions of multiply-adds in convolutions and matrix products."""
    counter = FlopCounterMode(display=False)
    blank = next(segmentor.parameters()).new_zeros(1, 3, height, width)
    # The counter does not see inside a CPU's fused attention.
    with (
        metering(segmentor, counter.get_total_flops) as flops,
        torch.no_grad(),
        sdpa_kernel(SDPBackend.MATH),
        counter,
    ):
        segmentor._forward(blank)
    return {
        name: (sum(weight.numel() for weight in module.parameters()), flops[name] / 2e9)
        for name, module, _ in _parts(segmentor)
    }
