"""Finds a config's settings, and says in which form each takes `input_size`."""

from collections.abc import Iterator, Mapping
from typing import Any

from mmrsod.utils.errors import UserError

KEY = "input_size"
RECORD = "input_size_record"
LEAST_SIDE = 16
_WIDTH_FIRST = ("scale", "img_scale")  # as mmcv's transforms take it

Size = tuple[int, int]


def height_and_width(value: Any) -> Size:
    sides = tuple(value) if isinstance(value, list | tuple) else (value, value)
    if len(sides) != 2 or not all(type(side) is int and side >= LEAST_SIDE for side in sides):
        raise UserError(
            f"input_size is a side, or a height and a width, in whole pixels from {LEAST_SIDE} "
            f"up; not {value!r}. Write 352 or (352,480)."
        )
    return sides


def settings_of(part: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Every named value at any depth, by its dotted key."""
    if isinstance(part, list | tuple):
        for index, item in enumerate(part):
            yield from settings_of(item, f"{path}{index}.")
    elif isinstance(part, Mapping):
        for name, value in part.items():
            yield f"{path}{name}", value
            yield from settings_of(value, f"{path}{name}.")


def is_reference(value: Any) -> bool:
    return isinstance(value, str) and value == KEY


def as_setting(path: str, size: Size) -> Size | int:
    name = path.rpartition(".")[2]
    if name == "img_size" and size[0] == size[1]:  # some backbones take only a side
        return size[0]
    return (size[1], size[0]) if name in _WIDTH_FIRST else size


def has_size(path: str, value: Any, size: Size) -> bool:
    return (tuple(value) if isinstance(value, list) else value) == as_setting(path, size)
