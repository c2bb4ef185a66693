"""Loads a model and chooses the backend that runs it. torch is imported only if it is needed."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mmrsod.backends.base import Backend, RuntimeOptions
from mmrsod.formats.graph_metadata import is_graph
from mmrsod.formats.model_file import read_arrays, read_unchecked_spec
from mmrsod.formats.model_spec import ModelSpec
from mmrsod.utils.errors import UserError, refuse_empty_strings
from mmrsod.zoo import is_model_file, model_path

if TYPE_CHECKING:
    from mmrsod.backends.pytorch import LoadedModel


def open_backend(
    model: str | Path, checkpoint: str | Path | None, options: RuntimeOptions
) -> Backend:
    """Return the fastest backend that can run this model on the device in `options`."""
    from mmrsod.backends.selection import select_backend, try_built_in_backend

    refuse_empty_strings(model=model, checkpoint=checkpoint, device=options.device)
    if is_graph(model):
        from mmrsod.backends.graph import ExportedBackend

        return ExportedBackend(model_path(model), checkpoint, options)
    if is_model_file(model) and not checkpoint:
        path = model_path(model)
        spec = read_unchecked_spec(path)
        if backend := try_built_in_backend(str(model), spec, partial(read_arrays, path), options):
            return backend
    return select_backend(load_model(model, checkpoint), options)


def load_model(
    name: str | Path,
    checkpoint: str | Path | None,
    random_if_none: bool = False,
    cfg_options: Mapping[str, Any] | None = None,
) -> "LoadedModel":
    """Build a model in PyTorch and load its weights.

    Args:
        name: A config, a model file or a name in the model zoo.
        checkpoint: Gives the weights and the settings that they were trained with.
        random_if_none: If there are no weights to load, use seeded random ones, as for timing.
        cfg_options: Overrides for the config, by dotted key.
    """
    import torch

    from mmrsod.apis.configs import read_config
    from mmrsod.backends.pytorch import LoadedModel
    from mmrsod.formats.checkpoint import read_checkpoint
    from mmrsod.formats.segmentor import build_segmentor, load_segmentor

    refuse_empty_strings(model=name, checkpoint=checkpoint)
    checkpoint = model_path(checkpoint) if checkpoint else None
    loaded = (checkpoint, read_checkpoint(checkpoint)) if checkpoint else None
    cfg = read_config(name, cfg_options, checkpoint=loaded)
    weights_file = checkpoint or cfg.get("model_file")
    if not (weights_file or random_if_none):
        message = f"{name} is a config, which holds no weights. Add a checkpoint."
        raise UserError(message, "checkpoint")
    spec = ModelSpec.of(cfg)
    if weights_file:
        content = loaded[1] if loaded else read_checkpoint(weights_file)
        segmentor = load_segmentor(spec, name, content, weights_file)
    else:
        torch.manual_seed(0)
        segmentor = build_segmentor(spec, name)
    return LoadedModel(str(name), segmentor.eval(), spec, cfg, is_trained=bool(weights_file))
