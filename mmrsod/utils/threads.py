"""Runs work in a pool of threads, and counts the cores that are available for it."""

import math
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import TypeVar

from mmrsod.utils.progress import with_progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_WORKERS = 8  # decoding releases the GIL, but the Python between calls does not


@cache
def cpu_quota(root: Path = Path("/")) -> int | None:
    """Return this process's cgroup CPU quota in cores, rounded up, or None if it has none.

    `docker --cpus` and Kubernetes limit CPU time this way, and leave every core visible.
    """
    try:
        lines = os.fsdecode((root / "proc/self/cgroup").read_bytes()).splitlines()
    except OSError:  # not Linux
        return None
    folders = []
    for line in lines:
        controllers, _, group = line.partition(":")[2].partition(":")
        if controllers and "cpu" not in controllers.split(","):
            continue
        # A parent's quota holds too, and a container may see its own group as the top one.
        own = Path(group.lstrip("/"))
        for mount in {controllers, "cpu"} if controllers else {""}:
            folders += [root / "sys/fs/cgroup" / mount / each for each in (own, *own.parents)]
    return min(filter(None, map(_read_quota, folders)), default=None)


def _read_quota(cgroup: Path) -> int | None:
    """Return the CPU quota in one cgroup's folder, which may be of version 1 or 2."""
    version_2, version_1 = ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
    for names in version_2, version_1:
        try:
            text = " ".join((cgroup / name).read_text() for name in names)
            quota, period = map(int, text.split())
        except (OSError, ValueError):  # the other version, or a quota of "max"
            continue
        if quota > 0 and period > 0:
            return math.ceil(quota / period)
    return None


def _cores() -> int:
    """Return the number of cores that this process may run on, within its CPU quota."""
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(filter(None, (visible, cpu_quota())), default=1)


def worker_count() -> int:
    """Return the number of threads for reading and writing files."""
    return min(_cores(), _MAX_WORKERS)


def usable_cores() -> int:
    """Return the number of threads for running a network.

    As in torch, `OMP_NUM_THREADS` lowers it, and torchrun sets that variable.
    """
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(asked) or 1, _cores()) if asked.isdecimal() else _cores()


def map_lazily(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int,
    initializer: Callable[[], None] | None = None,
    ahead: int = 2,
) -> Generator[Result, None, None]:
    """Yield `work(item)` for each item, in order, from a pool of threads.

    At most `ahead` items per thread are in progress or waiting. An error cancels the rest.
    """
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
    work: Callable[[Item], Result], items: Sequence[Item], description: str
) -> list[Result]:
    """Return `work(item)` for each item, showing progress under the label `description`."""
    return list(iterate_in_threads(work, items, description))


def iterate_in_threads(
    work: Callable[[Item], Result], items: Sequence[Item], description: str
) -> Generator[Result, None, None]:
    """Yield the results of `map_in_threads` one by one, so that they need not all be held."""
    results = map_lazily(work, items, worker_count(), ahead=32)
    with closing(results):
        yield from with_progress(results, len(items), description)
