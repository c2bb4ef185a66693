"""Measures the parameters, multiply-adds and run time of a segmentor's top-level modules."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from mmrsod.models import DualEncoder, ModuleSegmentor

_FLOPS_PER_GMAC = 2e9  # torch counts a multiply-add as two operations


def _top_modules(segmentor: Any) -> Iterator[tuple[str, nn.Module, str]]:
    """Yield each top-level module's display name, the module, and the method that runs it."""
    if isinstance(segmentor, ModuleSegmentor):
        yield f"network ({type(segmentor.network).__name__})", segmentor.network, "forward"
        return
    methods = {"backbone": "forward"}  # by the module's dotted name
    if isinstance(segmentor.backbone, DualEncoder):
        methods = {"backbone.transformer": "forward_stage", "backbone.cnn": "forward_stage"}
        for index in range(len(segmentor.backbone.fusion)):
            methods[f"backbone.fusion.{index}"] = "forward"
    for name in ("neck", "decode_head"):
        if isinstance(part := getattr(segmentor, name, None), nn.Sequential | nn.ModuleList):
            methods |= {f"{name}.{index}": "forward" for index in range(len(part))}
        elif part is not None:
            methods[name] = "forward"
    for path, method in methods.items():
        module = segmentor.get_submodule(path)
        yield f"{path} ({type(module).__name__})", module, method


@contextmanager
def measure_modules(
    segmentor: Any, read_counter: Callable[[], float]
) -> Iterator[dict[str, float]]:
    """Measure the time or the FLOPs that each top-level module takes inside the `with` block.

    The modules' methods are wrapped until the block ends. Forward hooks would miss the head,
    because mmseg calls its `forward` directly.

    Args:
        segmentor: The model, which the caller runs inside the block.
        read_counter: Returns a running total, such as a clock's time or a count of FLOPs.

    Yields:
        A dict that fills with the counter's increase during each module's calls, by display name.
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
            delattr(module, method)  # uncovers the class's own method again


def count_costs(segmentor: Any, height: int, width: int) -> dict[str, tuple[int, float]]:
    """Return each top-level module's parameters and GMAC for one image of this size.

    GMAC counts billions of multiply-adds in convolutions and matrix products.
    """
    counter = FlopCounterMode(display=False)
    blank = next(segmentor.parameters()).new_zeros(1, 3, height, width)
    # Use plain matrix products for attention, because the counter misses a CPU's fused kernel.
    with (
        measure_modules(segmentor, counter.get_total_flops) as flops,
        torch.no_grad(),
        sdpa_kernel(SDPBackend.MATH),
        counter,
    ):
        segmentor(blank, mode="tensor")
    return {
        name: (sum(weight.numel() for weight in module.parameters()), flops[name] / _FLOPS_PER_GMAC)
        for name, module, _ in _top_modules(segmentor)
    }
