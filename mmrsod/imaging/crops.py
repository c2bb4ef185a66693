"""A window of an image as an image of its own, as bright as it was and in the same place."""

import numpy as np
from rasterio.control import GroundControlPoint
from rasterio.windows import Window, transform

from mmrsod.imaging.georeference import Georeference
from mmrsod.imaging.images import ImageReader
from mmrsod.imaging.rasters import RGBA, ArrayRaster, Band


def crop_of(image: ImageReader, window: Window) -> ImageReader:
    rgb, valid = image.read(window)
    bands = [Band(rgb.dtype, colour) for colour in RGBA[:3]]
    place = _moved_to(window, image.raster.georeference)
    values = np.moveaxis(rgb, 2, 0)
    return ImageReader(ArrayRaster(values, bands, image.name, valid, None, lambda: place))


def _moved_to(window: Window, place: Georeference | None) -> Georeference | None:
    if place is None:
        return None
    gcps = tuple(
        GroundControlPoint(p.row - window.row_off, p.col - window.col_off, p.x, p.y, p.z)
        for p in place.gcps
    )
    return Georeference(place.crs, place.transform and transform(window, place.transform), gcps)
