"""Reads and writes model files: safetensors files with a model's weights and its settings."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from mmrsod.formats import predict_defaults
from mmrsod.formats.model_spec import ModelSpec
from mmrsod.formats.predict_defaults import PredictDefaults, head_channels
from mmrsod.formats.versions import check_format_version, versioned_defaults
from mmrsod.outputs import create_new_files
from mmrsod.utils.errors import UserError, first_line

if TYPE_CHECKING:  # reading needs no torch
    from torch import Tensor

_KEY = "mmrsod"  # of the settings' JSON in the file's metadata
_ARRAY_TYPES = dict(F16=np.float32, F32=np.float32, I64=np.int64)
_TUPLE = "()"  # marks a tuple: JSON has only lists, and mmseg's components tell the two apart


def write_model_file(
    path: Path, spec: ModelSpec, weights: dict[str, "Tensor"], half: bool = False
) -> None:
    """Write a model file. The arguments are those of `model_file_bytes`."""
    with create_new_files(path) as drafts:
        drafts.write(path.name, model_file_bytes(spec, weights, half))


def model_file_bytes(spec: ModelSpec, weights: dict[str, "Tensor"], half: bool = False) -> bytes:
    """Return the content of a model file.

    With `half`, kernels and matrices are stored in float16. Vectors stay as they are, because the
    statistics of normalization layers need the range of float32.
    """
    import safetensors.torch

    stored = {}
    for name, weight in weights.items():
        to_half = half and weight.is_floating_point() and weight.ndim > 1
        stored[name] = (weight.half() if to_half else weight).contiguous().clone()
        if not stored[name].isfinite().all():
            raise UserError(f"{name} is not finite{' in float16' if to_half else ''}.")
    return safetensors.torch.save(stored, {_KEY: spec_to_json(spec)})


def spec_to_json(spec: ModelSpec) -> str:
    """Return the settings as a model file or a checkpoint stores them."""
    defaults = PredictDefaults.from_dict(spec.defaults.to_dict(), "the model")  # as plain numbers
    components = _mark_tuples(dict(model=spec.model, steps=spec.steps))
    return json.dumps(versioned_defaults(defaults, head_channels(spec.model)) | components)


def spec_from_json(text: str, path: Path) -> ModelSpec:
    """Parse what `spec_to_json` wrote. Pass the result to `checked_spec` before building it."""
    with _reporting_damage(path):
        settings = json.loads(text, object_hook=_restore_tuple)
        check_format_version("model", settings["format"], path)
        transforms = [dict(transform) for transform in settings["steps"]]
        defaults = PredictDefaults.from_dict(settings.get(predict_defaults.KEY), path)
        return ModelSpec(dict(settings["model"]), transforms, defaults)


def read_spec_json(path: Path) -> str | None:
    """Return a safetensors file's settings, or None if it holds only weights."""
    with _reporting_damage(path), safe_open(path, "np") as file:
        return (file.metadata() or {}).get(_KEY)


def read_model_spec(path: Path) -> ModelSpec:
    """Return a model file's settings, checked to be safe to build."""
    return checked_spec(read_unchecked_spec(path), path)


def checked_spec(spec: ModelSpec, path: Path) -> ModelSpec:
    """Return a spec that was read from `path` if it is safe to build, and raise otherwise."""
    with _reporting_damage(path):
        spec.check(path)
    return spec


def read_unchecked_spec(path: Path) -> ModelSpec:
    """Return a model file's settings without importing mmseg. Never build a model from them."""
    if not path.is_file():
        raise UserError(f"{path} is not a file. Give a model on this machine.")
    if (text := read_spec_json(path)) is None:
        raise UserError(f"{path} holds weights but no mmrsod model. Make one with mmrsod export.")
    return spec_from_json(text, path)


def read_arrays(path: Path) -> dict[str, NDArray]:
    """Return the weights as float32 arrays, and the counters as int64.

    Tensors of the types that `export` never writes are left out.
    """
    arrays = {}
    with _reporting_damage(path), safe_open(path, "np") as file:
        names = file.keys()
        for name in names:
            if dtype := _ARRAY_TYPES.get(file.get_slice(name).get_dtype()):
                arrays[name] = file.get_tensor(name).astype(dtype, copy=False)
    return arrays


@contextmanager
def _reporting_damage(path: Path) -> Iterator[None]:
    """Turn the errors that a damaged file causes into a `UserError` that names it."""
    try:
        yield
    except (SafetensorError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise UserError(
            f"{path} is cut short, damaged or not a model file ({first_line(error)}). Copy or "
            "export it again."
        ) from error


def _mark_tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _mark_tuples(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [_mark_tuples(item) for item in value]
        return {_TUPLE: items} if isinstance(value, tuple) else items
    return value


def _restore_tuple(entry: dict[str, Any]) -> Any:
    return tuple(entry[_TUPLE]) if list(entry) == [_TUPLE] else entry
