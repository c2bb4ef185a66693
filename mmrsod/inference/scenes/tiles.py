"""Predicts a scene in overlapping tiles, and blends them."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mmrsod.errors import UserError
from mmrsod.imaging.progress import with_progress
from mmrsod.inference.scenes.fill import fill_gaps
from mmrsod.inference.scenes.rolling import RollingRows, rolling_rows
from mmrsod.inference.scenes.scene import Piece, Scene, pieces
from mmrsod.inference.settings import DEFAULT_TILE, MAX_TILE, MIN_TILE, Tiling

if TYPE_CHECKING:
    from mmrsod.inference.network import Network

RESULT_SHAPE = 64, 16384  # results come in pieces on this grid


class Span(NamedTuple):
    """A tile's extent along one axis. The weights of all spans sum to 1 at every pixel."""

    start: int
    weights: NDArray[np.float32]


def spans(length: int, tile: int, overlap: float) -> list[Span]:
    """As few tiles as overlap enough, evenly spaced, the first and last flush with the ends."""
    tile = min(tile, length)
    count = math.ceil((length - tile) / max(int(tile * (1 - overlap)), 1)) + 1
    starts = np.linspace(0, length - tile, count).round().astype(int).tolist()
    # A tile counts least at its edges, where it lacks context.
    to_edge = np.minimum(np.arange(tile), np.arange(tile)[::-1]) + 0.5
    window = np.sin(np.pi * to_edge / tile) ** 2
    total = np.zeros(length)
    for start in starts:
        total[start : start + tile] += window
    return [Span(start, (window / total[start : start + tile]).astype("f")) for start in starts]


def tile_shape(network: "Network", scene: Scene, tiling: Tiling) -> tuple[int, int]:
    if tiling.resolution is None:
        side = min(tiling.tile or DEFAULT_TILE, max(scene.height, scene.width))
        return side, side
    seen = network.input_size(DEFAULT_TILE, DEFAULT_TILE)
    metres = scene.pixel_metres()
    height, width = (round(n * tiling.resolution / m) for n, m in zip(seen, metres, strict=True))
    if min(height, width) < MIN_TILE or max(height, width) > MAX_TILE:
        raise UserError(
            f"{scene.name} has pixels of {metres[1]:.3g} m, so a resolution of {tiling.resolution} "
            f"m means tiles of {width} x {height} pixels. They must be {MIN_TILE} to {MAX_TILE}."
        )
    return height, width


def predict_pieces(
    network: "Network", scene: Scene, tiling: Tiling, scratch: Path | None = None
) -> Iterator[tuple[Piece, NDArray[np.float32]]]:
    """Yield every pixel's probability once, top to bottom; NaN where the scene has no data."""
    shape = tile_shape(network, scene, tiling)
    rows = spans(scene.height, shape[0], tiling.overlap)
    columns = spans(scene.width, shape[1], tiling.overlap)
    whole = Piece(0, 0, scene.height, scene.width)
    unread, unfinished = pieces(whole, *scene.piece_shape), pieces(whole, *RESULT_SHAPE)
    to_read: Piece | None = next(unread)
    to_finish: Piece | None = next(unfinished)
    read_rows = min(shape[0] + scene.piece_shape[0], scene.height)
    sum_rows = min(shape[0] + RESULT_SHAPE[0], scene.height)
    with (
        rolling_rows((read_rows, scene.width, 3), np.uint8, scratch) as pixels,
        rolling_rows((read_rows, scene.width), np.bool_, scratch) as valid,
        rolling_rows((sum_rows, scene.width), np.float32, scratch) as sums,
    ):
        next_tops = [row.start for row in rows[1:]] + [scene.height]
        steps = zip(rows, next_tops, strict=True)
        for row, next_top in with_progress(steps, len(rows), f"{scene.name}, rows of tiles"):
            while to_read and to_read.top < row.start + len(row.weights):
                pixels[to_read], valid[to_read] = scene.read(to_read)
                to_read = next(unread, None)
            _add_row(network, shape, row, columns, pixels, valid, sums)
            while to_finish and to_finish.top + to_finish.height <= next_top:
                yield to_finish, sums[to_finish].clip(0, 1)
                sums[to_finish] = 0
                to_finish = next(unfinished, None)


def _add_row(
    network: "Network",
    shape: tuple[int, int],
    row: Span,
    columns: list[Span],
    pixels: RollingRows,
    valid: RollingRows,
    sums: RollingRows,
) -> None:
    batch_size = network.batch_size_for(math.prod(shape))
    batch = []
    for column in columns:
        piece = Piece(row.start, column.start, len(row.weights), len(column.weights))
        has_data = valid[piece]
        if has_data.any():
            weights = np.outer(row.weights, column.weights)
            weights[~has_data] = np.nan
            batch.append((piece, weights, _as_input(pixels[piece], has_data, shape)))
        else:
            sums[piece] = np.nan
        if batch and (len(batch) == batch_size or column is columns[-1]):
            results = network([tile for _, _, tile in batch])
            for (place, weights, _), result in zip(batch, results, strict=True):
                sums[place] += weights * result[: place.height, : place.width]
            batch = []


def _as_input(
    pixels: NDArray[np.uint8], valid: NDArray[np.bool_], shape: tuple[int, int]
) -> NDArray[np.uint8]:
    if not valid.all():
        pixels = fill_gaps(pixels, valid)
    if valid.shape == shape:
        return pixels
    # A scene narrower than a tile is mirrored out, not stretched, to keep its objects' shapes.
    margins = [(0, side - own) for side, own in zip(shape, valid.shape, strict=True)]
    return np.pad(pixels, [*margins, (0, 0)], "symmetric")


def predict_array(network: "Network", scene: Scene, tiling: Tiling) -> NDArray[np.float32]:
    result = np.empty((scene.height, scene.width), np.float32)
    for piece, probability in predict_pieces(network, scene, tiling):
        result[piece.slices] = probability
    return result
