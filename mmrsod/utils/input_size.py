"""The one setting `input_size`: a side, or a height and a width.

A config writes the word "input_size" wherever a part takes that size. mmengine has no such
references, and mmseg's tools offer no hook between reading a config and building from it. So
importing this wraps the methods by which a `Config` is made or changed. From then on it holds plain
numbers, and a record of where they went, so that they follow a later change too.
"""

import functools
from collections.abc import Mapping
from typing import Any

from mmengine.config import Config

from mmrsod.utils import size_checks
from mmrsod.utils.errors import UserError
from mmrsod.utils.size_settings import (
    KEY,
    RECORD,
    Size,
    as_setting,
    has_size,
    height_and_width,
    is_reference,
    settings_of,
)

_merge = Config.merge_from_dict


def apply_input_size(cfg: Config, is_asked_for: bool = False) -> None:
    """Give the size to the settings that follow it, and refuse a change that misses a pipeline."""
    record = cfg.get(RECORD) or {}
    earlier: Any = tuple(record.get("applied", ()))
    settings = list(settings_of(cfg.to_dict()))
    followers = [
        path
        for path, value in settings
        if is_reference(value)
        or (path in record.get("followers", ()) and has_size(path, value, earlier))
    ]
    if KEY not in cfg:
        if followers:
            raise UserError(f"{followers[0]} follows input_size, which is not set. Set it.")
        return
    if not (followers or record or is_asked_for) and size_checks.is_own_variable(cfg):
        return
    size = height_and_width(cfg[KEY])
    for path, value in settings:
        if isinstance(value, tuple) and any(one.startswith(f"{path}.") for one in followers):
            _merge(cfg, {path: list(value)})  # mmengine reaches into lists only
    changes: dict[str, Any] = {path: as_setting(path, size) for path in followers}
    _merge(cfg, changes | {RECORD: dict(applied=size, followers=followers)})
    size_checks.check_is_reached(cfg, size, is_asked_for or earlier not in ((), size))


def size_override(cfg: Config) -> dict[str, Size] | None:
    """For a checkpoint: the size that its run was given, if the config's file has another."""
    record = cfg.get(RECORD) or {}
    if record.get("in_file") in (None, record.get("applied")):
        return None
    return dict(in_file=record["in_file"], trained=record["applied"])


def keep_trained_size(cfg: Config, checkpoint: Mapping[str, Any]) -> None:
    """Repeat a run's override of the size, unless the config has been given a size since."""
    if size := _forgotten_size(cfg, checkpoint):
        cfg.merge_from_dict({KEY: size})


def check_resumes_at_trained_size(cfg: Config, checkpoint: Mapping[str, Any]) -> None:
    if size := _forgotten_size(cfg, checkpoint):
        height, width = height_and_width(size)
        option = height if height == width else f"{height},{width}"
        message = f"This run was given input_size={option}. Give it again, or give another."
        raise UserError(message, "cfg_options")


def _forgotten_size(cfg: Config, checkpoint: Mapping[str, Any]) -> Any:
    override = checkpoint.get("meta", {}).get(KEY)
    if not (isinstance(override, Mapping) and RECORD in cfg) or "in_file" in cfg[RECORD]:
        return None
    return override.get("trained") if override.get("in_file") == cfg[RECORD].applied else None


def _is_ours(cfg: Config) -> bool:
    """Other projects' configs are left alone, whatever they mean by the name."""
    return KEY in cfg and (
        RECORD in cfg
        or "mmrsod" in str(cfg.get("custom_imports"))
        or any(is_reference(value) for _, value in settings_of(cfg.to_dict()))
    )


def _wrap_config() -> None:
    create = Config.__init__

    @functools.wraps(create)
    def create_and_apply(cfg: Config, *args: Any, **kwargs: Any) -> None:
        create(cfg, *args, **kwargs)
        if _is_ours(cfg):
            cfg.get(RECORD, {}).pop("in_file", None)  # a run's stored config is a file of its own
            apply_input_size(cfg)

    @functools.wraps(_merge)
    def merge_and_apply(cfg: Config, options: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        if KEY in options and RECORD in cfg:
            cfg[RECORD] = {"in_file": cfg[RECORD].applied, **cfg[RECORD]}
        _merge(cfg, options, *args, **kwargs)
        if _is_ours(cfg):
            apply_input_size(cfg, is_asked_for=KEY in options)

    def applying(assign: Any) -> Any:
        @functools.wraps(assign)
        def assign_and_apply(cfg: Config, name: str, value: Any) -> None:
            assign(cfg, name, value)
            if name == KEY and _is_ours(cfg):
                apply_input_size(cfg, is_asked_for=True)

        return assign_and_apply

    Config.__init__, Config.merge_from_dict = create_and_apply, merge_and_apply
    Config.__setattr__, Config.__setitem__ = map(applying, (Config.__setattr__, Config.__setitem__))


_wrap_config()
