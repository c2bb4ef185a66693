"""Sorts scenes by the share of their pixels that is foreground."""

from collections.abc import Sequence
from itertools import pairwise

from mmrsod.utils.errors import UserError

EDGES = (0.5, 1.0, 3.0, 10.0)  # in percent; most salient objects in these scenes are small
EMPTY = "empty"


def check_edges(edges: Sequence[float]) -> None:
    if not all(low < high for low, high in pairwise([0, *edges, 100])):
        message = "The bins' edges are rising percentages between 0 and 100, such as 25 50."
        raise UserError(message, "size_bins")


def bin_names(edges: Sequence[float] = EDGES) -> list[str]:
    between = (f"{low:g}-{high:g}%" for low, high in pairwise(edges))
    return [EMPTY, f"under {edges[0]:g}%", *between, f"over {edges[-1]:g}%"]


def size_bin(share: float, edges: Sequence[float] = EDGES) -> str:
    """A share on an edge is in the upper bin, unless that is the last."""
    reached = sum(share >= edge / 100 for edge in edges[:-1])
    return bin_names(edges)[(share > 0) + reached + (share > edges[-1] / 100)]
