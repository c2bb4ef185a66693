"""Turns whatever names a model (a config, a shipped config, a model file) into a config."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmengine.config import Config

import mmrsod.models  # noqa: F401
from mmrsod.apis.custom_imports import import_custom_modules
from mmrsod.apis.unused_settings import check_settings_are_used
from mmrsod.formats import predict_defaults
from mmrsod.formats.model_file import read_model_spec
from mmrsod.utils.errors import UserError, first_line
from mmrsod.utils.input_size import apply_input_size
from mmrsod.utils.shipped import config_path, is_graph, is_model_file, model_path
from mmrsod.utils.size_settings import KEY, height_and_width


def read_config(
    name: str | Path, options: Mapping[str, Any] | None = None, on_objects: bool = False
) -> Config:
    """`options` override it by dotted keys. A model file gives the recipe that fine-tunes it.

    That is on whole images and their masks, or else `on_objects`.
    """
    options = {
        key: str(value) if isinstance(value, Path) else value
        for key, value in (options or {}).items()
    }
    if is_graph(name):
        raise UserError(
            f"{name} is an exported graph, which only predict and bench take. To score it, run "
            "mmrsod predict and then mmrsod eval."
        )
    if on_objects and KEY in options:
        raise UserError(
            "A fine-tune on labels keeps the model file's input_size. Set predict_cfg.tile to "
            "change its view, or first export the model with another input_size.",
            "cfg_options",
        )
    path = model_path(name)
    if not (is_model_file(path) or path.is_file()):
        path = Path(config_path(str(name)))
    if not is_model_file(path) and path.suffix not in (".py", ".json", ".yaml", ".yml"):
        raise UserError(
            f"{path} is neither a config nor a .safetensors model file. A checkpoint needs the "
            "config that it was trained with."
        )
    try:
        if is_model_file(path):
            cfg = _around_model_file(path, on_objects)
        else:
            cfg = Config.fromfile(path, import_custom_modules=False)
        cfg.merge_from_dict(options)
        apply_input_size(cfg, KEY in options)  # in a wholly stock config too
        import_custom_modules(cfg)
    except UserError:
        raise
    except Exception as error:  # a config is a program, and can fail in any way
        reason = f"{type(error).__name__}: {first_line(error)}"
        raise UserError(f"{path} with these options is not a valid config ({reason}).") from error
    if "model" not in cfg:
        raise UserError(f"{path} has no model. Give a whole config, not one of its bases.")
    check_settings_are_used(cfg, options)
    return cfg


def has_shared_work_dir(cfg: Config) -> bool:
    """Whether this is a fine-tuning run in the folder that all runs of its model file would get."""
    source = cfg.get("model_file")
    return bool(source) and Path(cfg.work_dir) == Path(_fine_tuning_dir(Path(source)))


def _fine_tuning_dir(model_file: Path) -> str:
    return f"work_dirs/{model_file.stem}_finetuned"


def _around_model_file(path: Path, on_objects: bool) -> Config:
    model, steps, defaults = read_model_spec(path)
    cfg = Config.fromfile(
        config_path("_base_/finetune_objects" if on_objects else "_base_/finetune")
    )
    cfg.model = model
    if own_settings := defaults.to_dict():
        cfg[predict_defaults.KEY] = own_settings
    cfg.model_file, cfg.load_from = str(path.absolute()), str(path.resolve())
    cfg.work_dir = _fine_tuning_dir(path)
    if on_objects:
        cfg.test_pipeline = steps
        return cfg
    for step in steps:
        if step["type"].endswith("Resize") and isinstance(step.get("scale"), tuple | list):
            # A training batch needs one shape.
            scale = tuple(step["scale"])
            cfg.input_size = min(scale) if step.get("keep_ratio") else scale[::-1]
    steps = [_following_input_size(step, cfg) for step in steps]
    pipeline = [dict(type="LoadImageFromFile"), *steps, dict(type="PackSegInputs")]
    cfg.val_dataloader.dataset.pipeline = cfg.test_dataloader.dataset.pipeline = pipeline
    cfg.test_pipeline = cfg.tta_pipeline = pipeline
    return cfg


def _following_input_size(step: dict[str, Any], cfg: Config) -> dict[str, Any]:
    has_that_size = step.get("scale") == height_and_width(cfg.input_size)[::-1]
    return dict(step, scale=KEY) if has_that_size else step
