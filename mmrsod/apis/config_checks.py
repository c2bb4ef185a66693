"""Refuses a config in which something that the user set would have no effect, or cannot work.

mmengine silently ignores a setting that nothing reads, and fails deep in a loop on a bad count.
"""

import ast
import difflib
import os
import re
from collections.abc import Collection, Mapping
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import mmengine
from mmengine.config import Config

from mmrsod.formats.input_size import (
    INPUT_SIZE,
    RECORD,
    Size,
    find_followers,
    has_size,
    height_and_width,
)
from mmrsod.shipped_configs import CONFIG_DIR, config_path
from mmrsod.utils.errors import UserError
from mmrsod.utils.nested import dotted_items

# What mmengine's runner and mmrsod read at a config's top level. Any other name is a variable.
_RUN_SETTINGS = (
    *("model", "data_preprocessor", "predict_cfg", INPUT_SIZE, "optim_wrapper", "param_scheduler"),
    *("train_dataloader", "val_dataloader", "test_dataloader", "val_evaluator", "test_evaluator"),
    *("train_cfg", "val_cfg", "test_cfg", "default_hooks", "custom_hooks", "custom_imports"),
    *("work_dir", "load_from", "resume", "randomness", "env_cfg", "launcher", "auto_scale_lr"),
    *("log_processor", "log_level", "visualizer", "default_scope", "experiment_name", "compile"),
    *("runner_type", "model_wrapper_cfg", "find_unused_parameters", "sync_bn"),
    "activation_checkpointing",
)
_FINE_TUNING_SETTINGS = ("head_losses", "early_finish", "many_objects")  # of a fine-tune on labels
# mmseg's inference APIs and its --tta read the first three.
_READ_ELSEWHERE = ("test_pipeline", "tta_pipeline", "tta_model", *_FINE_TUNING_SETTINGS)
# Variables that other projects' configs often have. Users set them, but ours do not read them.
_FOREIGN_SIZES = ("crop_size", "img_size", "image_size", "img_scale", "scale", "size")
_FOREIGN_SETTINGS = ("lr", "batch_size", "max_epochs", "max_iters", "num_workers")
# mmseg accepts any key in a model's own `train_cfg` and `test_cfg`, but reads none of these.
_MISPLACED_KEYS = {
    "model.train_cfg.max_epochs": "train_cfg.max_epochs",
    "model.train_cfg.max_iters": "train_cfg.max_iters",
    "model.train_cfg.val_interval": "train_cfg.val_interval",
    "model.train_cfg.val_begin": "train_cfg.val_begin",
    "model.test_cfg.threshold": "predict_cfg.threshold",
}

_PIPELINE_KEY = re.compile(r"\w+_dataloader\..*?pipeline\b|test_pipeline\b|tta_pipeline\b")
_MINIMUM_COUNTS = {  # by a pattern for the dotted key
    r"train_cfg\.(max_epochs|max_iters|val_interval)": 1,
    r"\w+_dataloader\.(batch_size|dataset\.(side|times))": 1,
    r"optim_wrapper\.accumulative_counts|log_processor\.window_size": 1,
    r"\w+_dataloader\.num_workers|randomness\.seed": 0,
}


class ConfigFile(NamedTuple):
    """A file in a config's inheritance, with its top-level names, such as `lr` or `_base_.dad`."""

    path: Path
    assigned: set[str]
    used: set[str]

    def assigns(self, name: str) -> bool:
        """Return whether the file sets the variable, or changes the inherited one in place."""
        return name in self.assigned or f"_base_.{name}" in self.assigned


def config_files(cfg: Config) -> list[ConfigFile]:
    """Return the config's own file and then its bases, the nearest first."""
    # `cfg.text` has each file's path on the line before its content. mmengine keeps no other list.
    lines = cfg.text.splitlines()
    paths = [line for line in lines if os.path.isabs(line) and os.path.isfile(line)]
    return [parse_config_file(Path(path)) for path in reversed(paths or [cfg.filename])]


def parse_config_file(path: Path) -> ConfigFile:
    """Find the names that a config file assigns, and those that its other statements use."""
    if path.suffix != ".py":
        return ConfigFile(path, set(mmengine.load(path)), set())
    file = ConfigFile(path, set(), set())
    try:
        statements = ast.parse(path.read_bytes()).body
    except (SyntaxError, ValueError):  # mmengine's {{$VARIABLE:default}} is not Python
        return file
    for statement in statements:
        targets: list[ast.expr] = []
        if isinstance(statement, ast.Assign):
            targets = statement.targets
        elif isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
            targets = [statement.value.func]  # such as `_base_.resize.update(...)`
        assigned = {name for target in targets for name in _names_in(target)}
        file.assigned.update(assigned)
        file.used.update(_names_in(statement) - assigned)
    return file


def _names_in(code: ast.AST) -> set[str]:
    names = set()
    for node in ast.walk(code):
        if isinstance(node, ast.Name) and node.id != "_base_":
            names.add(node.id)
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) == "_base_":
            names.add(f"_base_.{node.attr}")
    return names


def check_input_size_is_reached(cfg: Config, is_changed: bool) -> None:
    """Refuse an `input_size` that a pipeline would ignore, because its size is hard-coded.

    A hard-coded size is an error only if it was there before `input_size` was set, as in a base
    config. One in the same file as `input_size`, or in a child of that file, is deliberate.

    Args:
        cfg: A config to which `input_size` has been applied.
        is_changed: Whether `input_size` was set after every hard-coded size, as an override is.
    """
    pipelines = _sizes_by_pipeline(cfg)
    for sizes in pipelines:
        for key, value in sizes.items():
            if isinstance(value, list | tuple) and INPUT_SIZE in value:
                raise UserError(f'{key} is {value}. Write "input_size" once, for both sides.')
    if INPUT_SIZE not in cfg:
        return
    files = config_files(cfg)
    is_used_directly = any(INPUT_SIZE in file.used for file in files)
    if RECORD not in cfg and not is_changed and (is_used_directly or _looks_like_dump(cfg, files)):
        return  # no setting says "input_size", so it is an ordinary variable of the user's
    size = height_and_width(cfg[INPUT_SIZE])
    missed = [sizes for sizes in pipelines if not _any_has_size(sizes, size)]
    # The index of the nearest file that sets `input_size`. 0 is the config's own file.
    set_in = next((index for index, file in enumerate(files) if file.assigns(INPUT_SIZE)), None)
    is_dump = files[0].assigns(RECORD)  # the copy of a config that a run stores in its folder
    if set_in == 0 and len(missed) == len(pipelines) and not (is_dump or is_used_directly):
        # No pipeline has this size, so the user must have added the line to a finished config.
        is_changed = True
    if is_changed and not pipelines and RECORD not in cfg:
        raise UserError(
            "input_size changes nothing in this config. Give each pipeline a resizing transform "
            'with scale="input_size".'
        )

    earlier_files = [] if set_in is None else files[set_in + 1 :]
    for sizes in missed:
        key, value = sizes.popitem()
        if is_changed or _is_inherited(key, value, earlier_files):
            raise UserError(
                f'input_size={cfg[INPUT_SIZE]} does not reach {key}={value}. Write "input_size" '
                "in place of that size, or change it yourself."
            )
    for index, hook in enumerate(cfg.get("custom_hooks") or ()):
        if hook.get("type") != "RisingSizeHook" or hook.get("final_size"):
            continue
        key, sides = f"custom_hooks.{index}.sides", hook["sides"]
        is_earlier = is_changed or _is_inherited(key, sides, earlier_files)
        if is_earlier and (sides[-1], sides[-1]) != size:
            raise UserError(
                f"input_size={cfg[INPUT_SIZE]} does not reach the sides of RisingSizeHook. Give it "
                'final_size="input_size".'
            )


def _sizes_by_pipeline(cfg: Config) -> list[dict[str, Any]]:
    """Return each pipeline's sizes by their dotted keys, with the dataloaders' pipelines first."""
    found: dict[str, dict[str, Any]] = {}
    for key, value in dotted_items(cfg.to_dict()):
        pipeline = _PIPELINE_KEY.match(key)
        if pipeline and key.endswith((".scale", ".crop_size")):
            found.setdefault(pipeline[0], {})[key] = value
    return [found[name] for name in sorted(found, key=lambda name: "_dataloader" not in name)]


def _any_has_size(settings: Mapping[str, Any], size: Size) -> bool:
    return any(has_size(key, value, size) for key, value in settings.items())


def _looks_like_dump(cfg: Config, files: list[ConfigFile]) -> bool:
    """Return whether this looks like a dumped config, which has values in place of variables."""
    value = cfg[INPUT_SIZE]
    settings = dotted_items(cfg.to_dict())
    sizes = [size for key, size in settings if key.endswith((".scale", "_size")) and "." in key]
    return len(files) == 1 and any(size in (value, (value, value)) for size in sizes)


def _is_inherited(key: str, value: Any, bases: list[ConfigFile]) -> bool:
    """Return whether the nearest of `bases` that has the setting has this value for it."""
    for base in bases:
        settings = Config.fromfile(base.path, import_custom_modules=False).to_dict()
        values = dict(dotted_items(settings))
        if key in values:
            return values[key] == value and key not in find_followers(settings)
    return False


def check_settings_are_used(
    cfg: Config, options: Mapping[str, Any], names_in_file: Collection[str]
) -> None:
    """Refuse an option, or a variable in the user's config files, that nothing reads.

    Args:
        cfg: The config, with the options merged into it.
        options: The overrides, by dotted key.
        names_in_file: The config's top-level names before the options.
    """
    files = config_files(cfg)
    shipped = [file for file in files if file.path.resolve().is_relative_to(CONFIG_DIR)]
    shipped_variables = {name for file in shipped for name in file.assigned if name in cfg}
    shipped_variables -= {*_RUN_SETTINGS, *_READ_ELSEWHERE}

    # A base has already copied its variables into its lists, so changing one alone does nothing.
    changed = {key.partition(".")[0] for key in options}
    for index, file in enumerate(files):
        if file not in shipped:
            changed |= _unused_variables(file, children=files[:index])
    if copied := changed & shipped_variables:
        raise _copied_variable_error(min(copied), cfg, options)

    unused = _unused_variables(files[0], children=[]) if len(files) > 1 else set()
    _check_sizes_are_used(cfg, unused | {key.partition(".")[0] for key in options})
    for key in options:
        if meant := _intended_key(key, cfg):
            message = f"Setting {key} changes nothing in {cfg.filename}. Did you mean {meant}?"
            raise UserError(message, "cfg_options")
        if not _is_read(key, cfg, names_in_file):
            raise _unread_error(key, cfg, "cfg_options")
    for name in _FOREIGN_SETTINGS:
        if name in unused and not _has_own_modules(cfg):
            raise _unread_error(name, cfg)


def _unused_variables(file: ConfigFile, children: list[ConfigFile]) -> set[str]:
    """Return the names that a file assigns, and that neither it nor its children use."""
    names = {name.removeprefix("_base_.") for name in file.assigned - file.used}
    return {name for name in names if all(f"_base_.{name}" not in one.used for one in children)}


def _copied_variable_error(name: str, cfg: Config, options: Mapping[str, Any]) -> UserError:
    """Return the error for a variable of a shipped config that was changed to no effect."""
    if name == "resize":
        return UserError(
            f"Setting resize changes nothing in {cfg.filename}: its pipelines were made from the "
            "earlier value. For another size, set input_size. For anything else, change the "
            "resizing transform in each dataloader's pipeline."
        )
    if name == "train_pipeline":
        remedy = (
            "Give it to train_dataloader's dataset as its pipeline, or for another size set "
            "input_size."
        )
    else:
        example = config_path("rdnet_thresholds_t1")
        remedy = f"Also set the list or setting that holds it, as {example} does."
        for key in options:
            variable, _, inner_key = key.partition(".")
            if variable == name and (meant := _keys_ending_in(inner_key, cfg)):
                remedy = _did_you_mean(meant)
    return UserError(f"Setting {name} alone changes nothing in {cfg.filename}. {remedy}")


def _check_sizes_are_used(cfg: Config, unused: Collection[str]) -> None:
    """Refuse a size that is set by one of the `unused` variables in place of `input_size`."""
    size = cfg.get(INPUT_SIZE)
    for name in _FOREIGN_SIZES:
        if size and name in unused and cfg.get(name) not in (None, size, (size, size)):
            raise UserError(f"Setting {name} changes nothing in {cfg.filename}. Set input_size.")
    if "test_pipeline" in unused:
        tested = _scales_in(cfg.get("test_dataloader"))
        if any(scale not in tested for scale in _scales_in(cfg.test_pipeline)):
            raise UserError(
                f"Setting test_pipeline alone does not change the size at which {cfg.filename} is "
                "tested. Set input_size, or give it to test_dataloader's dataset as its pipeline."
            )


def _scales_in(part: Any) -> list[Any]:
    return [value for key, value in dotted_items(part) if key.endswith(".scale")]


def _intended_key(key: str, cfg: Config) -> str | None:
    """Return the key that was meant, if an option has a real setting's name in the wrong place."""
    # The runner uses a top-level data_preprocessor only for a model that has none.
    if key.partition(".")[0] == "data_preprocessor" and "data_preprocessor" in cfg.model:
        return f"model.{key}"
    return _MISPLACED_KEYS.get(key)


def _is_read(key: str, cfg: Config, names_in_file: Collection[str]) -> bool:
    """Return whether anything may read the option with this dotted key."""
    name = key.partition(".")[0]
    if name in _RUN_SETTINGS or (name in _FINE_TUNING_SETTINGS and name in names_in_file):
        return True
    # A hook of the user's may read a variable, unless that was only copied into another setting.
    return name in names_in_file and _has_own_modules(cfg) and not _keys_ending_in(key, cfg)


def custom_import_names(cfg: Config) -> list[str]:
    """Return the modules that the config lists in `custom_imports`."""
    names = (cfg.get("custom_imports") or {}).get("imports") or []
    return [names] if isinstance(names, str) else list(names)


def _has_own_modules(cfg: Config) -> bool:
    packages = {name.partition(".")[0] for name in custom_import_names(cfg)}
    return bool(packages - {"mmrsod", "mmpretrain"})


def _run_keys(cfg: Config) -> list[str]:
    """Return the dotted keys of all the settings that a run reads."""
    keys = [key for key, _ in dotted_items(cfg.to_dict())]
    return [key for key in keys if key.partition(".")[0] in _RUN_SETTINGS]


def _keys_ending_in(ending: str, cfg: Config) -> list[str]:
    return [key for key in _run_keys(cfg) if key.endswith(f".{ending}")]


def _unread_error(key: str, cfg: Config, *options: str) -> UserError:
    """Return the error for a key that nothing reads, with the keys that may have been meant."""
    keys = [*_run_keys(cfg), *_RUN_SETTINGS]
    suggestions = _keys_ending_in(key, cfg) or difflib.get_close_matches(key, keys, 1, cutoff=0.8)
    if not suggestions:
        last_names = {one.rpartition(".")[2] for one in keys}
        for name in difflib.get_close_matches(key.rpartition(".")[2], last_names, 1, cutoff=0.7):
            suggestions = _keys_ending_in(name, cfg)
    if suggestions:
        remedy = _did_you_mean(suggestions)
    else:
        remedy = "Give a setting's whole key, such as optim_wrapper.optimizer.lr."
    return UserError(f"Setting {key} changes nothing in {cfg.filename}. {remedy}", *options)


def _did_you_mean(keys: list[str]) -> str:
    training_first = sorted(keys, key=lambda key: not key.startswith("train_"))
    return f"Did you mean {' or '.join(training_first[:3])}?"


def check_counts(cfg: Config) -> None:
    """Refuse a number of epochs, steps, images or workers that is too small, or not whole."""
    for key, value in dotted_items(cfg.to_dict()):
        if key.endswith("dataset.indices") and value in (0, [], ()):
            raise UserError(f"{key}={value} leaves no images. Give 1 or more, or None for all.")
        if value is None and key.endswith(("seed", "max_epochs", "max_iters")):
            continue  # these are optional
        for pattern, minimum in _MINIMUM_COUNTS.items():
            if not re.fullmatch(pattern, key):
                continue
            is_whole = isinstance(value, Real) and float(value).is_integer()
            if not is_whole or value < minimum:
                raise UserError(f"{key} must be a whole number, {minimum} or more, not {value!r}.")
