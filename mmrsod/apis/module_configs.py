"""Completes the config of a `ModuleSegmentor`, and permits model files to name its network."""

import re
from collections.abc import Mapping
from typing import Any

from mmengine.config import Config
from mmseg.registry import MODELS

from mmrsod.apis.config_checks import config_files
from mmrsod.formats.model_spec import MODULE_SEGMENTOR, is_module_segmentor
from mmrsod.models.module_segmentor import complete_preprocessor
from mmrsod.utils.errors import UserError
from mmrsod.utils.nested import dotted_items

_ENCODER_DECODER_PARTS = ("backbone", "neck", "decode_head", "auxiliary_head", "pretrained")


def complete_module_config(cfg: Config) -> None:
    """Remove what a `ModuleSegmentor` inherited from a base's model, and write out its defaults.

    The normalisation is written out so that checkpoints and model files record it.
    """
    if not is_module_segmentor(cfg.get("model")):
        return
    if "backbone" in cfg.model:
        if _is_set_for_module(cfg, "decode_head"):
            raise UserError(
                f"{cfg.filename} sets a decode_head, which a {MODULE_SEGMENTOR} does not have. "
                "Set model.loss_decode and model.side_weights instead."
            )
        for key in _ENCODER_DECODER_PARTS:
            cfg.model.pop(key, None)
        if not _is_set_for_module(cfg, "data_preprocessor"):  # it was for the base's backbone
            cfg.model.pop("data_preprocessor", None)
            cfg.pop("data_preprocessor", None)
    given = cfg.model.get("data_preprocessor") or cfg.get("data_preprocessor")
    cfg.model.data_preprocessor = complete_preprocessor(given)


def _is_set_for_module(cfg: Config, key: str) -> bool:
    """Return whether the file that names `ModuleSegmentor`, or a child of it, sets this key."""
    for file in config_files(cfg):
        text = re.sub("#.*", "", file.path.read_text("utf-8"))
        if re.search(rf"""\b{key}["'\]]*\s*[=:.](?!\s*None)""", text):
            return True
        if MODULE_SEGMENTOR in text:
            break
    return False


def allow_unused_and_shared_layers(cfg: Config) -> None:
    """Let DDP and the optimiser take layers that an author never uses, or keeps under two names."""
    if not is_module_segmentor(cfg.model):
        return
    cfg.setdefault("find_unused_parameters", True)
    if paramwise := (cfg.get("optim_wrapper") or {}).get("paramwise_cfg"):
        paramwise.setdefault("bypass_duplicate", True)


def network_names(settings: Mapping[str, Any]) -> list[str]:
    """Return the dotted `model.module.type` in a config's settings or in overrides, if any."""
    names = [value for key, value in dotted_items(settings) if key == "model.module.type"]
    return [name for name in names if isinstance(name, str) and "." in name]


def register_network(name: str) -> None:
    """Register a network under its dotted name, which must come from the user and not from a file.

    A model file or a checkpoint may name only registered components.
    """
    if callable(network := MODELS.get(name)):
        MODELS.register_module(name, force=True, module=network)
