"""Shows how far long work has come: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

_LOG_EVERY_S = 10


def with_progress(items: Iterable[Item], total: int, doing: str) -> Iterator[Item]:
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import track

        yield from track(items, escape(doing), total, console=Console(stderr=True), transient=True)
        return
    logged = time.monotonic()
    for done, item in enumerate(items, 1):
        if time.monotonic() - logged > _LOG_EVERY_S:
            print(f"{doing}: {done} of {total}", file=sys.stderr)
            logged = time.monotonic()
        yield item
