"""The one setting `input_size`: a side, or a height and a width.

A config writes the word "input_size" wherever a part takes that size. mmengine has no such
references, and mmseg's tools offer no hook between reading a config and building from it. So
importing this wraps the methods by which a `Config` is made or changed. From then on it holds plain
numbers, and a record of where they went, so that they follow a later change too.
"""

import functools
import re
from collections.abc import Iterator, Mapping
from typing import Any

from mmengine.config import Config

from mmrsod.utils.config_sources import source_files
from mmrsod.utils.errors import UserError
from mmrsod.utils.shipped import CONFIG_DIR

KEY = "input_size"
_RECORD = "input_size_record"
_LEAST_SIDE = 16
_WIDTH_FIRST = ("scale", "img_scale")  # as mmcv's transforms take it
_FIXES_A_SIZE = ("scale", "crop_size")
_SETS_INPUT_SIZE = re.compile(r'^(_base_\.)?input_size\s*[=:]|^\s*"input_size"\s*:', re.MULTILINE)
_WRITES_A_SIZE = re.compile(r"""\b(scale|crop_size|sides)["'\]]*\s*[=:](?!\s*["']input_size)""")

Size = tuple[int, int]
_merge = Config.merge_from_dict


def height_and_width(value: Any) -> Size:
    sides = tuple(value) if isinstance(value, list | tuple) else (value, value)
    if len(sides) != 2 or not all(type(side) is int and side >= _LEAST_SIDE for side in sides):
        raise UserError(
            f"input_size is a side, or a height and a width, in whole pixels from {_LEAST_SIDE} "
            f"up; not {value!r}. Write 352 or (352,480)."
        )
    return sides


def apply_input_size(cfg: Config, is_asked_for: bool = False) -> None:
    """Give the size to the settings that follow it, and refuse a change that misses a pipeline."""
    record = cfg.get(_RECORD) or {}
    earlier = record.get("applied") and tuple(record["applied"])
    followers = [
        path
        for path, value in _settings(cfg.to_dict())
        if _is_reference(value)
        or (path in record.get("followers", ()) and _has_size(path, value, earlier))
    ]
    if KEY not in cfg:
        if followers:
            raise UserError(f"{followers[0]} follows input_size, which is not set. Set it.")
        return
    is_asked_for = is_asked_for or _is_users_last_word(cfg)
    if not (followers or record or is_asked_for):
        return  # the user's own variable of that name
    size = height_and_width(cfg[KEY])
    changes: dict[str, Any] = {path: _as_setting(path, size) for path in followers}
    _merge(cfg, changes | {_RECORD: dict(applied=size, followers=followers)})
    if is_asked_for or (earlier and earlier != size):
        _check_is_reached(cfg, size)


def size_override(cfg: Config) -> dict[str, Size] | None:
    """For a checkpoint: the size that its run was given, if the config's file has another."""
    record = cfg.get(_RECORD) or {}
    if record.get("in_file") in (None, record.get("applied")):
        return None
    return dict(in_file=record["in_file"], trained=record["applied"])


def keep_trained_size(cfg: Config, checkpoint: Mapping[str, Any]) -> None:
    """Repeat a run's override of the size, unless the config has been given a size since."""
    override = checkpoint.get("meta", {}).get(KEY)
    if not (isinstance(override, Mapping) and _RECORD in cfg) or "in_file" in cfg[_RECORD]:
        return
    if override.get("in_file") == cfg[_RECORD].applied:
        cfg.merge_from_dict({KEY: override.get("trained")})


def _settings(part: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Every named value at any depth, by its dotted key."""
    if isinstance(part, list):
        for index, item in enumerate(part):
            yield from _settings(item, f"{path}{index}.")
    elif isinstance(part, Mapping):
        for name, value in part.items():
            yield f"{path}{name}", value
            yield from _settings(value, f"{path}{name}.")


def _is_reference(value: Any) -> bool:
    return isinstance(value, str) and value == KEY


def _as_setting(path: str, size: Size) -> Size | int:
    name = path.rpartition(".")[2]
    if name == "img_size" and size[0] == size[1]:  # some backbones take only a side
        return size[0]
    return (size[1], size[0]) if name in _WIDTH_FIRST else size


def _has_size(path: str, value: Any, size: Size) -> bool:
    return (tuple(value) if isinstance(value, list) else value) == _as_setting(path, size)


def _is_users_last_word(cfg: Config) -> bool:
    """Whether a user's file sets `input_size`, and neither it nor a child writes another size."""
    for path, text in source_files(cfg).items():
        if _WRITES_A_SIZE.search(text):
            return False
        if _SETS_INPUT_SIZE.search(text):
            return not path.resolve().is_relative_to(CONFIG_DIR)
    return False


def _check_is_reached(cfg: Config, size: Size) -> None:
    remedy = 'Write "input_size" in place of that size, or change it yourself.'
    sizes_by_pipeline: dict[str, dict[str, Any]] = {}
    for path, value in _settings(cfg.to_dict()):
        pipeline = re.match(r"\w+_dataloader\..*?pipeline\b", path)
        if pipeline and path.rpartition(".")[2] in _FIXES_A_SIZE:
            sizes_by_pipeline.setdefault(pipeline[0], {})[path] = value
    for sizes in sizes_by_pipeline.values():
        if not any(_has_size(path, value, size) for path, value in sizes.items()):
            path, value = sizes.popitem()
            raise UserError(f"input_size={cfg[KEY]} does not reach {path}={value}. {remedy}")
    if not (sizes_by_pipeline or cfg[_RECORD].followers):
        raise UserError(
            "input_size changes nothing in this config. Give each pipeline a resizing step with "
            'scale="input_size".'
        )
    for hook in cfg.get("custom_hooks") or ():
        has_own_sides = hook.get("type") == "RisingSizeHook" and not hook.get("final_size")
        if has_own_sides and (hook["sides"][-1],) * 2 != size:
            raise UserError(
                f"input_size={cfg[KEY]} does not reach the sides of RisingSizeHook. Give it "
                'final_size="input_size".'
            )


def _is_ours(cfg: Config) -> bool:
    """Other projects' configs are left alone, whatever they mean by the name."""
    return KEY in cfg and (
        _RECORD in cfg
        or "mmrsod" in str(cfg.get("custom_imports"))
        or any(_is_reference(value) for _, value in _settings(cfg.to_dict()))
    )


def _wrap_config() -> None:
    create = Config.__init__

    @functools.wraps(create)
    def create_and_apply(cfg: Config, *args: Any, **kwargs: Any) -> None:
        create(cfg, *args, **kwargs)
        if _is_ours(cfg):
            cfg.get(_RECORD, {}).pop("in_file", None)  # a run's stored config is a file of its own
            apply_input_size(cfg)

    @functools.wraps(_merge)
    def merge_and_apply(cfg: Config, options: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        if KEY in options and _RECORD in cfg:
            cfg[_RECORD] = {"in_file": cfg[_RECORD].applied, **cfg[_RECORD]}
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
