"""Builds a model and gives it its trained weights, with no download."""

from pathlib import Path
from typing import Any

from mmengine.config import ConfigDict
from mmengine.registry import DefaultScope
from mmseg.registry import MODELS

from mmrsod.engine.checkpoint_format import misfits, read_checkpoint, weights_of
from mmrsod.errors import UserError, first_line
from mmrsod.inference.blueprint import Blueprint
from mmrsod.inference.configs import read_config


def build_model(blueprint: Blueprint, name: str | Path) -> Any:
    try:
        with DefaultScope.overwrite_default_scope("mmseg"):
            return MODELS.build(ConfigDict(blueprint.model))
    except UserError:
        raise
    except Exception as error:  # wrong settings fail in any way
        raise UserError(f"The model of {name} cannot be built ({first_line(error)}).") from error


def load_model(name: str | Path, checkpoint: str | Path | None) -> tuple[Any, Blueprint]:
    """`name` is a model file, whose weights a `checkpoint` replaces, or a config with one."""
    cfg = read_config(name)
    checkpoint = checkpoint or cfg.get("model_file")
    if not checkpoint:
        raise UserError(f"{name} is a config, which holds no weights. Add --checkpoint FILE.")
    blueprint = Blueprint.of(cfg)
    weights = weights_of(read_checkpoint(checkpoint))
    model = build_model(blueprint, name)
    if faults := misfits(model, weights):
        raise UserError(
            f"{checkpoint} does not fit the model of {name}. Give the config or model file that "
            f"it was trained from.\n{faults}"
        )
    model.load_state_dict(weights, strict=False)
    return model.eval(), blueprint
