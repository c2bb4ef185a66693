"""The one thread pool, and how many cores there are for it."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

from mmrsod.utils.progress import with_progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_WORKERS = 8  # decoding releases the GIL, but the Python between calls does not


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def worker_count() -> int:
    """For work on files."""
    return min(_cores(), _MAX_WORKERS)


def usable_cores() -> int:
    """For a network. As in torch, `OMP_NUM_THREADS` lowers it, and torchrun sets that."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(asked) or 1, _cores()) if asked.isdecimal() else _cores()


def map_lazily(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int,
    initializer: Callable[[], None] | None = None,
    ahead: int = 2,
) -> Generator[Result, None, None]:
    """Yield `work(item)` in order, holding `ahead` items per thread. An error cancels the rest."""
    pool = ThreadPoolExecutor(threads, initializer=initializer)
    try:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > ahead * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def map_in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], doing: str
) -> list[Result]:
    """For work on many files, with a progress bar."""
    return list(iterate_in_threads(work, items, doing))


def iterate_in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], doing: str
) -> Generator[Result, None, None]:
    """As `map_in_threads`, for results that need not all be held."""
    results = map_lazily(work, items, worker_count(), ahead=32)
    with closing(results):
        yield from with_progress(results, len(items), doing)
