"""Builds the segmentor that a `ModelSpec` describes, without downloading anything."""

from pathlib import Path
from typing import Any

from mmengine.config import ConfigDict
from mmengine.registry import DefaultScope
from mmseg.registry import MODELS

from mmrsod.formats.adapters import match_adapters
from mmrsod.formats.checkpoint import Checkpoint, state_dict_mismatches, weights_of
from mmrsod.formats.model_spec import ModelSpec
from mmrsod.utils.errors import UserError, first_line


def build_segmentor(spec: ModelSpec, name: str | Path) -> Any:
    """Build the segmentor with random weights. `name` is the spec's file, for messages."""
    try:
        with DefaultScope.overwrite_default_scope("mmseg"):
            return MODELS.build(ConfigDict(spec.model))
    except UserError:
        raise
    except Exception as error:  # wrong settings fail in any way
        raise UserError(f"The model of {name} cannot be built ({first_line(error)}).") from error


def load_segmentor(
    spec: ModelSpec, name: str | Path, checkpoint: Checkpoint, source: object
) -> Any:
    """Build the segmentor and load a checkpoint that fits it exactly.

    `name` and `source` are the files of the spec and of the checkpoint, for messages.
    """
    segmentor = build_segmentor(spec, name)
    weights = match_adapters(weights_of(checkpoint), segmentor.state_dict())
    if mismatches := state_dict_mismatches(segmentor, weights):
        raise UserError(
            f"{source} does not fit the model of {name}. Give the config or model file that "
            f"it was trained from.\n{mismatches}"
        )
    segmentor.load_state_dict(weights, strict=False)
    return segmentor
