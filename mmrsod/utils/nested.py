"""Walks nested dicts, lists and tuples, such as a config."""

from collections.abc import Iterator, Mapping
from typing import Any


def walk(value: Any, path: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple, Any]]:
    """Yield the path and the value of `value` itself and of everything in it, parents first.

    A path holds dict keys as strings and list indexes as integers.
    """
    yield path, value
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from walk(item, (*path, str(key)))
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from walk(item, (*path, index))


def dotted_items(value: Any) -> Iterator[tuple[str, Any]]:
    """Yield every dict entry at any depth, under a key such as `model.neck.0.channels`."""
    for path, item in walk(value):
        if path and isinstance(path[-1], str):
            yield ".".join(map(str, path)), item
