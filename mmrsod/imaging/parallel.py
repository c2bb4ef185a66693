"""Works through many files on threads, with a progress bar."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_THREADS = 8  # decoding releases the GIL, but the Python between calls does not
_LOG_EVERY_S = 10


def map_in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], doing: str
) -> list[Result]:
    """Return `work(item)` for each item, in order. The first error cancels the rest."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    pool = ThreadPoolExecutor(min(cores or 1, _MAX_THREADS))
    try:
        return list(_with_progress(pool.map(work, items), len(items), doing))
    finally:
        pool.shutdown(cancel_futures=True)


def _with_progress(results: Iterable[Result], total: int, doing: str) -> Iterable[Result]:
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        yield from track(results, doing, total, console=Console(stderr=True), transient=True)
        return
    logged = time.monotonic()
    for done, result in enumerate(results, 1):
        if time.monotonic() - logged > _LOG_EVERY_S:
            print(f"{doing}: {done} of {total}", file=sys.stderr)
            logged = time.monotonic()
        yield result
