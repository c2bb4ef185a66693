"""The config setting `input_size`: one side, or a height and a width.

A config writes the word "input_size" wherever a component takes that size. mmengine has no such
references, so they are replaced by numbers in one of two places:

- `apply_input_size`, when mmrsod reads a config;
- `resolve_input_size`, on the last line of a config file, so that mmseg's own tools can run it.

The settings that follow `input_size` are its "followers". They must still be found after the word
has been replaced, because a child config or an override may set another size. While the files are
being read, their numbers are marked by the type `_ResolvedSide`. After that, their keys are listed
under `input_size_record`, which is dumped with the rest of a run's config.
"""

from collections.abc import Mapping, MutableMapping
from typing import TYPE_CHECKING, Any

from mmrsod.utils.errors import UserError
from mmrsod.utils.nested import dotted_items

if TYPE_CHECKING:
    from mmengine.config import Config

INPUT_SIZE = "input_size"  # the setting's name, the word that refers to it, and a key in `meta`
# Holds `applied` (the size), `followers` (dotted keys) and, if an option replaced the size,
# `in_file` (the size that the config file has).
RECORD = "input_size_record"
_MIN_SIDE = 16
_WIDTH_FIRST = ("scale", "img_scale")  # mmcv's transforms take these as (width, height)

Size = tuple[int, int]  # height and width


class _ResolvedSide(int):
    """A number that came from `input_size`, unlike an equal one that a config spells out."""


def resolve_input_size(variables: MutableMapping[str, Any]) -> None:
    """Replace the word "input_size" by numbers in a config file and in its bases.

    mmrsod's commands do not need this. For mmseg's own tools, end any config that sets `input_size`
    or uses the word with the line `__import__("mmrsod").resolve_input_size(globals())`.

    Args:
        variables: The `globals()` of the config file. They are changed in place.
    """
    inherited = variables.get("_base_", {})
    own = {name: value for name, value in variables.items() if not name.startswith("_")}
    height, width = height_and_width(own.get(INPUT_SIZE, inherited.get(INPUT_SIZE)))
    size = _ResolvedSide(height), _ResolvedSide(width)
    inherited_followers, own_followers = find_followers(inherited), find_followers(own)
    _set_sizes(inherited, inherited_followers, size)
    _set_sizes(variables, own_followers, size)
    if isinstance(own.get(INPUT_SIZE), int):  # a child may build a size from `_base_.input_size`
        variables[INPUT_SIZE] = size[0]
    variables[RECORD] = dict(applied=size, followers=sorted({*inherited_followers, *own_followers}))


def apply_input_size(cfg: "Config") -> None:
    """Give `input_size` to the settings that follow it, and list them in the config's record."""
    followers = find_followers(cfg.to_dict())
    if not followers:
        return
    if INPUT_SIZE not in cfg:
        raise UserError(f"{followers[0]} follows input_size, which is not set. Set it.")
    size = height_and_width(cfg[INPUT_SIZE])
    if isinstance(cfg[INPUT_SIZE], _ResolvedSide):
        cfg[INPUT_SIZE] = size[0]
    _set_sizes(cfg, followers, size)
    cfg[RECORD] = dict(cfg.get(RECORD, {}), applied=size, followers=followers)


def override_input_size(cfg: "Config", size: Any) -> None:
    """Apply a size that does not come from the config's files, and remember the one that does."""
    if RECORD in cfg:
        cfg[RECORD].setdefault("in_file", cfg[RECORD].applied)
    cfg[INPUT_SIZE] = size
    apply_input_size(cfg)


def find_followers(settings: Mapping[str, Any]) -> list[str]:
    """Return the dotted keys of the settings that follow `input_size`."""
    recorded_size = dumped_size(settings)
    recorded_keys = settings[RECORD].get("followers", ()) if recorded_size else ()
    followers = []
    for key, value in dotted_items(settings):
        if key.startswith(RECORD):
            continue
        is_word = isinstance(value, str) and value == INPUT_SIZE
        # A recorded follower that has since been given another number no longer follows.
        is_recorded = recorded_size and key in recorded_keys and has_size(key, value, recorded_size)
        if is_word or is_recorded or _is_resolved(key, value):
            followers.append(key)
    return followers


def dumped_size(settings: Mapping[str, Any]) -> Size | None:
    """Return the size in the record of a config that mmrsod has read or that was dumped."""
    applied = (settings.get(RECORD) or {}).get("applied")
    if not applied or isinstance(applied[0], _ResolvedSide):
        return None
    return applied[0], applied[1]


def height_and_width(value: Any) -> Size:
    """Return a value of `input_size` as two plain integers, or raise if it is not a size."""
    sides = tuple(value) if isinstance(value, list | tuple) else (value, value)
    if len(sides) != 2 or not all(isinstance(side, int) and side >= _MIN_SIDE for side in sides):
        raise UserError(
            f"input_size is a side, or a height and a width, in whole pixels from {_MIN_SIDE} "
            f"up; not {value!r}. Write 352 or (352,480)."
        )
    return int(sides[0]), int(sides[1])


def has_size(key: str, value: Any, size: Size) -> bool:
    """Return whether the setting with this dotted key and value holds `size`."""
    return (tuple(value) if isinstance(value, list) else value) == _value_for(key, size)


def _value_for(key: str, size: Size) -> Size | int:
    """Return `size` in the form that the setting with this dotted key takes."""
    name = key.rpartition(".")[2]
    height, width = size
    if name == "img_size" and height == width:  # some backbones take only a side
        return height
    return (width, height) if name in _WIDTH_FIRST else (height, width)


def _is_resolved(key: str, value: Any) -> bool:
    """Return whether `resolve_input_size` gave the setting its value."""
    if isinstance(value, list | tuple):
        return len(value) == 2 and all(isinstance(side, _ResolvedSide) for side in value)
    return isinstance(value, _ResolvedSide) and key.rpartition(".")[2] == "img_size"


def _set_sizes(settings: Any, keys: list[str], size: Size) -> None:
    """Set the dotted keys in place. `Config.merge_from_dict` could not reach into tuples."""
    for key in keys:
        *parents, name = key.split(".")
        part = settings
        for parent in parents:
            part = part[int(parent) if isinstance(part, list | tuple) else parent]
        part[name] = _value_for(key, size)


def size_override(cfg: "Config") -> dict[str, Size] | None:
    """Return a checkpoint's `meta["input_size"]`, or None if the run had its config file's size."""
    record = cfg.get(RECORD) or {}
    if record.get("in_file") in (None, record.get("applied")):
        return None
    return dict(in_file=record["in_file"], trained=record["applied"])


def keep_trained_size(cfg: "Config", checkpoint: Mapping[str, Any]) -> None:
    """Repeat the `input_size` override of the checkpoint's run, unless the user set a new size."""
    if size := _omitted_size(cfg, checkpoint):
        override_input_size(cfg, size)


def check_resumes_at_trained_size(cfg: "Config", checkpoint: Mapping[str, Any]) -> None:
    """Refuse to resume a run without the `input_size` override that it was started with."""
    if size := _omitted_size(cfg, checkpoint):
        height, width = height_and_width(size)
        option = height if height == width else f"{height},{width}"
        message = f"This run was given input_size={option}. Give it again, or give another."
        raise UserError(message, "cfg_options")


def _omitted_size(cfg: "Config", checkpoint: Mapping[str, Any]) -> Any:
    """Return the `input_size` override that the checkpoint's run had and `cfg` lacks, or None.

    It is also None if the size in the config file has been changed since that run.
    """
    override = checkpoint.get("meta", {}).get(INPUT_SIZE)
    record = cfg.get(RECORD)
    if not (isinstance(override, Mapping) and record) or "in_file" in record:
        return None
    return override.get("trained") if override.get("in_file") == record["applied"] else None
