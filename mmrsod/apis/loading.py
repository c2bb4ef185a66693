"""Builds a model and gives it its trained weights, with no download. A graph needs no torch."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mmrsod.backends.base import Backend, RuntimeOptions
from mmrsod.utils.errors import UserError, first_line
from mmrsod.utils.shipped import is_graph

if TYPE_CHECKING:
    from mmrsod.backends.pytorch import LoadedModel
    from mmrsod.formats.model_spec import ModelSpec


def open_backend(
    model: str | Path, checkpoint: str | Path | None, options: RuntimeOptions
) -> Backend:
    """The backend that the model's file calls for."""
    if is_graph(model):
        from mmrsod.backends.graph import GraphBackend

        return GraphBackend(Path(model).expanduser(), checkpoint, options)

    from mmrsod.backends.pytorch import TorchBackend

    backend = TorchBackend(load_model(model, checkpoint), options)
    backend.check_gives_saliency()
    return backend


def load_model(
    name: str | Path,
    checkpoint: str | Path | None,
    random_if_none: bool = False,
    cfg_options: Mapping[str, Any] | None = None,
) -> "LoadedModel":
    """`name` is a model file, whose weights a `checkpoint` replaces, or a config with one."""
    import torch

    from mmrsod.apis.configs import read_config
    from mmrsod.backends.pytorch import LoadedModel
    from mmrsod.formats.checkpoint import read_checkpoint, state_dict_mismatches, weights_of
    from mmrsod.formats.model_spec import ModelSpec
    from mmrsod.utils.input_size import keep_trained_size

    cfg = read_config(name, cfg_options)
    checkpoint = checkpoint or cfg.get("model_file")
    if not (checkpoint or random_if_none):
        message = f"{name} is a config, which holds no weights. Add a checkpoint."
        raise UserError(message, "checkpoint")
    content = read_checkpoint(checkpoint) if checkpoint else {}
    keep_trained_size(cfg, content)
    spec = ModelSpec.of(cfg)
    if not checkpoint:
        torch.manual_seed(0)
        return LoadedModel(str(name), build_model(spec, name).eval(), spec, cfg, is_trained=False)

    weights = weights_of(content)
    segmentor = build_model(spec, name)
    if mismatches := state_dict_mismatches(segmentor, weights):
        raise UserError(
            f"{checkpoint} does not fit the model of {name}. Give the config or model file that "
            f"it was trained from.\n{mismatches}"
        )
    segmentor.load_state_dict(weights, strict=False)
    return LoadedModel(str(name), segmentor.eval(), spec, cfg, is_trained=True)


def build_model(spec: "ModelSpec", name: str | Path) -> Any:
    from mmengine.config import ConfigDict
    from mmengine.registry import DefaultScope
    from mmseg.registry import MODELS

    try:
        with DefaultScope.overwrite_default_scope("mmseg"):
            return MODELS.build(ConfigDict(spec.model))
    except UserError:
        raise
    except Exception as error:  # wrong settings fail in any way
        raise UserError(f"The model of {name} cannot be built ({first_line(error)}).") from error
