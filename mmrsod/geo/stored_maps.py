"""The 8-bit levels in which a map is stored, from which its objects are found."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from mmrsod.geo.object_rules import ObjectRules
from mmrsod.geo.raster_files import CERTAIN
from mmrsod.imaging.maps import to_levels
from mmrsod.imaging.rasters import Raster
from mmrsod.imaging.sampling import cover, window_shape
from mmrsod.imaging.sources import open_raster
from mmrsod.utils.errors import UserError

if TYPE_CHECKING:
    from mmrsod.geo.objects import Objects


def certain_level(image: Raster) -> int:
    """The level of probability 1 in this image's map."""
    return CERTAIN if image.georeference else 255


def as_levels(probability: NDArray[np.float32], certain: int) -> NDArray[np.uint8]:
    """0 where there is no data."""
    known = np.fmax(probability, 0)
    if certain == 255:
        return to_levels(known)
    known *= certain
    known += 0.5
    return known.astype(np.uint8)


def objects_of_map(path: Path, rules: ObjectRules, scratch: Path | None = None) -> "Objects":
    from mmrsod.geo.locating import locator_of  # pyproj and shapely are slow to import
    from mmrsod.geo.polygons import find_objects

    with open_raster(path) as raster:
        band, *others = raster.bands
        if others or band.dtype != np.uint8 or raster.palette is not None:
            raise UserError(f"{path} is not a map, which has one band of 8-bit probabilities.")
        certain = CERTAIN if np.isclose(band.scale, 1 / CERTAIN) else 255
        levels = _read_levels(raster)
        return find_objects(levels, certain, raster.shape, locator_of(raster), rules, scratch)


def _read_levels(raster: Raster) -> Iterator[tuple[Window, NDArray[np.uint8]]]:
    for window in cover(raster.shape, *window_shape(raster)):
        values, valid = raster.read([1], window)
        yield window, values[0] * valid[0]
