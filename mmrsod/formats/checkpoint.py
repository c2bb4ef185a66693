"""What a checkpoint file holds, and reading one without running code."""

import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from mmengine.runner import CheckpointLoader
from torch import Tensor, nn

from mmrsod.formats.model_file import read_spec_json
from mmrsod.utils.errors import UserError, first_line, some_of

FORMAT_VERSION = 1
# Weights from before `Renormalize` lack its state, and then it changes nothing.
_OPTIONAL = ("num_batches_tracked", "renormalize.scale", "renormalize.shift")
FORMAT_KEY = "mmrsod_format"  # in `meta`
SPEC = "mmrsod_spec"  # in `meta`: the model's settings, as the JSON of a model file

Checkpoint = dict[str, Any]


def to_builtin_types(value: Any) -> Any:
    """The same data in the types that `torch.load(weights_only=True)` accepts."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):
        return {to_builtin_types(key): to_builtin_types(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return (tuple if isinstance(value, tuple) else list)(map(to_builtin_types, value))
    if isinstance(value, Path):
        return str(value)
    if value is None or isinstance(value, Tensor | bool | int | float | str):
        return value
    raise UserError(
        f"A checkpoint holds only numbers, text and tensors, not a {type(value).__name__}."
    )


def load_weights_only(path: str | Path) -> dict[str, Any]:
    """Load a dictionary saved by torch or safetensors, refusing anything that could run code."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise UserError(f"{path} is not a file. Give a checkpoint on this machine.")
    try:
        if path.suffix.lower() == ".safetensors":
            weights, text = safetensors.torch.load_file(path), read_spec_json(path)
            return dict(meta={SPEC: text} if text else {}, state_dict=weights)
        content = torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        raise UserError(
            f"{path} is not a checkpoint of plain weights. It is another kind of file, or holds "
            "Python objects that could run code, as those of mmengine's own CheckpointHook do."
        ) from error
    except Exception as error:  # a damaged file fails in many ways
        raise UserError(f"{path} is damaged or not a checkpoint ({first_line(error)}).") from error
    if not isinstance(content, dict):
        raise UserError(f"{path} holds a {type(content).__name__}, not a checkpoint.")
    return content


def read_checkpoint(path: str | Path) -> Checkpoint:
    checkpoint = load_weights_only(path)
    version = checkpoint.get("meta", {}).get(FORMAT_KEY, FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise UserError(
            f"{path} has checkpoint format {version}, but this release reads {FORMAT_VERSION}. "
            "Upgrade mmrsod."
        )
    return checkpoint


@CheckpointLoader.register_scheme(prefixes=r"(?i).*\.safetensors$")
def _load_safetensors(filename: str, map_location: object = None) -> Checkpoint:
    """Lets a model file stand wherever mmengine takes a checkpoint."""
    return read_checkpoint(filename)


def weights_of(checkpoint: Checkpoint) -> dict[str, Any]:
    """The weights as mmengine finds them: wrapped or bare, with or without DDP's prefix."""
    weights = checkpoint.get("state_dict", checkpoint)
    return {str(name).removeprefix("module."): value for name, value in weights.items()}


def state_dict_mismatches(model: nn.Module, weights: dict[str, Any], only: str = "") -> str:
    """Say how the weights named `only...` differ from the model's; empty if they fit exactly."""
    ours, theirs = (
        {
            name: tuple(getattr(value, "shape", ()))
            for name, value in state.items()
            if name.startswith(only) and not name.endswith(_OPTIONAL)
        }
        for state in (model.state_dict(), weights)
    )
    faults = {
        "missing": [name for name in ours if name not in theirs],
        "not in the model": [name for name in theirs if name not in ours],
        "other shape": [
            f"{name} {theirs[name]} instead of {shape}"
            for name, shape in ours.items()
            if theirs.get(name, shape) != shape
        ],
    }
    return "\n".join(f"  {fault}: {some_of(names, 2)}" for fault, names in faults.items() if names)
