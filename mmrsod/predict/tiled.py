"""Predicts an image in overlapping tiles, and blends them."""

import math
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial
from itertools import chain, islice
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
from mmrsod.predict.repeats import Repeat, Repeats
from mmrsod.predict.sharing import Model, map_on_ranks
from mmrsod.predict.views import View, check_is_readable_by_windows
from mmrsod.utils.progress import with_progress
from mmrsod.utils.ranks import Ranks

if TYPE_CHECKING:
    from shapely import Geometry

RESULT_SHAPE = 64, 4096  # results come in windows on this grid, which fit in a core's cache


class _Tile(NamedTuple):
    row: Span
    column: Span
    rgb: NDArray[np.uint8] | None = None  # None where the model need not see it
    gaps: NDArray[np.bool_] | None = None  # None unless only a part of it has data
    repeat: Repeat | None = None

    @property
    def window(self) -> Window:
        return _window_of(self.row, self.column)


def _window_of(row: Span, column: Span) -> Window:
    return Window(column.start, row.start, len(column.weights), len(row.weights))


def predict_windows(
    backend: Backend,
    image: ImageReader,
    view: View,
    area: "Geometry | None" = None,
    scratch: Path | None = None,
    ranks: Ranks | None = None,
) -> Generator[tuple[Window, NDArray[np.float32]], None, None]:
    """Yield every pixel's probability once, top to bottom; NaN for no data and outside `area`."""
    check_is_readable_by_windows(image)
    height, width = image.shape
    shape = view.tile or image.shape
    rows = spans(height, shape[0], view.overlap)
    columns = spans(width, shape[1], view.overlap)
    batch_size = backend.batch_size_for(math.prod(shape))
    batches = _batches(_cut_tiles(image, rows, columns, area, scratch), batch_size)
    unfinished = deque(cover(image.shape, *RESULT_SHAPE))
    next_tops = [row.start for row in rows[1:]] + [height]
    sum_rows = min(shape[0] + RESULT_SHAPE[0], height)
    predict, batch_pixels = partial(_predict, shape), batch_size * math.prod(shape)
    if ranks:
        results = map_on_ranks(ranks, backend, predict, batches, batch_pixels)
    else:
        results = backend.map(partial(predict, backend), batches, batch_pixels)
    with rolling_rows((sum_rows, width), np.float32, scratch) as sums, closing(results):
        predicted = chain.from_iterable(results)
        for next_top in with_progress(next_tops, len(rows), f"{image.name}, rows of tiles"):
            for tile, seen in islice(predicted, len(columns)):
                sums.add(tile.window, _share_of(tile, seen))
            while unfinished and unfinished[0].row_off + unfinished[0].height <= next_top:
                window = unfinished.popleft()
                probability = sums.pop(window)
                yield window, probability.clip(0, 1, out=probability)


def _cut_tiles(
    image: ImageReader,
    rows: list[Span],
    columns: list[Span],
    area: "Geometry | None",
    scratch: Path | None,
) -> Iterator[_Tile]:
    height, width = image.shape
    read_shape = window_shape(image.raster)
    unread = deque(cover(image.shape, *read_shape))
    if area is not None:
        from mmrsod.geo.areas import comes_near, pixels_inside  # shapely is slow to import

        reach = max(len(rows[0].weights), len(columns[0].weights))
        unread = deque(part for part in unread if comes_near(area, part, reach))
    held = min(len(rows[0].weights) + read_shape[0], height)
    repeats = Repeats(len(rows[0].weights) * len(columns[0].weights))
    with (
        rolling_rows((held, width, 3), np.uint8, scratch) as rgb,
        rolling_rows((held, width), np.bool_, scratch) as valid,
    ):
        for row in rows:
            for column in columns:
                window = _window_of(row, column)
                # Only as far as this tile needs, so that the streams have work in the meantime.
                while unread and _comes_before(unread[0], window):
                    due = unread.popleft()
                    rgb[due], valid[due] = image.read(due)
                has_data = valid[window]
                if area is not None:  # the model still sees all of a tile that reaches into it
                    has_data &= pixels_inside(area, window)
                if not has_data.any():
                    yield _Tile(row, column)
                    continue
                pixels, gaps = rgb[window], None if has_data.all() else ~has_data
                repeat = repeats.add(pixels)
                is_known = repeat is not None and repeat.tiles > 1
                yield _Tile(row, column, None if is_known else pixels, gaps, repeat)


def _comes_before(part: Window, tile: Window) -> bool:
    """Whether a reader going row by row reaches `part` before it has the whole of `tile`."""
    bottom, right = tile.row_off + tile.height, tile.col_off + tile.width
    return part.row_off + part.height < bottom or (part.row_off < bottom and part.col_off < right)


def _batches(tiles: Iterator[_Tile], size: int) -> Iterator[list[_Tile]]:
    while batch := list(islice(tiles, size)):
        yield batch


def _predict(
    shape: tuple[int, int], model: Model, tiles: list[_Tile]
) -> list[tuple[_Tile, NDArray[np.float32] | None]]:
    """Each tile without its pixels, and its probability if the model had to see it."""
    inputs = [mirror_out(tile.rgb, shape) for tile in tiles if tile.rgb is not None]
    results = iter(model(inputs) if inputs else ())
    return [
        (tile._replace(rgb=None), None if tile.rgb is None else next(results)) for tile in tiles
    ]


def _share_of(tile: _Tile, probability: NDArray[np.float32] | None) -> NDArray[np.float32] | float:
    """What it adds to the blend. Tiles come here in order, so a repeat's first comes first."""
    if tile.repeat:
        if probability is not None:
            tile.repeat.probability = probability.copy()  # a view would keep its whole batch
        probability = tile.repeat.probability
    if probability is None:
        return np.nan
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
