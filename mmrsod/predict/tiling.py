"""Chooses whether to predict an image whole or in tiles, and lays the tiles out."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from mmrsod.backends.base import Backend
from mmrsod.formats.predict_defaults import MAX_CHIP_SIDE, MAX_TILE, MIN_TILE
from mmrsod.imaging.images import ImageReader
from mmrsod.imaging.rasters import MAX_PIXELS
from mmrsod.predict.options import DEFAULT_TILE, Tiling
from mmrsod.utils.errors import UserError

# A photo that is both longer and more elongated than this is a strip, which is always tiled.
_MAX_PHOTO_SIDE, _MAX_PHOTO_ASPECT = 4096, 3
# Any other large photo may be framed around its subject, as in the benchmarks, or be a survey.
_MAX_FRAMED_SIDE = 4 * DEFAULT_TILE  # the benchmarks' images are up to 2146 pixels wide
_MIN_SUBJECT_FRACTION = 0.0005  # of the photo's area: about 8 x 8 pixels at an input size of 352
_MAX_BLOCK_PIXELS = 4096 * 4096  # GDAL decodes a block whole
_MIN_OVERLAP = 1 / 16  # tiles that only touch leave a seam through the objects between them


class TilePlan(NamedTuple):
    """The tile size chosen for one image."""

    tile: tuple[int, int] | None = None  # height and width; None to predict the image whole
    overlap: float = 0.0
    resolution: float | None = None  # if that is what set the tile size
    is_models_own: bool = False  # whether the size comes from the model's `predict_cfg`

    @property
    def size_text(self) -> str:
        """The tile size, as in "576" or "179 x 90"."""
        assert self.tile
        height, width = self.tile
        return str(width) if width == height else f"{width} x {height}"

    def __str__(self) -> str:
        if self.tile is None:
            return "whole"
        text = f"in tiles of {self.size_text} px"
        if self.resolution:
            text += f" ({self.resolution:.3g} m per pixel of the model's input)"
        return text + (", the model's own tile size" if self.is_models_own else "")


def plan_tiles(backend: Backend, image: ImageReader, tiling: Tiling) -> TilePlan:
    """Choose the tile size: the user's, or else the model's own, or else what suits the image."""
    if tiling.tile == "whole":
        if math.prod(image.shape) > MAX_PIXELS:
            raise UserError(
                f"{image.name} is {image.shape[1]} x {image.shape[0]}, past the limit of "
                f"{MAX_PIXELS:,} pixels for predicting an image whole. Use tiles.",
                "tile",
            )
        return TilePlan()
    if tiling.resolution is not None:
        tile = _tile_at_resolution(tiling.resolution, backend, image, "a resolution")
        return TilePlan(tile, tiling.overlap, float(tiling.resolution))
    if tiling.tile is None:
        own = backend.defaults
        if own.resolution and _has_pixel_size(image):
            tile = _tile_at_resolution(own.resolution, backend, image, "the model's own resolution")
            return TilePlan(tile, tiling.overlap, own.resolution, is_models_own=True)
        if own.tile:  # a smaller image is padded to this size, so that the scale stays the same
            return TilePlan((own.tile, own.tile), tiling.overlap, is_models_own=True)
        if _is_best_predicted_whole(backend, image):
            return TilePlan()
    side = min(int(tiling.tile or DEFAULT_TILE), max(image.shape))
    return TilePlan((side, side), tiling.overlap)


def _is_best_predicted_whole(backend: Backend, image: ImageReader) -> bool:
    """Return whether the image is a chip of a training size, or a photo of a large subject."""
    short, long = sorted(image.shape)
    if short * long > MAX_PIXELS:
        return False
    if long <= max(MAX_CHIP_SIDE, backend.defaults.whole_up_to or 0):
        return True
    if image.raster.is_scene:
        return False
    is_strip = long > max(_MAX_PHOTO_SIDE, _MAX_PHOTO_ASPECT * short)
    return not is_strip and _has_large_object(backend, image)


def _has_large_object(backend: Backend, image: ImageReader) -> bool:
    """Predict the whole photo, and return whether that finds a large object."""
    import cv2  # slow to import

    rgb, valid = image.read()
    mask = (backend([rgb])[0] > (backend.defaults.threshold or 0.5)) & valid
    _, _, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    stats = stats[1:]  # without the background
    is_large = stats[:, cv2.CC_STAT_AREA] >= _MIN_SUBJECT_FRACTION * mask.size
    if max(image.shape) > _MAX_FRAMED_SIDE:  # a smaller object fits in a tile, at full resolution
        lengths = stats[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(axis=1)
        is_large &= lengths > DEFAULT_TILE / 2
    return bool(is_large.any())


def _has_pixel_size(image: ImageReader) -> bool:
    """Return whether the image's pixels have a known size in metres."""
    if not image.raster.georeference:
        return False
    from mmrsod.geo.transform import transformer_for  # pyproj is slow to import

    return transformer_for(image.raster) is not None


def _tile_at_resolution(
    resolution: float, backend: Backend, image: ImageReader, description: str
) -> tuple[int, int]:
    """Return the tile size at which a pixel of the model's input covers `resolution` metres."""
    from mmrsod.geo.transform import PixelTransformer

    if not image.raster.georeference:
        raise UserError(f"{image.name} has no size on the ground. Give the tile in pixels.", "tile")
    input_size = backend.input_size(DEFAULT_TILE, DEFAULT_TILE)
    pixel_size = PixelTransformer(image.raster.georeference, image.shape, image.name).pixel_metres()
    height, width = (
        side * resolution / max(metres, 1e-12)
        for side, metres in zip(input_size, pixel_size, strict=True)
    )
    if not all(MIN_TILE - 0.5 <= side <= MAX_TILE + 0.5 for side in (height, width)):
        raise UserError(
            f"{image.name} has pixels of {pixel_size[1]:.3g} m, so {description} of "
            f"{resolution:g} m means tiles of {round(width, 0):.7g} x "
            f"{round(height, 0):.7g} pixels. They must be {MIN_TILE} to {MAX_TILE}.",
            "tile",
            "resolution",
        )
    return round(height), round(width)


def check_block_size(image: ImageReader) -> None:
    """Refuse a scene whose blocks are too large for it to be read by windows."""
    rows, columns = image.raster.block_shape
    is_photo = math.prod(image.shape) <= MAX_PIXELS and not image.raster.is_scene
    if rows * columns > _MAX_BLOCK_PIXELS and not is_photo:
        raise UserError(
            f"{image.name} is stored in blocks of {columns} x {rows}, past the limit of "
            f"{_MAX_BLOCK_PIXELS:,} pixels. Rewrite it with gdal_translate -of COG."
        )


class Span(NamedTuple):
    """A tile's offset along one axis, and the blending weight of each pixel that it covers."""

    start: int
    weights: NDArray[np.float32]


def tile_offsets(length: int, tile: int, overlap: float) -> list[Span]:
    """Lay evenly spaced tiles along one axis, as few as give the minimum `overlap`.

    The first and last are flush with the ends. The tiles' weights sum to 1 at every pixel.
    """
    tile = min(tile, length)
    stride = max(int(tile * (1 - max(overlap, _MIN_OVERLAP))), 1)
    count = math.ceil((length - tile) / stride) + 1
    starts = np.linspace(0, length - tile, count).round().astype(int).tolist()
    # A Hann window: a tile counts least at its edges, where it lacks context.
    distance_to_edge = np.minimum(np.arange(tile), np.arange(tile)[::-1]) + 0.5
    taper = np.sin(np.pi * distance_to_edge / tile) ** 2
    total = np.zeros(length)
    for start in starts:
        total[start : start + tile] += taper
    return [
        Span(start, (taper / total[start : start + tile]).astype(np.float32)) for start in starts
    ]


class TileGrid(NamedTuple):
    """All tiles of one image, numbered row by row."""

    shape: tuple[int, int]  # of a tile as the model gets it, which may be padded
    rows: list[Span]
    columns: list[Span]
    batch_size: int

    @property
    def numbers(self) -> range:
        """The numbers of all tiles."""
        return range(len(self.rows) * len(self.columns))

    def spans(self, number: int) -> tuple[Span, Span]:
        """Return a tile's row and column."""
        row, column = divmod(number, len(self.columns))
        return self.rows[row], self.columns[column]


def tile_window(row: Span, column: Span) -> Window:
    """Return the window of the image that a tile covers."""
    return Window(column.start, row.start, len(column.weights), len(row.weights))


def pad_symmetric(rgb: NDArray[np.uint8], shape: tuple[int, int]) -> NDArray[np.uint8]:
    """Pad an image to `shape` by mirroring, since stretching would distort its objects."""
    if rgb.shape[:2] == shape:
        return rgb
    extra_rows, extra_columns = shape[0] - rgb.shape[0], shape[1] - rgb.shape[1]
    return np.pad(rgb, [(0, extra_rows), (0, extra_columns), (0, 0)], "symmetric")
