"""Refuses a change to a config's variable that no part reads, and a count that cannot work.

mmengine would ignore the first, and fail deep in a loop on the second.
"""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from numbers import Real
from typing import Any

from mmengine.config import Config

from mmrsod.utils.config_sources import source_files
from mmrsod.utils.errors import UserError
from mmrsod.utils.shipped import config_path
from mmrsod.utils.size_settings import KEY, settings_of

_NAMED_PARTS = ("rpl", "fce", "dad", "fwbm", "warmup", "cosine", "bce", "iou")
_OTHER_NAMES_FOR_SIZE = ("crop_size", "img_size", "image_size", "img_scale", "scale", "size")
_INHERITS = re.compile(r"\b_base_\b")  # and not a name such as swin_base_patch4
# What mmengine's runner and mmrsod read at a config's top level. Anything else is a variable.
_READ = (
    *("model", "data_preprocessor", "predict_cfg", KEY, "optim_wrapper", "param_scheduler"),
    *("train_dataloader", "val_dataloader", "test_dataloader", "val_evaluator", "test_evaluator"),
    *("train_cfg", "val_cfg", "test_cfg", "default_hooks", "custom_hooks", "custom_imports"),
    *("work_dir", "load_from", "resume", "randomness", "env_cfg", "launcher", "auto_scale_lr"),
    *("log_processor", "log_level", "visualizer", "default_scope", "experiment_name", "compile"),
    *("runner_type", "model_wrapper_cfg", "find_unused_parameters", "sync_bn"),
    "activation_checkpointing",
)
_RECIPE_VARIABLES = ("lr", "batch_size", "max_epochs", "max_iters", "num_workers")
_MINIMUM_COUNTS = {
    r"train_cfg\.(max_epochs|max_iters|val_interval)": 1,
    r"\w+_dataloader\.(batch_size|dataset\.(side|times))": 1,
    r"optim_wrapper\.accumulative_counts|log_processor\.window_size": 1,
    r"\w+_dataloader\.num_workers|randomness\.seed": 0,
}


def check_settings_are_used(
    cfg: Config, options: Mapping[str, Any], names_in_file: Collection[str]
) -> None:
    """`names_in_file` are the config's top-level names before the options."""
    if _sets_resize(cfg, options) and not _uses_resize(cfg):
        raise UserError(
            f"Setting resize changes nothing in {cfg.filename}: its pipelines were made from the "
            "earlier value. For another size, set input_size. For anything else, change the "
            "resizing step in each dataloader's pipeline."
        )
    _check_named_parts_are_used(cfg, options)
    _check_sizes_are_used(cfg, options)
    for key in options:
        if not _is_read(key, cfg, names_in_file):
            raise _unread_error(key, cfg, "cfg_options")
    for name in _RECIPE_VARIABLES:
        if _is_set_alone(name, cfg, {}) and not _has_own_modules(cfg):
            raise _unread_error(name, cfg)


def check_counts(cfg: Config) -> None:
    """Refuse a number of epochs, steps, images or workers that is too small, or not whole."""
    for key, value in settings_of(cfg.to_dict()):
        if key.endswith("dataset.indices") and value in (0, [], ()):
            raise UserError(f"{key}={value} leaves no images. Give 1 or more, or None for all.")
        for pattern, minimum in _MINIMUM_COUNTS.items():
            is_optional = value is None and key.endswith(("seed", "max_epochs", "max_iters"))
            if not re.fullmatch(pattern, key) or is_optional:
                continue
            if not (isinstance(value, Real) and float(value).is_integer() and value >= minimum):
                raise UserError(f"{key} must be a whole number, {minimum} or more, not {value!r}.")


def _is_read(key: str, cfg: Config, names_in_file: Collection[str]) -> bool:
    name = key.partition(".")[0]
    if name in _READ or (name == "head_losses" and name in names_in_file):
        return True
    # A hook of the user's may read a variable, unless that was only copied into another setting.
    return name in names_in_file and _has_own_modules(cfg) and not _keys_ending_in(key, cfg)


def _has_own_modules(cfg: Config) -> bool:
    names = (cfg.get("custom_imports") or {}).get("imports") or []
    names = [names] if isinstance(names, str) else names
    return any(name.partition(".")[0] not in ("mmrsod", "mmpretrain") for name in names)


def _read_keys(cfg: Config) -> list[str]:
    return [key for key, _ in settings_of(cfg.to_dict()) if key.partition(".")[0] in _READ]


def _keys_ending_in(ending: str, cfg: Config) -> list[str]:
    return [key for key in _read_keys(cfg) if key.endswith(f".{ending}")]


def _unread_error(key: str, cfg: Config, *options: str) -> UserError:
    keys, last = [*_read_keys(cfg), *_READ], key.rpartition(".")[2]
    names = {one.rpartition(".")[2] for one in keys}
    meant = _keys_ending_in(key, cfg) or difflib.get_close_matches(key, keys, 1, cutoff=0.8)
    for name in difflib.get_close_matches(last, names, 1, cutoff=0.7):
        meant = meant or _keys_ending_in(name, cfg)
    meant.sort(key=lambda one: not one.startswith("train_"))
    remedy = (
        f"Did you mean {' or '.join(meant[:3])}?"
        if meant
        else "Give a setting's whole key, such as optim_wrapper.optimizer.lr."
    )
    return UserError(f"Setting {key} changes nothing in {cfg.filename}. {remedy}", *options)


def _check_named_parts_are_used(cfg: Config, options: Mapping[str, Any]) -> None:
    """A base's lists are made from its named parts once, so changing only the name does nothing."""
    for name in _NAMED_PARTS:
        if isinstance(cfg.get(name), Mapping) and _is_set_alone(name, cfg, options):
            raise UserError(
                f"Setting {name} alone changes nothing in {cfg.filename}. Put it in its list too, "
                f"as {config_path('rdnet_thresholds_t1')} does."
            )
    if _is_set_alone("train_pipeline", cfg, options):
        raise UserError(
            f"Setting train_pipeline alone changes nothing in {cfg.filename}. Give it to "
            "train_dataloader's dataset as its pipeline, or for another size set input_size."
        )


def _check_sizes_are_used(cfg: Config, options: Mapping[str, Any]) -> None:
    """Other projects' configs have these variables, which here no part reads."""
    size = cfg.get(KEY)
    for name in _OTHER_NAMES_FOR_SIZE:
        is_another = size and cfg.get(name) not in (None, size, (size, size))
        if is_another and _is_set_alone(name, cfg, options):
            raise UserError(f"Setting {name} changes nothing in {cfg.filename}. Set input_size.")
    if _is_set_alone("test_pipeline", cfg, options):
        tested = [step["scale"] for step in _scaling_steps(cfg.get("test_dataloader"))]
        if any(step["scale"] not in tested for step in _scaling_steps(cfg.test_pipeline)):
            raise UserError(
                f"Setting test_pipeline alone does not change the size at which {cfg.filename} is "
                "tested. Set input_size, or give it to test_dataloader's dataset as its pipeline."
            )


def _is_set_alone(name: str, cfg: Config, options: Mapping[str, Any]) -> bool:
    """Whether an option sets this variable, or a child config does and never uses it."""
    own_text = next(iter(source_files(cfg).values()), "")
    is_set = _INHERITS.search(own_text) and re.search(rf"^{name}\s*=", own_text, re.M)
    is_unused = len(re.findall(rf"(?<![\w.]){name}\b", own_text)) == 1
    return bool(is_set and is_unused) or any(key.partition(".")[0] == name for key in options)


def _sets_resize(cfg: Config, options: Mapping[str, Any]) -> bool:
    """Whether an inherited `resize` was changed, with no later change to the pipelines."""
    children = [text for text in source_files(cfg).values() if _INHERITS.search(text)]
    for text in ("\n".join(options), *children):
        if re.search(r"""^(_base_\W+|\s*["'])?resize\b""", text, re.MULTILINE):
            return isinstance(cfg.get("resize"), Mapping) and "scale" in cfg.resize
        if re.search(r"^[^#\n]*pipeline", text, re.MULTILINE):
            break
    return False


def _uses_resize(cfg: Config) -> bool:
    loaders = [part for name, part in cfg.items() if name.endswith("_dataloader")]
    settings = {key: value for key, value in cfg.resize.items() if key != "type"}
    return any(
        all(step.get(key, value) == value for key, value in settings.items())
        for step in _scaling_steps(loaders)
    )


def _scaling_steps(part: Any) -> Iterator[Any]:
    if isinstance(part, Mapping):
        if "scale" in part:
            yield part
        part = list(part.values())
    if isinstance(part, list | tuple):
        for item in part:
            yield from _scaling_steps(item)
