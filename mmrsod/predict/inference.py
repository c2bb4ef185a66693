"""Runs the model on an open image, whole or in blended tiles, and writes no results.

Throughout, `area` is a geometry in the image's pixels or None, and `scratch` is a folder for
temporary files. Probabilities are NaN where the image has no data, and outside the area. They are
H x W, or H x W x K for a model that tells K classes apart, as `Backend.__call__` returns them.
"""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial, reduce
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from mmrsod.backends.base import Backend
from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.geo.stored_maps import probability_scale, quantize
from mmrsod.imaging.images import ImageReader, Pixels
from mmrsod.imaging.rasters import iter_windows, window_shape
from mmrsod.predict.options import OutputOptions, Tiling
from mmrsod.predict.row_buffer import row_buffer
from mmrsod.predict.tiling import (
    Span,
    TileGrid,
    TilePlan,
    check_block_size,
    pad_symmetric,
    plan_tiles,
    tile_offsets,
    tile_window,
)
from mmrsod.utils.progress import with_progress

if TYPE_CHECKING:
    from shapely import Geometry

    from mmrsod.geo.objects import Objects

_OUTPUT_WINDOW_SHAPE = 64, 4096  # small enough for a core's cache

# A tile's probabilities times its blending weights, or None if the tile has no data at all.
WeightedTile = NDArray[np.float32] | None
# `predict_tiles`, or its stand-in that shares the tiles between processes.
TilePredictor = Callable[..., Generator[WeightedTile, None, None]]


def predict_array(
    backend: Backend, image: ImageReader, tiling: Tiling, by_class: bool = False
) -> NDArray[np.float32]:
    """Return an image's H x W probabilities, or with `by_class` the backend's H x W x K."""
    result = np.empty(image.shape + (_class_axis(backend) if by_class else ()), np.float32)
    for window, probability in predict_windows(backend, image, plan_tiles(backend, image, tiling)):
        result[window.toslices()] = probability if by_class else object_probability(probability)
    return result


def predict_objects(
    backend: Backend,
    image: ImageReader,
    tiling: Tiling,
    options: OutputOptions,
    area: "Geometry | None" = None,
) -> "Objects":
    """Return the objects that `predict` would write, for an image of any size."""
    from mmrsod.geo.polygons import find_objects
    from mmrsod.geo.transform import transformer_for  # pyproj and shapely are slow to import

    plan = plan_tiles(backend, image, tiling)
    object_filter = options.apply_to(model_filter(backend, image, plan))
    scale, transformer = probability_scale(image.raster), transformer_for(image.raster)
    with closing(predict_8_bit_windows(backend, image, plan, area)) as windows:
        return find_objects(windows, scale, image.shape, transformer, object_filter)


def predict_8_bit_windows(
    backend: Backend, image: ImageReader, plan: TilePlan, area: "Geometry | None" = None
) -> Generator[tuple[Window, NDArray[np.uint8]], None, None]:
    """Yield the windows that `find_objects` takes, at the image's `probability_scale`."""
    scale = probability_scale(image.raster)
    with closing(predict_windows(backend, image, plan, area)) as windows:
        for window, probability in windows:
            yield window, to_8_bit(probability, scale)


def object_probability(probability: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the H x W probabilities of all classes together, which is 1 - P(background)."""
    if probability.ndim == 2:
        return probability
    # Channel by channel, since NumPy is slow to reduce a short last axis.
    return np.minimum(reduce(np.add, np.moveaxis(probability, -1, 0)), 1)


def to_8_bit(
    probability: NDArray[np.float32], scale: int, nodata: int | None = None
) -> NDArray[np.uint8]:
    """Return H x W values from 0 to `scale`, or 2 x H x W with each pixel's class, from 1, second.

    NaN becomes `nodata` if that is given, and otherwise a probability of 0.
    """
    total = object_probability(probability)
    values = quantize(total, scale)
    if probability.ndim == 3:
        values = np.stack([values, probability.argmax(axis=-1).astype(np.uint8) + 1])
    if nodata is not None:
        np.copyto(values, nodata, where=np.isnan(total))
    return values


def model_filter(backend: Backend, image: ImageReader, plan: TilePlan) -> ObjectFilter:
    """Return the model's own settings for finding objects, with sizes in this image's pixels.

    A model states its sizes in pixels of its input, so they grow with the tile size.
    """
    defaults, scale = backend.defaults, 1.0
    if defaults.min_pixels or defaults.min_unsure_pixels or defaults.min_distance:
        shape = plan.tile or image.shape
        scale = math.prod(shape) / math.prod(backend.input_size(*shape))
    return ObjectFilter(
        defaults.threshold or ObjectFilter.threshold,
        min_pixels=round((defaults.min_pixels or 0.0) * scale, 3),
        min_unsure_pixels=round((defaults.min_unsure_pixels or 0.0) * scale, 3),
        shape=defaults.shape or ObjectFilter.shape,
        core=defaults.core or ObjectFilter.core,
        min_distance=round((defaults.min_distance or 0.0) * math.sqrt(scale), 3),
        classes=backend.classes,
    )


def predict_windows(
    backend: Backend,
    image: ImageReader,
    plan: TilePlan,
    area: "Geometry | None" = None,
    scratch: Path | None = None,
    tile_predictor: TilePredictor | None = None,
) -> Generator[tuple[Window, NDArray[np.float32]], None, None]:
    """Yield windows that cover the image once, top to bottom, each with its probabilities."""
    if plan.tile is None:
        (probability,) = predict_whole(backend, [read_whole(image, area)])
        yield full_window(image), probability
        return
    check_block_size(image)
    rows = tile_offsets(image.shape[0], plan.tile[0], plan.overlap)
    columns = tile_offsets(image.shape[1], plan.tile[1], plan.overlap)
    grid = TileGrid(plan.tile, rows, columns, backend.batch_size_for(math.prod(plan.tile)))
    tile_predictor = tile_predictor or predict_tiles
    with closing(tile_predictor(backend, image, grid, area, scratch)) as tiles:
        yield from _blend_tiles(tiles, grid, image, _class_axis(backend), scratch)


def full_window(image: ImageReader) -> Window:
    """Return the window that covers the whole image."""
    height, width = image.shape
    return Window(0, 0, width, height)


def read_whole(image: ImageReader, area: "Geometry | None") -> Pixels:
    """Read a whole image. Pixels outside the area are not valid, but the model still sees them."""
    rgb, valid = image.read()
    if area is None:
        return Pixels(rgb, valid)
    from mmrsod.geo.geometry import pixels_inside  # shapely is slow to import

    return Pixels(rgb, valid & pixels_inside(area, full_window(image)))


def predict_whole(backend: Backend, images: list[Pixels]) -> list[NDArray[np.float32]]:
    """Predict whole images as one batch. An image with no valid pixel is not given to the model."""
    batch = [rgb for rgb, valid in images if valid.any()]
    predicted = iter(backend(batch) if batch else ())
    probabilities = []
    for _, valid in images:
        shape = valid.shape + _class_axis(backend)
        probability = next(predicted) if valid.any() else np.empty(shape, np.float32)
        probability[~valid] = np.nan
        probabilities.append(probability)
    return probabilities


def _class_axis(backend: Backend) -> tuple[int, ...]:
    """Return what follows the height and the width in the shape of a backend's probabilities."""
    return (len(backend.classes),) if backend.classes else ()


class _Tile(NamedTuple):
    """A tile that has been read."""

    row: Span
    column: Span
    rgb: NDArray[np.uint8] | None = None  # None if no pixel is valid
    invalid: NDArray[np.bool_] | None = None  # None unless only some pixels are valid


def predict_tiles(
    backend: Backend,
    image: ImageReader,
    grid: TileGrid,
    area: "Geometry | None",
    scratch: Path | None,
    numbers: Iterable[int] | None = None,
) -> Generator[WeightedTile, None, None]:
    """Predict all tiles in order, or only those with these ascending `numbers`."""
    tiles = _read_tiles(image, grid, grid.numbers if numbers is None else numbers, area, scratch)
    predict_batch = partial(_predict_batch, backend, grid.shape)
    batch_pixels = grid.batch_size * math.prod(grid.shape)
    batches = backend.map(predict_batch, _batched(tiles, grid.batch_size), batch_pixels)
    with closing(batches):
        for batch in batches:
            yield from batch


def _read_tiles(
    image: ImageReader,
    grid: TileGrid,
    numbers: Iterable[int],
    area: "Geometry | None",
    scratch: Path | None,
) -> Iterator[_Tile]:
    """Yield tiles from a buffer of rows, so that each block of the file is decoded only once."""
    height, width = image.shape
    tile_height, tile_width = len(grid.rows[0].weights), len(grid.columns[0].weights)
    read_shape = window_shape(image.raster)
    unread = deque(iter_windows(image.shape, *read_shape))
    if area is not None:
        from mmrsod.geo.geometry import (
            intersects_window,  # shapely is slow to import
            pixels_inside,  # shapely is slow to import
        )

        margin = max(tile_height, tile_width)
        unread = deque(block for block in unread if intersects_window(area, block, margin))
    buffer_height = min(tile_height + read_shape[0], height)
    with (
        row_buffer((buffer_height, width, 3), np.uint8, scratch) as rgb_rows,
        row_buffer((buffer_height, width), np.bool_, scratch) as valid_rows,
    ):
        for number in numbers:
            row, column = grid.spans(number)
            window = tile_window(row, column)
            # Read only as far as this tile needs, so that the model has work in the meantime.
            while unread and _is_read_before(unread[0], window):
                block = unread.popleft()
                if block.row_off + block.height > row.start:  # else only other ranks need it
                    rgb_rows[block], valid_rows[block] = image.read(block)
            valid = valid_rows[window]
            if area is not None:  # the model still sees all of a tile that reaches into the area
                valid &= pixels_inside(area, window)
            if valid.any():
                yield _Tile(row, column, rgb_rows[window], None if valid.all() else ~valid)
            else:
                yield _Tile(row, column)


def _is_read_before(block: Window, tile: Window) -> bool:
    """Return whether reading row by row reaches `block` before all of `tile` has been read."""
    bottom, right = tile.row_off + tile.height, tile.col_off + tile.width
    if block.row_off + block.height < bottom:
        return True
    return block.row_off < bottom and block.col_off < right


def _batched(tiles: Iterator[_Tile], size: int) -> Iterator[list[_Tile]]:
    while batch := list(islice(tiles, size)):
        yield batch


def _predict_batch(
    backend: Backend, shape: tuple[int, int], tiles: list[_Tile]
) -> list[WeightedTile]:
    """Predict the tiles that have data, padded to `shape`, and weight them for blending."""
    batch = [pad_symmetric(tile.rgb, shape) for tile in tiles if tile.rgb is not None]
    predicted = iter(backend(batch) if batch else ())
    return [None if tile.rgb is None else _apply_weights(tile, next(predicted)) for tile in tiles]


def _apply_weights(tile: _Tile, probability: NDArray[np.float32]) -> NDArray[np.float32]:
    """Crop a tile's padding, and multiply it by its blending weights."""
    unpadded = probability[: len(tile.row.weights), : len(tile.column.weights)]
    class_axis = (1,) * (probability.ndim - 2)
    weighted = unpadded * tile.column.weights.reshape(-1, *class_axis)
    weighted *= tile.row.weights.reshape(-1, 1, *class_axis)
    if tile.invalid is not None:
        weighted[tile.invalid] = np.nan
    return weighted


def _blend_tiles(
    tiles: Iterator[WeightedTile],
    grid: TileGrid,
    image: ImageReader,
    class_axis: tuple[int, ...],
    scratch: Path | None,
) -> Iterator[tuple[Window, NDArray[np.float32]]]:
    """Sum the weighted tiles, and yield each window as soon as no later tile reaches it."""
    height, width = image.shape
    pending = deque(iter_windows(image.shape, *_OUTPUT_WINDOW_SHAPE))
    next_row_starts = [row.start for row in grid.rows[1:]] + [height]
    rows = zip(grid.rows, next_row_starts, strict=True)
    buffer_height = min(grid.shape[0] + _OUTPUT_WINDOW_SHAPE[0], height)
    with row_buffer((buffer_height, width, *class_axis), np.float32, scratch) as sums:
        for row, next_start in with_progress(rows, len(grid.rows), f"{image.name}, rows of tiles"):
            for column, tile in zip(grid.columns, islice(tiles, len(grid.columns)), strict=True):
                sums.add(tile_window(row, column), np.nan if tile is None else tile)
            while pending and pending[0].row_off + pending[0].height <= next_start:
                window = pending.popleft()
                probability = sums.pop(window)
                yield window, probability.clip(0, 1, out=probability)
