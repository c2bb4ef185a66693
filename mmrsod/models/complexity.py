"""Measures the parameters, arithmetic and time of a segmentor's top-level modules."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from mmrsod.models import DualEncoder


def _top_modules(segmentor: Any) -> Iterator[tuple[str, nn.Module, str]]:
    """Yield each top-level module's display name, the module, and the method that runs it."""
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
def measure_modules(
    segmentor: Any, read_counter: Callable[[], float]
) -> Iterator[dict[str, float]]:
    """Yield a dict that sums how much a counter, such as a clock, rises in each top-level module.

    It wraps the modules' methods meanwhile. Forward hooks would miss the head, because mmseg calls
    its `forward` directly.
    """
    totals: dict[str, float] = defaultdict(float)

    def measured(name: str, call: Callable[..., Any]) -> Callable[..., Any]:
        def run(*args: Any, **kwargs: Any) -> Any:
            before = read_counter()
            result = call(*args, **kwargs)
            totals[name] += read_counter() - before
            return result

        return run

    for name, module, method in _top_modules(segmentor):
        setattr(module, method, measured(name, getattr(module, method)))
    try:
        yield totals
    finally:
        for _, module, method in _top_modules(segmentor):
            delattr(module, method)


def count_costs(segmentor: Any, height: int, width: int) -> dict[str, tuple[int, float]]:
    """Return each top-level module's parameters and GMAC for one image of this size.

    GMAC counts billions of multiply-adds in convolutions and matrix products.
    """
    counter = FlopCounterMode(display=False)
    blank = next(segmentor.parameters()).new_zeros(1, 3, height, width)
    # The counter does not see inside a CPU's fused attention.
    with (
        measure_modules(segmentor, counter.get_total_flops) as flops,
        torch.no_grad(),
        sdpa_kernel(SDPBackend.MATH),
        counter,
    ):
        segmentor(blank, mode="tensor")
    return {
        name: (sum(weight.numel() for weight in module.parameters()), flops[name] / 2e9)
        for name, module, _ in _top_modules(segmentor)
    }
