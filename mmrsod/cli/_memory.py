"""Tunes the process's allocator, which only a command may do: a library shares its process."""

import ctypes
import os
import platform


def keep_freed_memory() -> None:
    """Have glibc reuse large blocks. Otherwise each big tensor is mapped and zeroed anew."""
    if platform.libc_ver()[0] == "glibc" and "MALLOC_MMAP_MAX_" not in os.environ:
        trim_threshold, mmap_max = -1, -4  # from malloc.h
        libc = ctypes.CDLL(None)
        libc.mallopt(mmap_max, 0)
        libc.mallopt(trim_threshold, 2**31 - 1)
