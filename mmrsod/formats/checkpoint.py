"""Reads checkpoints without running code, and compares their weights with a model's."""

import pickle
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from mmengine.runner import CheckpointLoader
from torch import Tensor, nn

from mmrsod.formats.model_file import read_spec_json
from mmrsod.formats.versions import LATEST_VERSIONS, check_format_version
from mmrsod.utils.errors import UserError, first_line, some_of

FORMAT_VERSION = LATEST_VERSIONS["checkpoint"]
FORMAT_KEY = "mmrsod_format"  # in `meta`
SPEC = "mmrsod_spec"  # in `meta`: the model's settings, as the JSON of a model file
# Older weights lack the buffers of `Renormalize`, whose initial values change nothing.
_OPTIONAL_WEIGHTS = ("num_batches_tracked", "renormalize.scale", "renormalize.shift")
# What training scripts save beside the weights, and may hold tensors too.
_NOT_WEIGHTS_KEY = re.compile("optim|sched|scaler|loss|criterion|metric|rng|_extra_state")

Checkpoint = dict[str, Any]


def to_builtin_types(value: Any) -> Any:
    """Convert data to the types that `torch.load(weights_only=True)` accepts."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):
        return {to_builtin_types(key): to_builtin_types(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        items = [to_builtin_types(item) for item in value]
        return tuple(items) if isinstance(value, tuple) else items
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
            weights = safetensors.torch.load_file(path)
            spec_json = read_spec_json(path)
            return dict(meta={SPEC: spec_json} if spec_json else {}, state_dict=weights)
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
    """Load a checkpoint or a model file safely, and check its format version."""
    checkpoint = load_weights_only(path)
    version = checkpoint.get("meta", {}).get(FORMAT_KEY, FORMAT_VERSION)
    check_format_version("checkpoint", version, path)
    return checkpoint


@CheckpointLoader.register_scheme(prefixes=r"(?i).*\.safetensors$")
def _load_safetensors(filename: str, map_location: object = None) -> Checkpoint:
    """Let a model file stand wherever mmengine takes a checkpoint, as in `load_from`.

    The registration holds for the whole process, because mmengine's runner and mmseg's `init_model`
    take no loader as an argument. mmengine has no loader of its own for this suffix.
    """
    return read_checkpoint(filename)


def weights_of(checkpoint: Checkpoint) -> dict[str, Any]:
    """Return the state dict of a whole or a bare checkpoint, without DDP's `module.` prefix."""
    weights = checkpoint["state_dict"] if "state_dict" in checkpoint else _state_dict_in(checkpoint)
    return {str(name).removeprefix("module."): value for name, value in weights.items()}


def _state_dict_in(content: dict[str, Any]) -> dict[str, Any]:
    """Return the state dict that an author saved under a key such as `model`, or else `content`."""
    keys = [
        key
        for key, value in content.items()
        if isinstance(value, Mapping) and any(isinstance(one, Tensor) for one in value.values())
    ]
    keys = [key for key in keys if not _NOT_WEIGHTS_KEY.search(str(key))]
    if len(keys) > 1:
        raise UserError(
            f"The checkpoint holds several sets of weights: {some_of(list(map(str, keys)))}. Save "
            f"the one to use in a file of its own: torch.save(torch.load(FILE)[{keys[0]!r}], NEW)."
        )
    return content[keys[0]] if keys else content


def state_dict_mismatches(model: nn.Module, weights: dict[str, Any], only: str = "") -> str:
    """Describe how the weights differ from the model's. Return "" if they fit exactly.

    Args:
        model: The model that is to load them.
        weights: A state dict.
        only: Compare only the weights whose names start with this, if the model has any.
    """
    if not _shapes(model.state_dict(), only):
        only = ""
    expected = _shapes(model.state_dict(), only)
    found = _shapes(weights, only)
    mismatches = {
        "missing": [name for name in expected if name not in found],
        "not in the model": [name for name in found if name not in expected],
        "other shape": [
            f"{name} {found[name]} instead of {shape}"
            for name, shape in expected.items()
            if found.get(name, shape) != shape
        ],
    }
    lines = [f"  {kind}: {some_of(names, 2)}" for kind, names in mismatches.items() if names]
    return "\n".join(lines)


def _shapes(weights: Mapping[str, Any], prefix: str) -> dict[str, tuple[int, ...]]:
    return {
        name: tuple(getattr(value, "shape", ()))
        for name, value in weights.items()
        if name.startswith(prefix) and not name.endswith(_OPTIONAL_WEIGHTS)
    }
