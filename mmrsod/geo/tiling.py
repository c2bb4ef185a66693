"""Lays overlapping tiles along an axis, with the weights that blend them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

LEAST_OVERLAP = 1 / 16  # tiles that only touch leave a seam through the objects between them


class Span(NamedTuple):
    """A tile's extent along one axis. The weights of all spans sum to 1 at every pixel."""

    start: int
    weights: NDArray[np.float32]


def spans(length: int, tile: int, overlap: float) -> list[Span]:
    """As few tiles as overlap enough, evenly spaced, the first and last flush with the ends."""
    tile = min(tile, length)
    stride = max(int(tile * (1 - max(overlap, LEAST_OVERLAP))), 1)
    count = math.ceil((length - tile) / stride) + 1
    starts = np.linspace(0, length - tile, count).round().astype(int).tolist()
    # A tile counts least at its edges, where it lacks context.
    to_edge = np.minimum(np.arange(tile), np.arange(tile)[::-1]) + 0.5
    taper = np.sin(np.pi * to_edge / tile) ** 2
    total = np.zeros(length)
    for start in starts:
        total[start : start + tile] += taper
    return [Span(start, (taper / total[start : start + tile]).astype("f")) for start in starts]
