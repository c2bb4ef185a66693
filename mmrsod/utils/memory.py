"""Tunes the process's use of memory, which only a command may do: a library shares its process."""

import ctypes
import gc
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def keep_freed_memory() -> None:
    """Have glibc reuse large blocks. Otherwise each big tensor is mapped and zeroed anew."""
    if platform.libc_ver()[0] == "glibc" and "MALLOC_MMAP_MAX_" not in os.environ:
        trim_threshold, mmap_max, arena_max = -1, -4, -8  # from malloc.h
        libc = ctypes.CDLL(None)
        libc.mallopt(mmap_max, 0)
        libc.mallopt(arena_max, 1)  # other threads' arenas would still give their memory back
        libc.mallopt(trim_threshold, 2**31 - 1)


@contextmanager
def starting_up() -> Iterator[None]:
    """Imports make a million lasting objects, which the collector would search again and again."""
    if "torch" in sys.modules:  # a later command in one process; freezing would keep its garbage
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
