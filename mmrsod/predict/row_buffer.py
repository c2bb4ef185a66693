"""A ring buffer for the few hundred rows of a scene that are being predicted."""

import math
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import DTypeLike, NDArray
from rasterio.windows import Window

MAX_BYTES_IN_MEMORY = 64 * 2**20
_STRIP_WIDTH = 512


class RowBuffer:
    """An array of zeros, indexed by windows, in which row r shares storage with row r + height.

    A large buffer is kept in a file, so that memory does not grow with a scene's width. That is
    why it is not an `np.memmap`, all of whose touched pages count as resident. It is stored as
    narrow vertical strips, so that a tile takes only a few contiguous reads.
    """

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike, file: IO[bytes]) -> None:
        self._height, self._dtype, self._file = shape[0], np.dtype(dtype), file
        self._row_shape = min(shape[1], _STRIP_WIDTH), *shape[2:]
        self._row_bytes = math.prod(self._row_shape) * self._dtype.itemsize
        stored_rows = math.ceil(shape[1] / _STRIP_WIDTH) * self._height
        self._in_memory = None
        if stored_rows * self._row_bytes <= MAX_BYTES_IN_MEMORY:
            self._in_memory = np.zeros((stored_rows, *self._row_shape), dtype)
        else:
            file.truncate(stored_rows * self._row_bytes)

    def __getitem__(self, window: Window) -> NDArray:
        values = self._empty(window)
        for block, slices in self._blocks(window, read=True, write=False):
            values[slices] = block
        return values

    def __setitem__(self, window: Window, values: NDArray) -> None:
        for block, slices in self._blocks(window, read=False, write=True):
            block[:] = values[slices]

    def add(self, window: Window, values: NDArray | float) -> None:
        """Add an array or a number to the window."""
        for block, slices in self._blocks(window, read=True, write=True):
            block += values[slices] if isinstance(values, np.ndarray) else values

    def pop(self, window: Window) -> NDArray:
        """Return the window's values, and reset them to zero."""
        values = self._empty(window)
        for block, slices in self._blocks(window, read=True, write=True):
            values[slices] = block
            block[:] = 0
        return values

    def _empty(self, window: Window) -> NDArray:
        return np.empty((window.height, window.width, *self._row_shape[1:]), self._dtype)

    def _blocks(
        self, window: Window, read: bool, write: bool
    ) -> Iterator[tuple[NDArray, tuple[slice, slice]]]:
        """Yield each contiguously stored part of the window, with its slices within the window."""
        for top, height in _split_range(window.row_off, window.height, self._height):
            rows = slice(top - window.row_off, top - window.row_off + height)
            for left, width in _split_range(window.col_off, window.width, _STRIP_WIDTH):
                slices = rows, slice(left - window.col_off, left - window.col_off + width)
                strip, offset = divmod(left, _STRIP_WIDTH)
                first_row = strip * self._height + top % self._height
                columns = slice(offset, offset + width)
                if self._in_memory is not None:
                    yield self._in_memory[first_row : first_row + height, columns], slices
                    continue
                block = np.empty((height, *self._row_shape), self._dtype)
                if read or width < self._row_shape[0]:  # a partial write keeps the other columns
                    self._file.seek(first_row * self._row_bytes)
                    self._file.readinto(block)  # type: ignore[attr-defined]
                yield block[:, columns], slices
                if write:
                    self._file.seek(first_row * self._row_bytes)
                    self._file.write(block.data)


def _split_range(start: int, length: int, step: int) -> Iterator[tuple[int, int]]:
    """Split a range at each multiple of `step`, and yield each part's start and length."""
    stop = start + length
    edges = [start, *range(start - start % step + step, stop, step), stop]
    return ((first, last - first) for first, last in pairwise(edges))


@contextmanager
def row_buffer(
    shape: tuple[int, ...], dtype: DTypeLike, scratch: Path | None
) -> Iterator[RowBuffer]:
    """Yield a `RowBuffer` whose temporary file, if it needs one, is in the folder `scratch`."""
    with tempfile.TemporaryFile(dir=scratch) as file:
        yield RowBuffer(shape, dtype, file)
