"""Whether the model sees an image whole or in tiles, and how large those are."""

import math
from typing import NamedTuple

import numpy as np

from mmrsod.backends.base import Backend
from mmrsod.formats.predict_defaults import MAX_TILE, MIN_TILE
from mmrsod.geo.object_rules import ObjectRules
from mmrsod.imaging.images import ImageReader
from mmrsod.imaging.rasters import MAX_PIXELS
from mmrsod.predict.options import DEFAULT_TILE, OutputOptions, Tiling
from mmrsod.utils.errors import UserError

# A scene is as large as its area, unless it is a chip such as a model is trained on. A larger photo
# may be framed around its subject, as in the benchmarks, or be a survey of small objects.
MAX_WHOLE_STRIP_SIDE, MAX_WHOLE_SCENE_SIDE = 4096, 1024
_MAX_FRAMED_SIDE = 4 * DEFAULT_TILE  # the benchmarks' images are up to 2146 pixels wide
_MIN_SUBJECT_SHARE = 0.0005  # of the photo's area: about 8 x 8 pixels of an input of 352
_MAX_PHOTO_ASPECT = 3  # anything longer is a strip
_MAX_BLOCK_PIXELS = 4096 * 4096  # GDAL decodes a block whole


class View(NamedTuple):
    """How the model sees one image."""

    tile: tuple[int, int] | None = None  # height and width; None for the whole image
    overlap: float = 0.0
    resolution: float | None = None  # where that set the tile
    is_models_own: bool = False

    def __str__(self) -> str:
        if self.tile is None:
            return "whole"
        height, width = self.tile
        text = f"in tiles of {width if width == height else f'{width} x {height}'} px"
        if self.resolution:
            text += f" ({self.resolution:.3g} m per pixel of the model's input)"
        return text + (", the model's own view" if self.is_models_own else "")


def choose_view(backend: Backend, image: ImageReader, tiling: Tiling) -> View:
    """The user's view, or else the model's own, or else what suits the image."""
    own = backend.defaults
    if tiling.tile == "whole":
        if math.prod(image.shape) > MAX_PIXELS:
            raise UserError(
                f"{image.name} is {image.shape[1]} x {image.shape[0]}, past the limit of "
                f"{MAX_PIXELS:,} pixels for what is seen whole. Take it in tiles.",
                "tile",
            )
        return View()
    if tiling.resolution is not None:
        tile = _tile_at(tiling.resolution, backend, image, "a resolution")
        return View(tile, tiling.overlap, float(tiling.resolution))
    if tiling.tile is None:
        if own.resolution and _has_size_on_ground(image):
            tile = _tile_at(own.resolution, backend, image, "the model's own resolution")
            return View(tile, tiling.overlap, own.resolution, is_models_own=True)
        if own.tile:  # not cut down to a small image, which is mirrored out so that the scale holds
            return View((own.tile, own.tile), tiling.overlap, is_models_own=True)
        if _suits_whole_view(backend, image):
            return View()
    side = min(int(tiling.tile or DEFAULT_TILE), max(image.shape))
    return View((side, side), tiling.overlap)


def rules_at(
    view: View, backend: Backend, image: ImageReader, options: OutputOptions
) -> ObjectRules:
    """The model's least object is in pixels of its input, so its size here follows the view."""
    defaults, seen = backend.defaults, view.tile or image.shape
    own = ObjectRules(defaults.threshold or ObjectRules().threshold)
    if defaults.min_pixels or defaults.min_unsure_pixels:
        scale = math.prod(seen) / math.prod(backend.input_size(*seen))
        own = own._replace(
            min_pixels=round((defaults.min_pixels or 0.0) * scale, 3),
            min_unsure_pixels=round((defaults.min_unsure_pixels or 0.0) * scale, 3),
        )
    return options.rules_over(own)


def check_is_readable_by_windows(image: ImageReader) -> None:
    rows, columns = image.raster.block_shape
    is_photo = image.shape[0] * image.shape[1] <= MAX_PIXELS and not image.raster.is_scene
    if rows * columns > _MAX_BLOCK_PIXELS and not is_photo:
        raise UserError(
            f"{image.name} is stored in blocks of {columns} x {rows}, past the limit of "
            f"{_MAX_BLOCK_PIXELS:,} pixels. Rewrite it with gdal_translate -of COG."
        )


def _suits_whole_view(backend: Backend, image: ImageReader) -> bool:
    short, long = sorted(image.shape)
    if long <= MAX_WHOLE_SCENE_SIDE:
        return True
    if image.raster.is_scene or short * long > MAX_PIXELS:
        return False
    is_strip = long > max(MAX_WHOLE_STRIP_SIDE, _MAX_PHOTO_ASPECT * short)
    return not is_strip and _shows_a_subject(backend, image)


def _shows_a_subject(backend: Backend, image: ImageReader) -> bool:
    """Predict the whole photo, and return whether it has an object that suits that view."""
    import cv2  # slow to import

    rgb, valid = image.read()
    found = (backend([rgb])[0] > (backend.defaults.threshold or 0.5)) & valid
    boxes = cv2.connectedComponentsWithStats(found.view(np.uint8))[2][1:]
    is_subject = boxes[:, cv2.CC_STAT_AREA] >= _MIN_SUBJECT_SHARE * found.size
    if max(image.shape) > _MAX_FRAMED_SIDE:  # a smaller object fits in a tile, at full resolution
        is_subject &= (
            boxes[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(axis=1) > DEFAULT_TILE / 2
        )
    return bool(is_subject.any())


def _has_size_on_ground(image: ImageReader) -> bool:
    if not image.raster.georeference:
        return False
    from mmrsod.geo.locating import locator_of  # pyproj is slow to import

    return locator_of(image.raster) is not None


def _tile_at(
    resolution: float, backend: Backend, image: ImageReader, called: str
) -> tuple[int, int]:
    from mmrsod.geo.locating import Locator

    if not image.raster.georeference:
        raise UserError(f"{image.name} has no size on the ground. Give the tile in pixels.", "tile")
    seen = backend.input_size(DEFAULT_TILE, DEFAULT_TILE)
    metres = Locator(image.raster.georeference, image.shape, image.name).pixel_metres()
    height, width = (
        side * resolution / max(pixel, 1e-12) for side, pixel in zip(seen, metres, strict=True)
    )
    if not all(MIN_TILE - 0.5 <= side <= MAX_TILE + 0.5 for side in (height, width)):
        raise UserError(
            f"{image.name} has pixels of {metres[1]:.3g} m, so {called} of "
            f"{resolution:g} m means tiles of {round(width, 0):.7g} x "
            f"{round(height, 0):.7g} pixels. They must be {MIN_TILE} to {MAX_TILE}.",
            "tile",
            "resolution",
        )
    return round(height), round(width)
