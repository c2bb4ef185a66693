"""Refuses a change to a config's variable that no part reads, which mmengine would ignore."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from mmengine.config import Config

from mmrsod.utils.config_sources import source_files
from mmrsod.utils.errors import UserError
from mmrsod.utils.shipped import config_path
from mmrsod.utils.size_settings import KEY

_NAMED_PARTS = ("rpl", "fce", "dad", "fwbm", "warmup", "cosine", "bce", "iou")
_OTHER_NAMES_FOR_SIZE = ("crop_size", "img_size", "image_size", "img_scale", "scale", "size")
_INHERITS = re.compile(r"\b_base_\b")  # and not a name such as swin_base_patch4


def check_settings_are_used(cfg: Config, options: Mapping[str, Any]) -> None:
    if _sets_resize(cfg, options) and not _uses_resize(cfg):
        raise UserError(
            f"Setting resize changes nothing in {cfg.filename}: its pipelines were made from the "
            "earlier value. For another size, set input_size. For anything else, change the "
            "resizing step in each dataloader's pipeline."
        )
    _check_named_parts_are_used(cfg, options)
    _check_sizes_are_used(cfg, options)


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
