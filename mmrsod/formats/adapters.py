"""Matches a state dict to a model: its low-rank adapters (LoRA), and an author's own names.

An adapter is `NAME.lora_up` and `NAME.lora_down`, beside the `NAME.weight` that it adapts.
"""

from collections.abc import Mapping
from typing import Any

_UP, _DOWN = ".lora_up", ".lora_down"
_NETWORK = "network."  # the start of the name of every weight of a `ModuleSegmentor`
_PROFILER_BUFFERS = ("total_ops", "total_params")  # thop leaves these in a model that it measures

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
    """Return `weights` under a newly built model's names, and with its adapters, if any.

    Adapters of the model's own shapes are kept, so that they go on training. Any others are merged,
    and the model keeps its initial adapters, which add nothing.
    """
    weights = match_names(weights, model_weights)
    initial = adapters_of(model_weights)
    kept = {
        name: weights[name]
        for name, value in initial.items()
        if name in weights and weights[name].shape == value.shape
    }
    others = {name: value for name, value in weights.items() if name not in kept}
    return initial | kept | merge_adapters(others)


def match_names(weights: Weights, model_weights: Weights) -> dict[str, Any]:
    """Rename an author's state dict for a `ModuleSegmentor`. Other models' weights are unchanged.

    A prefix that all the names share, as from a training wrapper, is removed if more then match.
    """
    if not all(name.startswith(_NETWORK) for name in model_weights):
        return dict(weights)
    candidates = [dict(weights)]
    rest = {
        name: value
        for name, value in weights.items()
        if _NETWORK + name in model_weights or not name.endswith(_PROFILER_BUFFERS)
    }
    while rest:
        candidates.append({_NETWORK + name: value for name, value in rest.items()})
        if len({name.partition(".")[0] for name in rest}) > 1 or "" in rest:
            break
        rest = {name.partition(".")[2]: value for name, value in rest.items()}
    return max(candidates, key=lambda one: len(one.keys() & model_weights.keys()))
