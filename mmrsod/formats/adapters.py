"""Merges and matches the low-rank adapters (LoRA) in a state dict.

An adapter is `NAME.lora_up` and `NAME.lora_down`, beside the `NAME.weight` that it adapts.
"""

from collections.abc import Mapping
from typing import Any

_UP, _DOWN = ".lora_up", ".lora_down"

Weights = Mapping[str, Any]  # torch tensors or NumPy arrays, by name


def adapters_of(weights: Weights) -> dict[str, Any]:
    """Return only the adapters' tensors."""
    return {name: value for name, value in weights.items() if name.endswith((_UP, _DOWN))}


def merge_adapters(weights: Weights) -> dict[str, Any]:
    """Return plain weights, in which each adapter is added to the matrix that it adapts."""
    merged = dict(weights)
    for name in weights:
        layer = name.removesuffix(_UP)
        if layer != name and layer + _DOWN in weights and f"{layer}.weight" in weights:
            update = merged.pop(layer + _UP) @ merged.pop(layer + _DOWN)
            merged[f"{layer}.weight"] = weights[f"{layer}.weight"] + update
    return merged


def match_adapters(weights: Weights, model_weights: Weights) -> dict[str, Any]:
    """Return `weights` with the adapters that a newly built model has, if any.

    Adapters of the model's own shapes are kept, so that they go on training. Any others are merged,
    and the model keeps its initial adapters, which add nothing.
    """
    initial = adapters_of(model_weights)
    if _shapes(adapters_of(weights)) == _shapes(initial):
        return dict(weights)
    return initial | merge_adapters(weights)


def _shapes(weights: Weights) -> dict[str, tuple[int, ...]]:
    return {name: tuple(value.shape) for name, value in weights.items()}
