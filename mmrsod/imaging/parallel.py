"""Works through many files on threads, with a progress bar."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from mmrsod.imaging.progress import with_progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_THREADS = 8  # decoding releases the GIL, but the Python between calls does not


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def usable_cores() -> int:
    """For a network. As in torch, `OMP_NUM_THREADS` lowers it, and torchrun sets that."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(asked) or 1, _cores()) if asked.isdecimal() else _cores()


def map_in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], doing: str
) -> list[Result]:
    """Return `work(item)` for each item, in order. The first error cancels the rest."""
    pool = ThreadPoolExecutor(min(_cores(), _MAX_THREADS))
    try:
        return list(with_progress(pool.map(work, items), len(items), doing))
    finally:
        pool.shutdown(cancel_futures=True)
