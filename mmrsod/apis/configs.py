"""Reads a config file, a shipped config or a model file into an mmengine `Config`."""

import os
import re
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.utils import import_modules_from_strings

import mmrsod.models  # noqa: F401
from mmrsod.apis.config_checks import (
    check_counts,
    check_input_size_is_reached,
    check_settings_are_used,
    config_files,
    custom_import_names,
)
from mmrsod.apis.module_configs import (
    allow_unused_and_shared_layers,
    complete_module_config,
    network_names,
    register_network,
)
from mmrsod.formats import predict_defaults
from mmrsod.formats.checkpoint import Checkpoint
from mmrsod.formats.graph_metadata import is_graph
from mmrsod.formats.input_size import (
    INPUT_SIZE,
    RECORD,
    apply_input_size,
    dumped_size,
    height_and_width,
    keep_trained_size,
    override_input_size,
)
from mmrsod.formats.model_file import checked_spec, read_model_spec, spec_from_json
from mmrsod.formats.model_spec import READ_AND_PACK, ModelSpec, dataset_with_pipeline
from mmrsod.formats.trained_settings import (
    TrainedSettings,
    config_spec_json,
    differing_settings,
    read_trained_settings,
    with_trained_settings,
)
from mmrsod.shipped_configs import config_path
from mmrsod.utils.errors import UserError, first_line, some_of
from mmrsod.zoo import MODELS, is_model_file, model_path

# Matches the dotted keys of the settings that matter only in training.
_TRAINING_ONLY_KEY = re.compile(r"loss|train_cfg|frozen_|drop(out|_)|pad_val|size_divisor")
# A config key. It lets a run's dumped config, which is in another folder, find the user's modules.
_IMPORT_FOLDERS = "custom_import_folders"
_package_folders: dict[str, str] = {}  # where each package that is not installed was found


def read_config(
    name: str | Path,
    options: Mapping[str, Any] | None = None,
    on_objects: bool = False,
    checkpoint: tuple[Path, Checkpoint] | None = None,
) -> Config:
    """Read and check a config, apply its `input_size`, and import its custom modules.

    Args:
        name: A config file, a shipped config's name, a model file or a name in the model zoo.
            A model file gives the config that fine-tunes it.
        options: Overrides by dotted key, such as `{"train_cfg.max_epochs": 20}`.
        on_objects: For a model file, return the config for `train --labels`, which trains on crops
            around labelled objects. Otherwise it trains on whole images and masks.
        checkpoint: A checkpoint's path and content. The settings that it was trained with replace
            a model file's, and complete a config's.

    Returns:
        The config, which mmseg's `init_model` and mmengine's `Runner.from_cfg` also take.
    """
    options = {
        key: str(value) if isinstance(value, Path) else value
        for key, value in (options or {}).items()
    }
    if on_objects and INPUT_SIZE in options:
        raise UserError(
            "A fine-tune on labels keeps the model file's input_size. Set predict_cfg.tile to "
            "change its tile size, or first export the model with another input_size.",
            "cfg_options",
        )
    path = _find_file(name)
    checkpoint_path, content = checkpoint or (path, {})
    trained = read_trained_settings(content, checkpoint_path)

    inherited = None  # the layers and transforms that the config takes from the checkpoint
    networks = network_names(options)  # only those that the user names, never a weights file
    with _reporting_invalid_config(path):
        if is_model_file(path):
            spec = read_model_spec(path)
            if trained:
                spec = checked_spec(trained.spec, checkpoint_path)
            cfg = _fine_tuning_config(path, spec, on_objects)
            if not trained:
                keep_trained_size(cfg, content)
        else:
            cfg = _read_config_file(path)
            networks += network_names(cfg.to_dict())
            keep_trained_size(cfg, content)
            if trained:
                inherited = _inherit_settings(cfg, trained, checkpoint_path)
        names_in_file = set(cfg)
        _merge_options(cfg, options)
        _import_custom_modules(cfg, networks)
    if "model" not in cfg:
        raise UserError(f"{path} has no model. Give a whole config, not one of its bases.")

    if inherited is not None:  # checked only now that the custom modules are registered
        try:
            checked_spec(inherited, checkpoint_path)
        except UserError as error:
            return _without_inherited_layers(cfg, read_config(name, options), error)
    check_settings_are_used(cfg, options, names_in_file)
    check_counts(cfg)
    allow_unused_and_shared_layers(cfg)
    if cfg.get("load_from") in MODELS:
        cfg.load_from = str(model_path(cfg.load_from, merged=False))
    return cfg


def _find_file(name: str | Path) -> Path:
    """Return the config file or the model file that `name` stands for."""
    if is_graph(name):
        raise UserError(
            f"{name} is an exported graph, which only predict and bench take. To score it, run "
            "mmrsod predict and then mmrsod eval."
        )
    path = model_path(name)
    if is_model_file(path):
        return path
    if not path.is_file():
        return Path(config_path(str(name)))
    if path.suffix not in (".py", ".json", ".yaml", ".yml"):
        raise UserError(
            f"{path} is neither a config nor a .safetensors model file. A checkpoint needs the "
            "config that it was trained with."
        )
    return path


@contextmanager
def _reporting_invalid_config(path: Path) -> Iterator[None]:
    """Turn any error into a `UserError`: a config is a program, and can fail in any way."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        reason = f"{type(error).__name__}: {first_line(error)}"
        raise UserError(f"{path} with these options is not a valid config ({reason}).") from error


def _read_config_file(path: Path) -> Config:
    """Read a config file and apply its own `input_size`."""
    cfg = Config.fromfile(path, import_custom_modules=False)
    complete_module_config(cfg)
    if INPUT_SIZE not in cfg:  # an option may still give it
        return cfg
    cfg.get(RECORD, {}).pop("in_file", None)  # a run's dumped config has the size of that run
    earlier_size = dumped_size(cfg)
    apply_input_size(cfg)
    is_changed = earlier_size is not None and earlier_size != height_and_width(cfg[INPUT_SIZE])
    check_input_size_is_reached(cfg, is_changed)
    return cfg


def _merge_options(cfg: Config, options: dict[str, Any]) -> None:
    """Apply the user's overrides, and update the settings that depend on them."""
    before = dict(cfg.get(predict_defaults.KEY) or {})
    cfg.merge_from_dict(options)
    after = cfg.get(predict_defaults.KEY) or {}
    has_other_bands = list(after.get("bands") or ()) != list(before.get("bands") or ())
    if has_other_bands and after.get("band_names") == before.get("band_names"):
        after.pop("band_names", None)  # they were the names of the earlier bands

    if INPUT_SIZE in options:
        override_input_size(cfg, options[INPUT_SIZE])
        check_input_size_is_reached(cfg, is_changed=True)
    else:
        apply_input_size(cfg)  # an option's value may be the word "input_size"


# The settings that a checkpoint carries


def _inherit_settings(cfg: Config, trained: TrainedSettings, checkpoint: Path) -> ModelSpec | None:
    """Give the config the settings of a checkpoint's run.

    Returns:
        The parts that this replaced, which are not yet checked to be safe to build. None if the
        config has no `ModelSpec` to compare.
    """
    spec_json = config_spec_json(cfg)
    if spec_json is None:
        return None
    current = spec_from_json(spec_json, checkpoint)  # through JSON, as the checkpoint's has been
    merged = with_trained_settings(current, trained)
    if keys := _settings_that_change_maps(merged, trained.spec):
        message = f"{cfg.filename} overrides settings that {checkpoint} was trained with"
        print(f"{message}: {some_of(keys)}", file=sys.stderr)

    replaced = ModelSpec(model={}, steps=[])
    if merged.defaults != current.defaults:
        cfg[predict_defaults.KEY] = merged.defaults.to_dict()
    if merged.model != current.model:
        cfg.model = merged.model
        replaced = replaced._replace(model=merged.model)
    if merged.steps != current.steps and cfg.get("test_dataloader"):
        dataset = dataset_with_pipeline(cfg.test_dataloader.dataset)
        read, *pack = [one for one in dataset.pipeline if one["type"] in READ_AND_PACK]
        dataset.pipeline = [read, *merged.steps, *pack]
        replaced = replaced._replace(steps=merged.steps)
    return replaced


def _without_inherited_layers(cfg: Config, plain: Config, refusal: UserError) -> Config:
    """Fall back on the config alone when a checkpoint's settings are not safe to build.

    The user's own config is trusted, so it may hold those settings. It is accepted if it gives the
    same maps as the checkpoint's settings would.

    Args:
        cfg: The config with the checkpoint's settings.
        plain: The same config without them.
        refusal: Why the checkpoint's settings cannot be used.
    """
    no_defaults = predict_defaults.PredictDefaults()
    specs = [ModelSpec.of(one)._replace(defaults=no_defaults) for one in (cfg, plain)]
    if _settings_that_change_maps(*specs):
        remedy = "If you trust it, give the config that its run stored beside it."
        raise UserError(f"{refusal} {remedy}") from refusal
    plain[predict_defaults.KEY] = cfg.get(predict_defaults.KEY)
    return plain


def _settings_that_change_maps(one: ModelSpec, other: ModelSpec) -> list[str]:
    return [key for key in differing_settings(one, other) if not _TRAINING_ONLY_KEY.search(key)]


# The config that fine-tunes a model file


def has_shared_work_dir(cfg: Config) -> bool:
    """Return whether this is a fine-tune in the default folder of all runs of its model file."""
    model_file = cfg.get("model_file")
    return bool(model_file) and Path(cfg.work_dir) == Path(_fine_tuning_dir(Path(model_file)))


def _fine_tuning_dir(model_file: Path) -> str:
    return f"work_dirs/{model_file.stem}_finetuned"


def _fine_tuning_config(model_file: Path, spec: ModelSpec, on_objects: bool) -> Config:
    """Return the shipped fine-tuning config, completed with a model file's settings."""
    base = "_base_/finetune_objects" if on_objects else "_base_/finetune"
    cfg = Config.fromfile(config_path(base))
    cfg.model = spec.model
    if defaults := spec.defaults.to_dict():
        cfg[predict_defaults.KEY] = defaults
    cfg.model_file = str(model_file.absolute())
    cfg.load_from = str(model_file.resolve())
    cfg.work_dir = _fine_tuning_dir(model_file)
    if on_objects:
        cfg.test_pipeline = spec.steps
        return cfg

    for transform in spec.steps:
        scale = transform.get("scale")
        if transform["type"].endswith("Resize") and isinstance(scale, tuple | list):
            # A training batch needs one shape, even if the model keeps each image's aspect ratio.
            cfg.input_size = min(scale) if transform.get("keep_ratio") else tuple(scale[::-1])
    height, width = height_and_width(cfg.input_size)
    transforms = [
        dict(transform, scale=INPUT_SIZE)
        if transform.get("scale") == (width, height)
        else transform
        for transform in spec.steps
    ]
    read, *_, pack = cfg.test_pipeline
    pipeline = [read, *transforms, pack]
    cfg.val_dataloader.dataset.pipeline = cfg.test_dataloader.dataset.pipeline = pipeline
    cfg.test_pipeline = cfg.tta_pipeline = pipeline
    apply_input_size(cfg)
    return cfg


# The user's own modules


def _import_custom_modules(cfg: Config, networks: list[str]) -> None:
    """Import the config's `custom_imports` from any folder, and register the named networks."""
    for name in custom_import_names(cfg):
        if name in networks:  # the class was listed in place of its module
            name = name.rpartition(".")[0]
        _make_importable(name.partition(".")[0], cfg)
        subject = f"{name}, in the custom_imports of {cfg.filename},"
        try:
            import_modules_from_strings(**dict(cfg.custom_imports, imports=name))
        except ImportError as error:
            raise UserError(
                f"{subject} cannot be imported ({first_line(error.__context__ or error)}). Install "
                "what is missing, or put it beside the config."
            ) from error
        except Exception as error:  # the user's code can fail in any way
            reason = f"{type(error).__name__}: {first_line(error)}{_error_location(error, name)}"
            raise UserError(f"{subject} fails as it is imported ({reason}).") from error
    for name in networks:
        register_network(name)


def _make_importable(package: str, cfg: Config) -> None:
    """Look for a package that is not installed beside the config and its bases, then in the cwd."""
    if package not in _package_folders and (package in sys.modules or find_spec(package)):
        return
    recorded = cfg.get(_IMPORT_FOLDERS, [])
    candidates = [*(str(file.path.parent) for file in config_files(cfg)), *recorded, os.getcwd()]
    folder = next((one for one in candidates if PathFinder.find_spec(package, [one])), None)
    if folder is None:
        return
    folder = os.path.realpath(folder)
    if package in sys.modules and _package_folders[package] != folder:
        raise UserError(
            f"{cfg.filename} needs the {package} in {folder}, but the one in "
            f"{_package_folders[package]} is imported already. Rename one of them, or run the "
            "configs separately."
        )
    _package_folders[package] = folder
    cfg[_IMPORT_FOLDERS] = list(dict.fromkeys([*recorded, folder]))
    if folder not in sys.path:
        # The entry stays, because spawned dataloader workers import the package again. It goes
        # last, so that it hides no installed module.
        sys.path.append(folder)


def _error_location(error: Exception, module: str) -> str:
    """Return the traceback's last file and line within the user's package, for a message."""
    package = module.partition(".")[0]
    locations = [
        f", in {frame.f_code.co_filename}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] == package
    ]
    return locations[-1] if locations else ""
