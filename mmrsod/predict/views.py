"""Whether the model sees an image whole or in tiles, and how large those are."""

from mmrsod.backends.base import Backend
from mmrsod.imaging.images import ImageReader
from mmrsod.imaging.rasters import MAX_PIXELS
from mmrsod.predict.options import DEFAULT_TILE, MAX_TILE, MIN_TILE, Tiling
from mmrsod.utils.errors import UserError

# A photo is framed around its subject, as in the benchmarks. A scene is as large as its area,
# unless it is a chip such as a model is trained on.
MAX_WHOLE_PHOTO_SIDE, MAX_WHOLE_SCENE_SIDE = 4096, 1024
_MAX_BLOCK_PIXELS = 4096 * 4096  # GDAL decodes a block whole


def is_taken_whole(image: ImageReader, tiling: Tiling) -> bool:
    side = max(image.shape)
    if tiling.is_asked_for or side > MAX_WHOLE_PHOTO_SIDE:
        return False
    return side <= MAX_WHOLE_SCENE_SIDE or not image.raster.is_scene


def check_is_readable_by_windows(image: ImageReader) -> None:
    rows, columns = image.raster.block_shape
    is_photo = image.shape[0] * image.shape[1] <= MAX_PIXELS and not image.raster.is_scene
    if rows * columns > _MAX_BLOCK_PIXELS and not is_photo:
        raise UserError(
            f"{image.name} is stored in blocks of {columns} x {rows}, past the limit of "
            f"{_MAX_BLOCK_PIXELS:,} pixels. Rewrite it with gdal_translate -of COG."
        )


def tile_shape(backend: Backend, image: ImageReader, tiling: Tiling) -> tuple[int, int]:
    if tiling.resolution is None:
        side = min(tiling.side, max(image.shape))
        return side, side
    from mmrsod.geo.locating import Locator  # pyproj is slow to import

    if not image.raster.georeference:
        raise UserError(f"{image.name} has no size on the ground. Give the tile in pixels.", "tile")
    seen = backend.input_size(DEFAULT_TILE, DEFAULT_TILE)
    metres = Locator(image.raster.georeference, image.shape, image.name).pixel_metres()
    height, width = (
        side * tiling.resolution / max(pixel, 1e-12)
        for side, pixel in zip(seen, metres, strict=True)
    )
    if not all(MIN_TILE - 0.5 <= side <= MAX_TILE + 0.5 for side in (height, width)):
        raise UserError(
            f"{image.name} has pixels of {metres[1]:.3g} m, so a resolution of "
            f"{tiling.resolution:g} m means tiles of {round(width, 0):.7g} x "
            f"{round(height, 0):.7g} pixels. They must be {MIN_TILE} to {MAX_TILE}."
        )
    return round(height), round(width)
