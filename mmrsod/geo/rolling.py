"""The few hundred rows of a scene that are being worked on."""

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

_MAX_BYTES_IN_MEMORY = 64 * 2**20
_COLUMN_WIDTH = 512


class RollingRows:
    """An array of zeros, in which row r shares its place with row r + `shape[0]`.

    It is stored as narrow columns, so that a tile is a few unbroken runs; in `file` if it is wide.
    """

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike, file: IO[bytes]) -> None:
        self._rows, self._dtype, self._file = shape[0], np.dtype(dtype), file
        self._row_shape = min(shape[1], _COLUMN_WIDTH), *shape[2:]
        self._row_bytes = math.prod(self._row_shape) * self._dtype.itemsize
        count = math.ceil(shape[1] / _COLUMN_WIDTH) * self._rows
        self._in_memory = None
        if count * self._row_bytes <= _MAX_BYTES_IN_MEMORY:
            self._in_memory = np.zeros((count, *self._row_shape), dtype)
        else:
            file.truncate(count * self._row_bytes)

    def _runs(self, window: Window, mode: str) -> Iterator[tuple[NDArray, tuple[slice, slice]]]:
        """Yield views of the stored parts of `window`, each with its place in the window."""
        for top, height in _cut(window.row_off, window.height, self._rows):
            rows = slice(top - window.row_off, top - window.row_off + height)
            for left, width in _cut(window.col_off, window.width, _COLUMN_WIDTH):
                first = left // _COLUMN_WIDTH * self._rows + top % self._rows
                columns = np.s_[:, left % _COLUMN_WIDTH : left % _COLUMN_WIDTH + width]
                place = rows, slice(left - window.col_off, left - window.col_off + width)
                if self._in_memory is not None:
                    yield self._in_memory[first : first + height][columns], place
                    continue
                run = np.empty((height, *self._row_shape), self._dtype)
                if "r" in mode or width < self._row_shape[0]:
                    self._file.seek(first * self._row_bytes)
                    self._file.readinto(run)  # type: ignore[attr-defined]
                yield run[columns], place
                if "w" in mode:
                    self._file.seek(first * self._row_bytes)
                    self._file.write(run.data)

    def _empty(self, window: Window) -> NDArray:
        return np.empty((window.height, window.width, *self._row_shape[1:]), self._dtype)

    def __getitem__(self, window: Window) -> NDArray:
        values = self._empty(window)
        for run, place in self._runs(window, "r"):
            values[place] = run
        return values

    def pop(self, window: Window) -> NDArray:
        """Return its values, and leave zeros."""
        values = self._empty(window)
        for run, place in self._runs(window, "rw"):
            values[place], run[:] = run, 0
        return values

    def __setitem__(self, window: Window, values: NDArray) -> None:
        for run, place in self._runs(window, "w"):
            run[:] = values[place]

    def add(self, window: Window, values: NDArray | float) -> None:
        for run, place in self._runs(window, "rw"):
            run += values[place] if isinstance(values, np.ndarray) else values


def _cut(start: int, length: int, step: int) -> Iterator[tuple[int, int]]:
    """Split a range at each multiple of `step`."""
    edges = [start, *range(start - start % step + step, start + length, step), start + length]
    return ((first, last - first) for first, last in pairwise(edges))


@contextmanager
def rolling_rows(
    shape: tuple[int, ...], dtype: DTypeLike, scratch: Path | None
) -> Iterator[RollingRows]:
    with tempfile.TemporaryFile(dir=scratch) as file:
        yield RollingRows(shape, dtype, file)
