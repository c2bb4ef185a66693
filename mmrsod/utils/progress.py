"""Shows progress: a bar on a terminal, and an occasional line of text elsewhere."""

import io
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

Item = TypeVar("Item")

_MIN_SECONDS_BETWEEN_LINES = 10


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
def progress(total: int, description: str, done: int = 0) -> Iterator[Callable[..., None]]:
    """Show the progress of a task on stderr.

    Args:
        total: The number of items.
        description: The task's label, such as "Scoring".
        done: The number of items that are finished already.

    Yields:
        A function `update(done, remark, total=total)`. The remark is shown after the label.
    """
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        # Redirect stdout only on a terminal, or rich would send a pipe's output to stderr.
        console = Console(stderr=True)
        with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
            task = bar.add_task(escape(description), total=total, completed=done)
            yield lambda done, remark, total=total: bar.update(
                task, completed=done, total=total, description=escape(description + remark)
            )
        return

    started = printed = time.monotonic()

    def print_occasionally(done: int, remark: str, total: int = total) -> None:
        nonlocal printed
        now = time.monotonic()
        if now - printed > max(_MIN_SECONDS_BETWEEN_LINES, (now - started) / 4):
            print(f"{description}: {done} of {total}{remark}", file=sys.stderr)
            printed = now

    yield print_occasionally


def with_progress(items: Iterable[Item], total: int, description: str) -> Iterator[Item]:
    """Yield the items, and show how many of `total` have been reached."""
    with progress(total, description) as update:
        for done, item in enumerate(items, 1):
            update(done, "")
            yield item
