"""Measures the wall time, CPU time and peak memory of a new Python process. Needs Linux.

A process's peak memory starts at its parent's, so this module and its callers import nothing large.
"""

import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

OUT = Path("out")  # for what the measured process writes; it is emptied before each run
_REPEAT_UNDER_SECONDS = 2.0
_SAMPLE_SECONDS = 0.25


class Cost(NamedTuple):
    """What a process took, together with every process that it started."""

    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(*arguments: str) -> Cost:
    """Run Python with these arguments. If that is quick, return the median of three runs."""
    runs = [_measure_once(arguments)]
    if runs[0].seconds < _REPEAT_UNDER_SECONDS:
        runs += [_measure_once(arguments) for _ in range(2)]
    return sorted(runs)[len(runs) // 2]


def _measure_once(arguments: tuple[str, ...]) -> Cost:
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir()
    with open("log.txt", "w+") as log, ThreadPoolExecutor(1) as pool:
        start, tree_bytes = time.perf_counter(), 0
        child = subprocess.Popen([sys.executable, *arguments], stdout=log, stderr=log)
        exited = pool.submit(lambda: (os.wait4(child.pid, 0), time.perf_counter()))
        while not wait([exited], _SAMPLE_SECONDS).done:
            tree_bytes = max(tree_bytes, _memory_of_tree(child.pid))
        (_, status, usage), end = exited.result()
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            log.seek(0)
            raise RuntimeError(f"exit status {child.returncode}:\n{log.read()[-2000:]}")
    peak_bytes = max(tree_bytes, usage.ru_maxrss * 1024)  # the second is the largest process's
    return Cost(end - start, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)


def _memory_of_tree(pid: int) -> int:
    """Add up the proportional set sizes, in which a page that processes share counts once.

    This is slow, so a process without children gives 0. The kernel records its exact peak.
    """
    with suppress(psutil.Error):  # one of them has just ended
        root = psutil.Process(pid)
        if children := root.children(recursive=True):
            return sum(process.memory_full_info().pss for process in (root, *children))
    return 0
