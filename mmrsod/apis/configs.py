"""Turns whatever names a model (a config, a shipped config, a model file) into a config."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.utils import import_modules_from_strings

import mmrsod.models  # noqa: F401
from mmrsod.formats import predict_defaults
from mmrsod.formats.model_file import read_model_spec
from mmrsod.utils import input_size
from mmrsod.utils.config_sources import source_files
from mmrsod.utils.errors import UserError, first_line
from mmrsod.utils.shipped import config_path, is_graph, is_model_file, model_path

_NAMED_PARTS = ("rpl", "fce", "dad", "fwbm", "warmup", "cosine", "bce", "iou")
_OTHER_NAMES_FOR_SIZE = ("crop_size", "img_size", "image_size", "img_scale", "scale", "size")
_INHERITS = re.compile(r"\b_base_\b")  # and not a name such as swin_base_patch4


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
    if on_objects and input_size.KEY in options:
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
        input_size.apply_input_size(cfg, input_size.KEY in options)  # in a wholly stock config too
        _import_custom_modules(cfg)
    except UserError:
        raise
    except Exception as error:  # a config is a program, and can fail in any way
        reason = f"{type(error).__name__}: {first_line(error)}"
        raise UserError(f"{path} with these options is not a valid config ({reason}).") from error
    if "model" not in cfg:
        raise UserError(f"{path} has no model. Give a whole config, not one of its bases.")
    if _sets_resize(cfg, options) and not _uses_resize(cfg):
        raise UserError(
            f"Setting resize changes nothing in {path}: its pipelines were made from the earlier "
            "value. For another size, set input_size. For anything else, change the resizing step "
            "in each dataloader's pipeline."
        )
    _check_named_parts_are_used(cfg, options)
    _check_sizes_are_used(cfg, options)
    return cfg


def _check_named_parts_are_used(cfg: Config, options: Mapping[str, Any]) -> None:
    """A base's lists are made from its named parts once, so changing only the name does nothing."""
    for name in _NAMED_PARTS:
        if isinstance(cfg.get(name), Mapping) and _is_set_alone(name, cfg, options):
            raise UserError(
                f"Setting {name} alone changes nothing in {cfg.filename}. Put it in its list too, "
                f"as {config_path('rdnet_thresholds_t1')} does."
            )


def _check_sizes_are_used(cfg: Config, options: Mapping[str, Any]) -> None:
    """Other projects' configs have these variables, which here no part reads."""
    size = cfg.get(input_size.KEY)
    for name in _OTHER_NAMES_FOR_SIZE:
        is_another = size and cfg.get(name) not in (None, size, (size, size))
        if is_another and _is_set_alone(name, cfg, options):
            raise UserError(f"Setting {name} changes nothing in {cfg.filename}. Set input_size.")


def _is_set_alone(name: str, cfg: Config, options: Mapping[str, Any]) -> bool:
    """Whether an option sets this variable, or a child config does and never uses it."""
    own_text = next(iter(source_files(cfg).values()), "")
    is_set = _INHERITS.search(own_text) and re.search(rf"^{name} =", own_text, re.M)
    is_unused = len(re.findall(rf"(?<![\w.]){name}\b", own_text)) == 1
    return bool(is_set and is_unused) or any(key.partition(".")[0] == name for key in options)


def _import_custom_modules(cfg: Config) -> None:
    """What is not installed is looked for beside the config and its bases, then in this folder."""
    settings = cfg.get("custom_imports") or {}
    names = settings.get("imports") or []
    folders = [*(str(path.parent) for path in source_files(cfg)), os.getcwd()]
    for name in [names] if isinstance(names, str) else names:
        package = name.partition(".")[0]
        if package not in sys.modules and find_spec(package) is None:
            homes = [folder for folder in folders if PathFinder.find_spec(package, [folder])]
            sys.path += homes[:1]  # last, to hide nothing; and for good, since workers import too
        try:
            import_modules_from_strings(**dict(settings, imports=name))
        except ImportError as error:
            raise UserError(
                f"{name}, in the custom_imports of {cfg.filename}, cannot be imported "
                f"({first_line(error.__context__ or error)}). Install what is missing, or put it "
                "beside the config."
            ) from error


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
    has_that_size = step.get("scale") == input_size.height_and_width(cfg.input_size)[::-1]
    return dict(step, scale=input_size.KEY) if has_that_size else step
