"""Tunes malloc and the garbage collector for the whole process.

Only the command line and our own worker processes call these. The Python API never does, because it
shares its process with the user's program.
"""

import ctypes
import gc
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def keep_freed_memory() -> None:
    """Make glibc reuse large blocks. Otherwise each big tensor is mapped and zeroed again."""
    if platform.libc_ver()[0] == "glibc" and "MALLOC_MMAP_MAX_" not in os.environ:
        trim_threshold, mmap_max, arena_max = -1, -4, -8  # from malloc.h
        libc = ctypes.CDLL(None)
        libc.mallopt(mmap_max, 0)
        libc.mallopt(arena_max, 1)  # other threads' arenas would still give their memory back
        libc.mallopt(trim_threshold, 2**31 - 1)


@contextmanager
def starting_up() -> Iterator[None]:
    """Pause the garbage collector while torch and mmseg are imported, then freeze their objects.

    The imports create about a million permanent objects, which it would search again and again.
    """
    if "torch" in sys.modules:  # a later command in one process; freezing would keep its garbage
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
