"""Finds the maps among a network's outputs, and whether each holds logits or probabilities.

The values cannot tell the two apart: an untrained network's logits often lie between 0 and 1. So
one forward pass is traced, to see which operations produced each output.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

from mmrsod.utils.errors import UserError
from mmrsod.utils.nested import walk

LOGITS, PROBABILITIES = "logits", "probabilities"

# The names of torch's functions, without underscores at their ends.
_SIGMOIDS = ("sigmoid", "special_expit")
_LINEAR_LAYERS = (
    *("conv1d", "conv2d", "conv_transpose2d", "linear", "einsum", "matmul", "bmm"),
    *("batch_norm", "group_norm", "instance_norm", "layer_norm"),
)
# These return the map in their first argument, in another size, shape or type.
_COPIES = (
    *("interpolate", "view", "view_as", "reshape", "squeeze", "unsqueeze", "flatten", "permute"),
    *("transpose", "pixel_shuffle", "contiguous", "clone", "detach", "float", "to", "type_as"),
)
# These return another map, with the same type of values as their arguments.
_COMBINATIONS = (
    *("add", "radd", "iadd", "sub", "rsub", "isub", "mul", "rmul", "imul", "neg"),
    *("div", "truediv", "itruediv", "mean", "sum", "cat", "concat", "stack"),
    *("getitem", "chunk", "split", "unbind", "dropout", "dropout2d"),
)
_MAX_OVERSHOOT = 0.25  # bicubic resizing takes probabilities this far beyond 0 and 1


@dataclass(eq=False)
class _Origin:
    """What a map shares with its resized copies and its sigmoid."""

    depth: int = 0  # the length of the longest chain of operations that leads to it


class NetworkMap(NamedTuple):
    """A one-channel map among a network's outputs."""

    position: int  # among all the tensors that the network returns
    path: tuple[str | int, ...]  # the keys and indices that lead to it
    size: tuple[int, ...]
    output_type: str | None  # None if the trace does not tell
    origin: _Origin

    def __str__(self) -> str:
        keys = "".join(f" ({key})" for key in self.path if isinstance(key, str))
        return f"output {self.position}{keys}"


def output_tensors(outputs: Any) -> list[Tensor]:
    """Return the tensors in nested tuples, lists and dicts, in order."""
    return [value for _, value in walk(outputs) if isinstance(value, Tensor)]


class OutputTracer(TorchFunctionMode):
    """Records, inside a `with` block, which tensors hold logits and which hold probabilities."""

    def __init__(self) -> None:
        super().__init__()
        self._records = WeakIdKeyDictionary()  # each tensor's output type and origin

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        name = getattr(func, "__name__", "").strip("_")
        inputs = output_tensors([args, kwargs])
        for tensor in inputs[:1] if name == "setitem" else output_tensors(result):
            self._records[tensor] = self._record_after(name, inputs)
        return result

    def _record_of(self, tensor: Tensor) -> tuple[str | None, _Origin]:
        return self._records.setdefault(tensor, (None, _Origin()))

    def _record_after(self, name: str, inputs: list[Tensor]) -> tuple[str | None, _Origin]:
        """Return the output type and the origin of a function's result."""
        if name in _COPIES:
            return self._record_of(inputs[0])
        if name in _SIGMOIDS:
            return PROBABILITIES, self._record_of(inputs[0])[1]
        origin = _Origin(1 + max((self._record_of(one)[1].depth for one in inputs), default=0))
        if name == "softmax":
            return PROBABILITIES, origin
        if name in _LINEAR_LAYERS:
            return LOGITS, origin
        found = {self._record_of(one)[0] for one in inputs if not isinstance(one, nn.Parameter)}
        if name not in _COMBINATIONS or not found or None in found:
            return None, origin
        return LOGITS if LOGITS in found else PROBABILITIES, origin

    def find_maps(self, outputs: Any, images: Tensor) -> list[NetworkMap]:
        """Return the maps among the outputs of a traced call on N x 3 x H x W `images`."""
        tensors = [(path, value) for path, value in walk(outputs) if isinstance(value, Tensor)]
        return [
            NetworkMap(position, path, tuple(tensor.shape[-2:]), *self._record_of(tensor))
            for position, (path, tensor) in enumerate(tensors)
            if _is_map(tensor, images)
        ]


def _is_map(tensor: Tensor, images: Tensor) -> bool:
    """Return whether a tensor is one map for each image, and not features, tokens or scores."""
    count, _, height, width = images.shape
    batch_shapes = [(count, 1), (count,), *([()] if count == 1 else [])]  # the last after squeeze()
    if tensor.ndim < 2 or tensor.shape[:-2] not in batch_shapes or min(tensor.shape[-2:]) < 2:
        return False
    stretch = tensor.shape[-2] * width / (tensor.shape[-1] * height)
    return tensor.is_floating_point() and (tensor.ndim == 4 or 0.5 < stretch < 2)


class Float32Sigmoids(TorchFunctionMode):
    """Computes the sigmoids of one-channel maps in float32, inside a `with` block.

    In bfloat16 the sigmoid of 7 is exactly 1, so a confident mistake would get no gradient.
    """

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        is_sigmoid = func in (torch.sigmoid, Tensor.sigmoid) and args
        if is_sigmoid and (args[0].ndim < 4 or args[0].shape[1] == 1):
            args = (args[0].float(),)
        return func(*args, **(kwargs or {}))


def best_copy(chosen: NetworkMap, maps: Sequence[NetworkMap]) -> NetworkMap:
    """Return the largest copy of a map among the outputs, and its logits if they are there too."""
    copies = [one for one in maps if one.origin is chosen.origin]
    has_sigmoid = any(one.output_type == PROBABILITIES for one in copies)
    if has_sigmoid:  # whatever went into a sigmoid is logits
        copies = [one._replace(output_type=one.output_type or LOGITS) for one in copies]
    return max(copies, key=lambda one: (one.size, one.output_type == LOGITS))


def is_final(chosen: NetworkMap, maps: Sequence[NetworkMap]) -> bool:
    """Return whether each other map is smaller, or has the same size and leaves the network sooner.

    Authors list their maps from fine to coarse or from coarse to fine, often all at one size.
    """
    chosen = best_copy(chosen, maps)
    others = [one for one in maps if one.origin is not chosen.origin]
    return all((one.size, one.origin.depth) < (chosen.size, chosen.origin.depth) for one in others)


def to_logits(tensor: Tensor, source: NetworkMap, declared_type: str | None) -> Tensor:
    """Return a map as N x 1 x H x W float32 logits, after checking that its values fit its type."""
    values = tensor.float().reshape(-1, 1, *tensor.shape[-2:])
    if source.output_type == LOGITS:
        return values
    output_type = source.output_type or declared_type
    if output_type is None:
        raise UserError(
            f"The network's {source} comes from neither a convolution nor a sigmoid, so it may "
            f"hold either logits or probabilities. Set model.output_type to {LOGITS!r} or "
            f"{PROBABILITIES!r}."
        )
    if not torch.compiler.is_compiling():  # a graph cannot branch on values
        _check_range(values.detach(), source, output_type)
    if output_type == LOGITS:
        return values
    # Runtimes round a sigmoid differently near 0 and 1, but training needs its gradient there.
    low, high = (1e-12, 1 - 1e-7) if values.requires_grad else (1e-6, 1 - 1e-6)
    values = values.clamp(low, high)
    return values.log() - (1 - values).log()


def _check_range(values: Tensor, source: NetworkMap, output_type: str) -> None:
    low, high = torch.stack([values.min(), values.max()]).tolist()
    found = f"The network's {source} has values from {low:.3g} to {high:.3g}"
    if output_type == PROBABILITIES and (low < -_MAX_OVERSHOOT or high > 1 + _MAX_OVERSHOOT):
        remedy = f"If they are logits, set model.output_type={LOGITS!r}."
        if source.output_type:
            remedy = "It is computed from sigmoids, so it holds no logits either. Use another."
        raise UserError(f"{found}, which are not probabilities. {remedy}")
    if output_type == LOGITS and 0 <= low < 0.02 and 0.9 < high <= 1:
        raise UserError(f"{found}, which are not logits. Set model.output_type={PROBABILITIES!r}.")
