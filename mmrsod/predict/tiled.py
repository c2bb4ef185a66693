"""Predicts an image in overlapping tiles, and blends them."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from mmrsod.backends.base import Backend
from mmrsod.geo.rolling import rolling_rows
from mmrsod.geo.tiling import Span, spans
from mmrsod.imaging.images import ImageReader
from mmrsod.imaging.sampling import cover, window_shape
from mmrsod.predict.views import View, check_is_readable_by_windows
from mmrsod.utils.progress import with_progress

if TYPE_CHECKING:
    from shapely import Geometry

RESULT_SHAPE = 64, 4096  # results come in windows on this grid, which fit in a core's cache


# A tile's probability times its blending weights, with NaN for no data; None if it has no data.
WeightedTile = NDArray[np.float32] | None


class TileGrid(NamedTuple):
    """An image's tiles, which are numbered row by row."""

    shape: tuple[int, int]  # of what the model is given
    rows: list[Span]
    columns: list[Span]
    batch_size: int

    @property
    def numbers(self) -> range:
        return range(len(self.rows) * len(self.columns))


class _Tile(NamedTuple):
    row: Span
    column: Span
    rgb: NDArray[np.uint8] | None = None  # None where the model need not see it
    gaps: NDArray[np.bool_] | None = None  # None unless only a part of it has data


def _window_of(row: Span, column: Span) -> Window:
    return Window(column.start, row.start, len(column.weights), len(row.weights))


def predict_tiles(
    backend: Backend,
    image: ImageReader,
    grid: TileGrid,
    area: "Geometry | None",
    scratch: Path | None,
    numbers: Iterable[int] | None = None,
) -> Generator[WeightedTile, None, None]:
    """Predict all tiles in order, or only those with these ascending `numbers`."""
    tiles = _cut_tiles(image, grid, grid.numbers if numbers is None else numbers, area, scratch)
    batches, pixels = _batches(tiles, grid.batch_size), grid.batch_size * math.prod(grid.shape)
    with closing(backend.map(partial(_predict, backend, grid.shape), batches, pixels)) as results:
        for batch in results:
            yield from batch


def predict_windows(
    backend: Backend,
    image: ImageReader,
    view: View,
    area: "Geometry | None" = None,
    scratch: Path | None = None,
    predict: Callable[..., Generator[WeightedTile, None, None]] = predict_tiles,
) -> Generator[tuple[Window, NDArray[np.float32]], None, None]:
    """Yield every pixel's probability once, top to bottom; NaN for no data and outside `area`."""
    check_is_readable_by_windows(image)
    height, width = image.shape
    shape = view.tile or image.shape
    rows = spans(height, shape[0], view.overlap)
    columns = spans(width, shape[1], view.overlap)
    grid = TileGrid(shape, rows, columns, backend.batch_size_for(math.prod(shape)))
    unfinished = deque(cover(image.shape, *RESULT_SHAPE))
    next_tops = [row.start for row in rows[1:]] + [height]
    sum_rows = min(shape[0] + RESULT_SHAPE[0], height)
    with (
        rolling_rows((sum_rows, width), np.float32, scratch) as sums,
        closing(predict(backend, image, grid, area, scratch)) as tiles,
    ):
        steps = zip(rows, next_tops, strict=True)
        for row, next_top in with_progress(steps, len(rows), f"{image.name}, rows of tiles"):
            for column, tile in zip(columns, islice(tiles, len(columns)), strict=True):
                sums.add(_window_of(row, column), np.nan if tile is None else tile)
            while unfinished and unfinished[0].row_off + unfinished[0].height <= next_top:
                window = unfinished.popleft()
                probability = sums.pop(window)
                yield window, probability.clip(0, 1, out=probability)


def _cut_tiles(
    image: ImageReader,
    grid: TileGrid,
    numbers: Iterable[int],
    area: "Geometry | None",
    scratch: Path | None,
) -> Iterator[_Tile]:
    height, width = image.shape
    rows, columns = grid.rows, grid.columns
    read_shape = window_shape(image.raster)
    unread = deque(cover(image.shape, *read_shape))
    if area is not None:
        from mmrsod.geo.areas import comes_near, pixels_inside  # shapely is slow to import

        reach = max(len(rows[0].weights), len(columns[0].weights))
        unread = deque(part for part in unread if comes_near(area, part, reach))
    held = min(len(rows[0].weights) + read_shape[0], height)
    with (
        rolling_rows((held, width, 3), np.uint8, scratch) as rgb,
        rolling_rows((held, width), np.bool_, scratch) as valid,
    ):
        for number in numbers:
            row, column = rows[number // len(columns)], columns[number % len(columns)]
            window = _window_of(row, column)
            # Only as far as this tile needs, so that the streams have work in the meantime.
            while unread and _comes_before(unread[0], window):
                due = unread.popleft()
                if due.row_off + due.height > row.start:  # or only other ranks need it
                    rgb[due], valid[due] = image.read(due)
            has_data = valid[window]
            if area is not None:  # the model still sees all of a tile that reaches into it
                has_data &= pixels_inside(area, window)
            if has_data.any():
                yield _Tile(row, column, rgb[window], None if has_data.all() else ~has_data)
            else:
                yield _Tile(row, column)


def _comes_before(part: Window, tile: Window) -> bool:
    """Whether a reader going row by row reaches `part` before it has the whole of `tile`."""
    bottom, right = tile.row_off + tile.height, tile.col_off + tile.width
    return part.row_off + part.height < bottom or (part.row_off < bottom and part.col_off < right)


def _batches(tiles: Iterator[_Tile], size: int) -> Iterator[list[_Tile]]:
    while batch := list(islice(tiles, size)):
        yield batch


def _predict(backend: Backend, shape: tuple[int, int], tiles: list[_Tile]) -> list[WeightedTile]:
    inputs = [mirror_out(tile.rgb, shape) for tile in tiles if tile.rgb is not None]
    results = iter(backend(inputs) if inputs else ())
    return [None if tile.rgb is None else _weigh(tile, next(results)) for tile in tiles]


def _weigh(tile: _Tile, probability: NDArray[np.float32]) -> NDArray[np.float32]:
    share = probability[: len(tile.row.weights), : len(tile.column.weights)] * tile.column.weights
    share *= tile.row.weights[:, None]
    if tile.gaps is not None:
        share[tile.gaps] = np.nan
    return share


def mirror_out(rgb: NDArray[np.uint8], shape: tuple[int, int]) -> NDArray[np.uint8]:
    """A scene narrower than a tile is not stretched, to keep its objects' shapes."""
    if rgb.shape[:2] == shape:
        return rgb
    margins = [(0, side - own) for side, own in zip(shape, rgb.shape[:2], strict=True)]
    return np.pad(rgb, [*margins, (0, 0)], "symmetric")
