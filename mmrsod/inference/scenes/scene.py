"""What the tiler needs of a scene, and a picture in memory as one."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from mmrsod.errors import UserError


class Piece(NamedTuple):
    top: int
    left: int
    height: int
    width: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.top + self.height), slice(self.left, self.left + self.width)


def pieces(area: Piece, height: int, width: int) -> Iterator[Piece]:
    """Cover an area row by row, with smaller pieces at its bottom and right."""
    bottom, right = area.top + area.height, area.left + area.width
    for top in range(area.top, bottom, height):
        for left in range(area.left, right, width):
            yield Piece(top, left, min(height, bottom - top), min(width, right - left))


class Scene(Protocol):
    name: str
    height: int
    width: int
    piece_shape: tuple[int, int]  # the size in which it is read fastest

    def read(self, piece: Piece) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
        """H x W x 3 RGB, and which pixels hold data."""

    def pixel_metres(self) -> tuple[float, float]:
        """A pixel's height and width on the ground."""


class ArrayScene:
    def __init__(self, pixels: NDArray[np.uint8], name: str) -> None:
        self.pixels, self.name = pixels, name
        self.height, self.width = pixels.shape[:2]
        self.piece_shape = 256, 8192

    def read(self, piece: Piece) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
        return self.pixels[piece.slices], np.ones((piece.height, piece.width), bool)

    def pixel_metres(self) -> tuple[float, float]:
        raise UserError(f"{self.name} has no size on the ground. Give the tile in pixels.")
