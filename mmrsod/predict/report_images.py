"""Draws the images of the report: each input as JPEG tiles to zoom into, and thumbnails."""

import io
import math
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from markupsafe import Markup
from numpy.typing import NDArray
from PIL import Image
from rasterio.windows import Window, union

from mmrsod.imaging.images import ImageReader
from mmrsod.imaging.rasters import iter_windows, window_shape
from mmrsod.imaging.sources import open_raster
from mmrsod.predict.object_images import Colour, draw_objects
from mmrsod.predict.overlays import read_predicted, read_preview, valid_window
from mmrsod.visualization.drawing import draw_outlines
from mmrsod.visualization.html import data_url, img_tag

_TILE_SIDE = 1024  # also the side of the overview, which is shown until the reader zooms in
_THUMBNAIL_SIDE = 128
_JPEG_QUALITIES = (85, 70, 50, 30, 15, 5)


def predicted_extent(map_path: Path) -> Window | None:
    """Return the window that bounds a map's data, or None if it has none."""
    with open_raster(map_path) as raster:
        windows = iter_windows(raster.shape, *window_shape(raster))
        parts = [valid_window(raster.read([1], window)[1][0], window) for window in windows]
    parts = [part for part in parts if part]
    return union(*parts).round_offsets().round_lengths() if parts else None


class Preview:
    """A window of an open image, held in memory at a reduced size.

    Args:
        image: The image.
        extent: The window.
        step: The factor by which its sides shrink.
        area_map: The map of an image that was predicted only inside an area. The rest is dimmed.
    """

    def __init__(
        self, image: ImageReader, extent: Window, step: int, area_map: Path | None
    ) -> None:
        self._image, self._extent, self._step = image, extent, step
        with ExitStack() as stack:
            saliency = stack.enter_context(open_raster(area_map)) if area_map else None

            def read(part: Window) -> NDArray[np.uint8]:
                return read_predicted(image, saliency, part) if saliency else image.read(part).rgb

            self._rgb = read_preview(image.raster, read, step, extent)

    def encode_tiles(
        self, outlines: Sequence[tuple[shapely.Geometry, Colour]], bytes_per_pixel: float
    ) -> list[dict[str, Any]]:
        """Return an overview and then the tiles, as the attributes of SVG images.

        A small preview is a single image. `outlines` are drawn into the pixels.
        """
        height, width = self._rgb.shape[:2]
        whole, tree = Window(0, 0, width, height), shapely.STRtree([each for each, _ in outlines])
        colours = [colour for _, colour in outlines]
        if max(height, width) <= 2 * _TILE_SIDE:
            return [self._encode(whole, self._draw(whole, tree, colours), bytes_per_pixel)]

        factor = 2 ** math.ceil(math.log2(max(height, width) / _TILE_SIDE))
        factor = min(factor, _TILE_SIDE)  # so that it divides the side of a tile
        overview = Image.new("RGB", (math.ceil(width / factor), math.ceil(height / factor)))
        tiles = []
        for window in iter_windows((height, width), _TILE_SIDE, _TILE_SIDE):
            tile = self._draw(window, tree, colours)
            overview.paste(
                tile.reduce(factor), (window.col_off // factor, window.row_off // factor)
            )
            tiles.append(self._encode(window, tile, bytes_per_pixel))
        return [self._encode(whole, overview, bytes_per_pixel), *tiles]

    def _bounds(self, window: Window) -> tuple[int, int, int, int]:
        """Return the left, top, right and bottom in the image of a window of the preview."""
        left = self._extent.col_off + window.col_off * self._step
        top = self._extent.row_off + window.row_off * self._step
        return left, top, left + window.width * self._step, top + window.height * self._step

    def _draw(
        self, window: Window, outlines: shapely.STRtree, colours: list[Colour]
    ) -> Image.Image:
        rgb, bounds = self._rgb[window.toslices()], self._bounds(window)
        # An outline may span all tiles. Where it is cut, the cut lies outside this one.
        around = shapely.box(*bounds).buffer(4 * self._step).bounds
        near = outlines.query(shapely.box(*around))
        visible = shapely.clip_by_rect(outlines.geometries[near], *around)
        visible = shapely.transform(visible, lambda points: (points - bounds[:2]) / self._step)
        image = Image.fromarray(rgb)
        draw_objects(image, visible, [colours[index] for index in near])
        return image

    def _encode(self, window: Window, tile: Image.Image, bytes_per_pixel: float) -> dict[str, Any]:
        """Encode a tile at the best JPEG quality that is within its share of the page's size."""
        for quality in _JPEG_QUALITIES:
            jpeg = io.BytesIO()
            tile.save(jpeg, "jpeg", quality=quality, optimize=True)
            if jpeg.tell() <= bytes_per_pixel * tile.width * tile.height:
                break
        left, top, right, bottom = self._bounds(window)
        href = data_url(jpeg.getvalue(), "jpeg")
        return dict(x=left, y=top, width=right - left, height=bottom - top, href=href)

    def thumbnail(self, outline: shapely.Geometry) -> Markup:
        """Return an `<img>` of an object's outline on a square crop around it."""
        left, top, right, bottom = outline.bounds
        side = max(round(1.5 * max(right - left, bottom - top)), 48)
        centre = np.array([left + right, top + bottom]) / 2
        if self._step == 1 or side >= _THUMBNAIL_SIDE * self._step:
            centre = (centre - (self._extent.col_off, self._extent.row_off)) / self._step
            window = _square_window(centre, side // self._step, self._rgb.shape)
            rgb, bounds = self._rgb[window.toslices()], self._bounds(window)
        else:  # the preview is too coarse
            window = _square_window(centre, side, self._image.shape)
            (top, bottom), (left, right) = window.toranges()
            rgb, bounds = self._image.read(window).rgb, (left, top, right, bottom)
        drawn = draw_outlines(rgb, bounds, [outline], _THUMBNAIL_SIDE, tint=0)
        return img_tag(drawn, "", "jpeg", quality=80, subsampling=0)  # thin lines keep their colour


def _square_window(centre: NDArray, side: int, shape: tuple[int, ...]) -> Window:
    """Return a square around the point x, y, moved and cut to lie inside an image."""
    size = np.minimum(side, shape[1::-1])
    corner = np.clip(centre - size / 2, 0, shape[1::-1] - size).astype(int)
    return Window(*corner.tolist(), *size.tolist())
