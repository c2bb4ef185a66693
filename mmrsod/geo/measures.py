"""Measures one outline of pixels, in metres if its image has a place on the ground."""

import math
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray

from mmrsod.geo.locating import Locator
from mmrsod.geo.objects import SalientObject
from mmrsod.geo.outlines import Ring, as_rfc_7946, locate_rings, square_metres

# In pixels. A straight edge on the grid is a curve in longitude and latitude.
_LONGEST_EDGE, _LONGEST_SIMPLIFIED_EDGE = 32, 1024
_Y_UP = np.diag([1.0, -1.0])


class Outline:
    """A polygon along pixel edges. Its sizes are in metres with a `locator`, or else in pixels."""

    def __init__(self, pixels: shapely.Polygon, locator: Locator | None) -> None:
        self.pixels, self._locator = pixels, locator
        self._centre = shapely.get_coordinates(pixels.centroid)[0]

    @cached_property
    def _axes(self) -> NDArray:
        return self._locator.pixel_axes(self._centre) if self._locator else _Y_UP

    @cached_property
    def _flat(self) -> shapely.Polygon:
        """On a plane around its centre, with north up."""
        return shapely.transform(self.pixels, lambda points: (points - self._centre) @ self._axes)

    @cached_property
    def _rings(self) -> list[Ring]:
        assert self._locator
        return locate_rings(shapely.segmentize(self.pixels, _LONGEST_EDGE), self._locator)

    @cached_property
    def area(self) -> float:
        return square_metres(self._rings, self._locator) if self._locator else self.pixels.area

    def is_anywhere_as_wide_as(self, width: float) -> bool:
        """Whether a disc fits inside, which also tells a bent sliver from an object."""
        return not width or not self._flat.buffer(-width / 2 * 0.999).is_empty

    def _simplified(self, tolerance: float) -> shapely.Polygon:
        flat, back = shapely.simplify(self._flat, tolerance), np.linalg.pinv(self._axes)
        # The vertices that are left were corners of pixels.
        pixels = shapely.transform(flat, lambda points: (points @ back + self._centre).round() + 0)
        return pixels if pixels.is_valid and pixels.area else self.pixels

    def as_object(self, mean_probability: float, simplify: float) -> SalientObject:
        """The measures are those of the pixels, however much the outline is simplified."""
        pixels = self._simplified(simplify) if simplify else self.pixels
        length, width, orientation = _rectangle_around(self._flat)
        in_pixels = _rectangle_around(self.pixels)[:2] if self._locator else (length, width)
        x, y = self._centre.round(2).tolist()
        found = SalientObject(
            pixels, pixels, mean_probability, x, y, self.pixels.area, *in_pixels, orientation
        )
        if not (locator := self._locator):
            return found
        dense = shapely.segmentize(pixels, _LONGEST_SIMPLIFIED_EDGE if simplify else _LONGEST_EDGE)
        # Twice, since pyproj warns of an array of one point.
        longitude, latitude = locator.in_degrees(np.stack([self._centre] * 2))[0].tolist()
        return found._replace(
            geometry=shapely.orient_polygons(shapely.transform(dense, locator.in_crs)),
            degrees=as_rfc_7946(locate_rings(dense, locator) if simplify else self._rings, locator),
            longitude=round((longitude + 180) % 360 - 180, 8),
            latitude=round(latitude, 8),
            area_m2=self.area,
            length_m=length,
            width_m=width,
        )


def _rectangle_around(polygon: shapely.Polygon) -> tuple[float, float, float]:
    """The smallest one's length and width, and its length's angle from the y axis towards x."""
    corners = shapely.get_coordinates(shapely.oriented_envelope(polygon))
    if len(corners) < 4:  # a pixel beyond a pole has no extent
        return round(math.dist(corners[0], corners[-1]), 3), 0.0, 0.0
    short, long = sorted(np.diff(corners[:3], axis=0).tolist(), key=lambda side: math.hypot(*side))
    angle = round(math.degrees(math.atan2(*long)) % 180, 1) % 180
    return round(math.hypot(*long), 3), round(math.hypot(*short), 3), angle
