"""This process's rank under torchrun, and forked workers for work that holds the GIL."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from typing import Any

from mmrsod.utils.errors import UserError
from mmrsod.utils.progress import with_progress
from mmrsod.utils.threads import Item, Result, iterate_in_threads, worker_count

_CHUNK = 4
_FEWEST_ITEMS = 32  # for fewer, forking costs more than it saves

_may_fork = False
_work: Callable[[Any], Any]  # in a worker


def rank_and_count() -> tuple[int, int]:
    """Return this process's rank and the number of ranks under torchrun, or else 0 and 1."""
    # A scheduler's own RANK does not mean that the other ranks run this command too.
    if "TORCHELASTIC_RUN_ID" not in os.environ:
        return 0, 1
    return int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])


def local_rank() -> int:
    """Return this process's rank on its own machine."""
    return int(os.environ.get("LOCAL_RANK", 0))


def allow_forking() -> None:
    """For a command. A program that calls us may hold locks that a fork would copy."""
    global _may_fork
    _may_fork = sys.platform == "linux"


def iterate_in_workers(
    work: Callable[[Item], Result], items: Sequence[Item], doing: str
) -> Generator[Result, None, None]:
    """As `iterate_in_threads`, but in processes where that is safe. Results must pickle."""
    is_safe = _may_fork and threading.active_count() == 1
    if not is_safe or worker_count() == 1 or len(items) < _FEWEST_ITEMS:
        yield from iterate_in_threads(work, items, doing)
        return
    fork = multiprocessing.get_context("fork")
    is_stopped = fork.RawValue("b", False)  # chunks that are queued cannot be cancelled

    def work_unless_stopped(item: Item) -> Result | None:
        return None if is_stopped.value else work(item)

    pool = ProcessPoolExecutor(worker_count(), fork, _start_worker, (work_unless_stopped,))
    try:
        results = pool.map(_run, items, chunksize=_CHUNK)  # forks before the bar starts a thread
        yield from with_progress(results, len(items), doing)
    except BrokenProcessPool as error:
        raise UserError(f"{doing} stopped: a worker was killed. Is memory short?") from error
    finally:
        is_stopped.value = True
        _shut_down(pool)


def _shut_down(pool: ProcessPoolExecutor) -> None:
    """If Ctrl-C cut this short, Python's exit would wait for ever on idle workers."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        pool.shutdown(cancel_futures=True)
    finally:
        signal.signal(signal.SIGINT, handler)


def _start_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports it
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A killed parent's workers would wait for ever."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _run(item: Any) -> Any:
    return _work(item)
