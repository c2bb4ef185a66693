"""One image's probabilities or objects, with no files."""

from collections.abc import Generator
from contextlib import closing
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from mmrsod.backends.base import Backend
from mmrsod.geo.stored_maps import as_levels, certain_level
from mmrsod.imaging.images import ImageReader, Pixels
from mmrsod.predict.options import OutputOptions, Tiling
from mmrsod.predict.tiled import predict_windows
from mmrsod.predict.views import View, choose_view, rules_at

if TYPE_CHECKING:
    from shapely import Geometry

    from mmrsod.geo.objects import Objects


def predict_array(backend: Backend, image: ImageReader, tiling: Tiling) -> NDArray[np.float32]:
    """H x W probabilities, with NaN where the image has no data."""
    result = np.empty(image.shape, np.float32)
    for window, probability in _windows(backend, image, choose_view(backend, image, tiling), None):
        result[window.toslices()] = probability
    return result


def find_in_image(
    backend: Backend,
    image: ImageReader,
    tiling: Tiling,
    options: OutputOptions,
    area: "Geometry | None" = None,
) -> "Objects":
    """The objects that `predict` would write, for an image of any size. `area` is in its pixels."""
    from mmrsod.geo.locating import locator_of  # pyproj and shapely are slow to import
    from mmrsod.geo.polygons import find_objects

    view, certain = choose_view(backend, image, tiling), certain_level(image.raster)
    locator, rules = locator_of(image.raster), rules_at(view, backend, image, options)
    with closing(_windows(backend, image, view, area)) as windows:
        levels = ((window, as_levels(probability, certain)) for window, probability in windows)
        return find_objects(levels, certain, image.shape, locator, rules)


def read_whole(image: ImageReader, area: "Geometry | None") -> Pixels:
    """What lies outside the area is not valid, but is there for the model to see."""
    rgb, valid = image.read()
    if area is None:
        return Pixels(rgb, valid)
    from mmrsod.geo.areas import pixels_inside

    return Pixels(rgb, valid & pixels_inside(area, Window(0, 0, *image.shape[::-1])))


def predict_whole(backend: Backend, images: list[Pixels]) -> list[NDArray[np.float32]]:
    """One batch. An image with nothing valid is not predicted."""
    due = [rgb for rgb, valid in images if valid.any()]
    predicted = iter(backend(due) if due else ())
    results = []
    for _, valid in images:
        results.append(next(predicted) if valid.any() else np.empty(valid.shape, np.float32))
        results[-1][~valid] = np.nan
    return results


def _windows(
    backend: Backend, image: ImageReader, view: View, area: "Geometry | None"
) -> Generator[tuple[Window, NDArray[np.float32]], None, None]:
    if view.tile:
        yield from predict_windows(backend, image, view, area)
    else:
        yield Window(0, 0, *image.shape[::-1]), predict_whole(backend, [read_whole(image, area)])[0]
