"""Finds this process's rank under torchrun, and runs work that holds the GIL in forked workers."""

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

_MIN_ITEMS = 32  # for fewer, forking costs more than it saves

# Set only inside a worker. It inherits the function by forking, so that need not be pickled.
_worker_function: Callable[[Any], Any]


def rank_and_count() -> tuple[int, int]:
    """Return this process's rank and the number of ranks under torchrun, or else 0 and 1."""
    # A scheduler's own RANK does not mean that the other ranks run this command too.
    if "TORCHELASTIC_RUN_ID" not in os.environ:
        return 0, 1
    return int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])


def local_rank() -> int:
    """Return this process's rank on its own machine."""
    return int(os.environ.get("LOCAL_RANK", 0))


def iterate_in_processes(
    work: Callable[[Item], Result], items: Sequence[Item], description: str, chunk_size: int = 4
) -> Generator[Result, None, None]:
    """Yield `work(item)` in order from forked workers, with a progress bar.

    The results must be picklable. This uses threads instead where forking is unsafe (outside
    Linux, or while other threads run) or would not be faster. A worker takes `chunk_size` items
    at a time.
    """
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    if not can_fork or worker_count() == 1 or len(items) < _MIN_ITEMS:
        yield from iterate_in_threads(work, items, description)
        return
    context = multiprocessing.get_context("fork")
    is_stopped = context.RawValue("b", False)  # the pool cannot cancel chunks that are queued

    def work_unless_stopped(item: Item) -> Result | None:
        return None if is_stopped.value else work(item)

    pool = ProcessPoolExecutor(worker_count(), context, _init_worker, (work_unless_stopped,))
    try:
        # This forks the workers, before the progress bar starts its thread.
        results = pool.map(_call_worker_function, items, chunksize=chunk_size)
        yield from with_progress(results, len(items), description)
    except BrokenProcessPool as error:
        message = f"{description} stopped because a worker was killed. Check the free memory."
        raise UserError(message) from error
    finally:
        is_stopped.value = True
        _shut_down(pool)


def _shut_down(pool: ProcessPoolExecutor) -> None:
    """Shut the pool down with Ctrl-C blocked: if that is interrupted, Python hangs at exit."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        pool.shutdown(cancel_futures=True)
    finally:
        signal.signal(signal.SIGINT, handler)


def _init_worker(work: Callable[[Any], Any]) -> None:
    global _worker_function
    _worker_function = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """End this worker when its parent is killed. It would otherwise wait for work for ever."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)  # sys.exit would end only this thread


def _call_worker_function(item: Any) -> Any:
    return _worker_function(item)
