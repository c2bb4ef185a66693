"""Predicts a scene in overlapping tiles, and blends them."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mmrsod.errors import UserError
from mmrsod.imaging.progress import with_progress
from mmrsod.inference.network import Network
from mmrsod.inference.scenes.fill import fill_gaps
from mmrsod.inference.scenes.rolling import rolling_rows
from mmrsod.inference.scenes.scene import Piece, Scene, pieces
from mmrsod.inference.settings import DEFAULT_TILE, MAX_TILE, MIN_TILE, Tiling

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


def tile_shape(network: Network, scene: Scene, tiling: Tiling) -> tuple[int, int]:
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


class _Tile(NamedTuple):
    row: Span
    column: Span
    valid: NDArray[np.bool_]
    pixels: NDArray[np.uint8] | None  # None where it has no data at all

    @property
    def piece(self) -> Piece:
        return Piece(self.row.start, self.column.start, *self.valid.shape)


def predict_pieces(
    network: Network, scene: Scene, tiling: Tiling, scratch: Path | None = None
) -> Iterator[tuple[Piece, NDArray[np.float32]]]:
    """Yield every pixel's probability once, top to bottom; NaN where the scene has no data."""
    shape = tile_shape(network, scene, tiling)
    rows = spans(scene.height, shape[0], tiling.overlap)
    columns = spans(scene.width, shape[1], tiling.overlap)
    batch_size = network.batch_size_for(math.prod(shape))
    batches = _batches(_cut_tiles(scene, rows, columns, scratch), batch_size)
    unfinished = deque(pieces(Piece(0, 0, scene.height, scene.width), *RESULT_SHAPE))
    next_tops = [row.start for row in rows[1:]] + [scene.height]
    sum_rows = min(shape[0] + RESULT_SHAPE[0], scene.height)
    predict = partial(_predict, network, shape)
    with (
        rolling_rows((sum_rows, scene.width), np.float32, scratch) as sums,
        closing(network.map(predict, batches, batch_size * math.prod(shape))) as results,
    ):
        shares = chain.from_iterable(results)
        for next_top in with_progress(next_tops, len(rows), f"{scene.name}, rows of tiles"):
            for piece, share in islice(shares, len(columns)):
                sums.add(piece, share)
            while unfinished and unfinished[0].top + unfinished[0].height <= next_top:
                piece = unfinished.popleft()
                probability = sums[piece]
                yield piece, probability.clip(0, 1, out=probability)
                sums[piece] = 0


def _cut_tiles(
    scene: Scene, rows: list[Span], columns: list[Span], scratch: Path | None
) -> Iterator[_Tile]:
    unread = deque(pieces(Piece(0, 0, scene.height, scene.width), *scene.piece_shape))
    held = min(len(rows[0].weights) + scene.piece_shape[0], scene.height)
    with (
        rolling_rows((held, scene.width, 3), np.uint8, scratch) as pixels,
        rolling_rows((held, scene.width), np.bool_, scratch) as valid,
    ):
        for row in rows:
            for column in columns:
                piece = Piece(row.start, column.start, len(row.weights), len(column.weights))
                # Only as far as this tile needs, so that the streams have work in the meantime.
                while unread and _comes_before(unread[0], piece):
                    due = unread.popleft()
                    pixels[due], valid[due] = scene.read(due)
                has_data = valid[piece]
                yield _Tile(row, column, has_data, pixels[piece] if has_data.any() else None)


def _comes_before(part: Piece, tile: Piece) -> bool:
    """Whether a reader going row by row reaches `part` before it has the whole of `tile`."""
    bottom, right = tile.top + tile.height, tile.left + tile.width
    return part.top + part.height < bottom or (part.top < bottom and part.left < right)


def _batches(tiles: Iterator[_Tile], size: int) -> Iterator[list[_Tile]]:
    while batch := list(islice(tiles, size)):
        yield batch


def _predict(
    network: Network, shape: tuple[int, int], tiles: list[_Tile]
) -> list[tuple[Piece, NDArray[np.float32] | float]]:
    """What each tile adds to the blend."""
    inputs = [_as_input(t.pixels, t.valid, shape) for t in tiles if t.pixels is not None]
    results = iter(network(inputs) if inputs else ())
    shares: list[tuple[Piece, NDArray[np.float32] | float]] = []
    for tile in tiles:
        if tile.pixels is None:
            shares.append((tile.piece, np.nan))
            continue
        share = next(results)[: tile.piece.height, : tile.piece.width] * tile.column.weights
        share *= tile.row.weights[:, None]
        if not tile.valid.all():
            share[~tile.valid] = np.nan
        shares.append((tile.piece, share))
    return shares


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


def predict_array(network: Network, scene: Scene, tiling: Tiling) -> NDArray[np.float32]:
    result = np.empty((scene.height, scene.width), np.float32)
    for piece, probability in predict_pieces(network, scene, tiling):
        result[piece.slices] = probability
    return result
