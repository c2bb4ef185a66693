"""The pixels on which an int8 graph is calibrated: those that `predict` would give it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from mmrsod.backends.base import Backend
from mmrsod.geo.tiling import spans
from mmrsod.imaging.images import ImageReader, open_image
from mmrsod.predict.options import Tiling
from mmrsod.predict.tiled import mirror_out
from mmrsod.predict.views import choose_view
from mmrsod.utils.errors import UserError

_TILES = 100


def calibration_views(
    backend: Backend, paths: Sequence[Path], bands: Sequence[int] | None
) -> Iterator[NDArray[np.uint8]]:
    """Tiles where the model has a view of its own, and otherwise each image whole."""
    tiling, count = Tiling(bands=bands), 0
    has_own_view = backend.defaults.tile or backend.defaults.resolution
    for path in paths:
        with open_image(path, tiling.bands_with(backend.defaults)) as image:
            view = choose_view(backend, image, tiling) if has_own_view else None
            if view and view.is_models_own and view.tile:
                views = _some_tiles(image, view.tile, max(_TILES // len(paths), 1))
            else:
                views = [image.read().rgb]
        count += len(views)
        yield from views
    if paths and not count:
        raise UserError(f"The images in {paths[0].parent} hold no data to calibrate on.", "int8")


def _some_tiles(image: ImageReader, shape: tuple[int, int], count: int) -> list[NDArray[np.uint8]]:
    rows, columns = (spans(*sides, 0) for sides in zip(image.shape, shape, strict=True))
    tiles = []
    for index in np.random.default_rng(0).permutation(len(rows) * len(columns)).tolist():
        row, column = rows[index // len(columns)], columns[index % len(columns)]
        window = Window(column.start, row.start, len(column.weights), len(row.weights))
        rgb, valid = image.read(window)
        if valid.any():
            tiles.append(mirror_out(rgb, shape))
        if len(tiles) == count:
            break
    return tiles
