"""The few hundred rows of a scene that are being worked on."""

import math
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mmrsod.inference.scenes.scene import Piece

_MAX_BYTES_IN_MEMORY = 96 * 2**20


class RollingRows:
    """An array of zeros, in which row r shares its place with row r + `shape[0]`.

    A wide one is kept in `file`, and mapped only for the moment of each access.
    """

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike, file: IO[bytes]) -> None:
        self._shape, self._dtype, self._file = shape, np.dtype(dtype), file
        size = math.prod(shape) * self._dtype.itemsize
        self._in_memory = np.zeros(shape, dtype) if size <= _MAX_BYTES_IN_MEMORY else None
        if self._in_memory is None:
            # Real zeros: on a full disk this raises, where a sparse file would crash when touched.
            for _ in range(0, size, 2**20):
                file.write(bytes(2**20))
            file.flush()

    def _place(self, piece: Piece) -> tuple[NDArray, tuple[NDArray, slice]]:
        array = self._in_memory
        if array is None:
            array = np.memmap(self._file, self._dtype, "r+", shape=self._shape)
        rows = np.arange(piece.top, piece.top + piece.height) % self._shape[0]
        return array, (rows, piece.slices[1])

    def __getitem__(self, piece: Piece) -> NDArray:
        array, index = self._place(piece)
        return np.asarray(array[index])

    def __setitem__(self, piece: Piece, values: NDArray | float) -> None:
        array, index = self._place(piece)
        array[index] = values


@contextmanager
def rolling_rows(
    shape: tuple[int, ...], dtype: DTypeLike, scratch: Path | None
) -> Iterator[RollingRows]:
    with tempfile.TemporaryFile(dir=scratch) as file:
        yield RollingRows(shape, dtype, file)
