"""Turns whatever names a model (a config, a shipped config, a model file) into a config."""

import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmengine.config import Config

import mmrsod.models  # noqa: F401
from mmrsod.apis.custom_imports import import_custom_modules
from mmrsod.apis.unused_settings import check_counts, check_settings_are_used
from mmrsod.formats import predict_defaults
from mmrsod.formats.checkpoint import Checkpoint
from mmrsod.formats.model_file import checked_spec, read_model_spec, spec_from_json
from mmrsod.formats.model_spec import READ_AND_PACK, ModelSpec, dataset_with_pipeline
from mmrsod.formats.trained_settings import (
    TrainedSettings,
    config_spec_json,
    differing_settings,
    read_trained_settings,
    with_trained_settings,
)
from mmrsod.utils.errors import UserError, first_line, some_of
from mmrsod.utils.input_size import apply_input_size, keep_trained_size
from mmrsod.utils.shipped import config_path, is_graph
from mmrsod.utils.size_settings import KEY, height_and_width
from mmrsod.zoo import MODELS, is_model_file, model_path

_CHANGES_NO_MAP = re.compile(r"loss|train_cfg|frozen_|drop(out|_)|pad_val|size_divisor")


def read_config(
    name: str | Path,
    options: Mapping[str, Any] | None = None,
    on_objects: bool = False,
    checkpoint: tuple[Path, Checkpoint] | None = None,
) -> Config:
    """`options` override it by dotted keys. A model file gives the recipe that fine-tunes it.

    That is on whole images and their masks, or else `on_objects`. The settings of a `checkpoint`,
    given as its path and content, replace a model file's and complete a config's.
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
    source, content = checkpoint or (path, {})
    trained, inherited = read_trained_settings(content, source), None
    try:
        if is_model_file(path):
            spec = read_model_spec(path)
            spec = checked_spec(trained.spec, source) if trained else spec
            cfg = _around_model_file(path, spec, on_objects)
        else:
            cfg = Config.fromfile(path, import_custom_modules=False)
        if not (trained and is_model_file(path)):
            keep_trained_size(cfg, content)
            inherited = trained and _inherit_settings(cfg, trained, source)
        names_in_file = set(cfg)
        _merge_options(cfg, options)
        apply_input_size(cfg, KEY in options)  # in a wholly stock config too
        import_custom_modules(cfg)
    except UserError:
        raise
    except Exception as error:  # a config is a program, and can fail in any way
        reason = f"{type(error).__name__}: {first_line(error)}"
        raise UserError(f"{path} with these options is not a valid config ({reason}).") from error
    if "model" not in cfg:
        raise UserError(f"{path} has no model. Give a whole config, not one of its bases.")
    if inherited is not None:  # only now are the parts in custom_imports registered
        try:
            checked_spec(inherited, source)
        except UserError as error:
            # The config itself may hold such settings. It will do if it gives the same maps.
            own = read_config(name, options)
            if _settings_that_change_maps(*(ModelSpec(*ModelSpec.of(c)[:2]) for c in (cfg, own))):
                remedy = "If you trust it, give the config that its run stored beside it."
                raise UserError(f"{error} {remedy}") from error
            own[predict_defaults.KEY] = cfg.get(predict_defaults.KEY)
            return own
    check_settings_are_used(cfg, options, names_in_file)
    check_counts(cfg)
    if cfg.get("load_from") in MODELS:
        cfg.load_from = str(model_path(cfg.load_from, merged=False))
    return cfg


def _merge_options(cfg: Config, options: dict[str, Any]) -> None:
    before = dict(cfg.get(predict_defaults.KEY) or {})
    cfg.merge_from_dict(options)
    after = cfg.get(predict_defaults.KEY) or {}
    has_other_bands = list(after.get("bands") or ()) != list(before.get("bands") or ())
    if has_other_bands and after.get("band_names") == before.get("band_names"):
        after.pop("band_names", None)  # they were those of the earlier bands


def _inherit_settings(cfg: Config, trained: TrainedSettings, source: Path) -> ModelSpec | None:
    """Give the config its run's settings, and return the parts that changed, for checking."""
    if (text := config_spec_json(cfg)) is None:
        return None
    current = spec_from_json(text, source)
    merged = with_trained_settings(current, trained)
    if keys := _settings_that_change_maps(merged, trained.spec):
        message = f"{cfg.filename} overrides settings that {source} was trained with"
        print(f"{message}: {some_of(keys)}", file=sys.stderr)
    if merged.defaults != current.defaults:
        cfg[predict_defaults.KEY] = merged.defaults.to_dict()
    model: dict[str, Any] = {}
    steps: list[dict[str, Any]] = []
    if merged.model != current.model:
        cfg.model = model = merged.model
    if merged.steps != current.steps and cfg.get("test_dataloader"):
        dataset, steps = dataset_with_pipeline(cfg.test_dataloader.dataset), merged.steps
        read, *pack = [step for step in dataset.pipeline if step["type"] in READ_AND_PACK]
        dataset.pipeline = [read, *steps, *pack]
    return ModelSpec(model, steps)


def _settings_that_change_maps(one: ModelSpec, other: ModelSpec) -> list[str]:
    return [key for key in differing_settings(one, other) if not _CHANGES_NO_MAP.search(key)]


def has_shared_work_dir(cfg: Config) -> bool:
    """Whether this is a fine-tuning run in the folder that all runs of its model file would get."""
    source = cfg.get("model_file")
    return bool(source) and Path(cfg.work_dir) == Path(_fine_tuning_dir(Path(source)))


def _fine_tuning_dir(model_file: Path) -> str:
    return f"work_dirs/{model_file.stem}_finetuned"


def _around_model_file(path: Path, spec: ModelSpec, on_objects: bool) -> Config:
    model, steps, defaults = spec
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
