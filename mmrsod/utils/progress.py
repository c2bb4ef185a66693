"""Shows how far long work has come: a bar on a terminal, and a line now and then elsewhere."""

import io
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

Item = TypeVar("Item")

_LEAST_SECONDS_BETWEEN_LINES = 10


@contextmanager
def escaping_stdout() -> Iterator[None]:
    """Print what stdout cannot encode as backslash escapes, as stderr does, instead of raising.

    Redirected output on Windows is in a code page such as cp1252. This is also a decorator.
    """
    stream = sys.stdout
    if not isinstance(stream, io.TextIOWrapper) or stream.errors == "backslashreplace":
        yield
        return
    before = stream.errors
    stream.reconfigure(errors="backslashreplace")
    try:
        yield
    finally:
        with suppress(OSError, ValueError):  # it flushes, and the stream may be closed by now
            stream.reconfigure(errors=before)


@contextmanager
def progress(total: int, doing: str, done: int = 0) -> Iterator[Callable[..., None]]:
    """Yield a function that takes how many are done, a remark, and the total if it changes."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        # rich would send the output that it redirects to its own stream, which is not a pipe's.
        console = Console(stderr=True)
        with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
            task = bar.add_task(escape(doing), total=total, completed=done)
            yield lambda done, remark, total=total: bar.update(
                task, completed=done, total=total, description=escape(doing + remark)
            )
        return

    started = printed = time.monotonic()

    def print_now_and_then(done: int, remark: str, total: int = total) -> None:
        nonlocal printed
        now = time.monotonic()
        if now - printed > max(_LEAST_SECONDS_BETWEEN_LINES, (now - started) / 4):
            print(f"{doing}: {done} of {total}{remark}", file=sys.stderr)
            printed = now

    yield print_now_and_then


def with_progress(items: Iterable[Item], total: int, doing: str) -> Iterator[Item]:
    with progress(total, doing) as update:
        for done, item in enumerate(items, 1):
            update(done, "")
            yield item
