"""Puts a polygon of pixels on the globe, where it may cross 180 degrees or cover a pole."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.affinity import translate

from mmrsod.geo.locating import WGS84, Locator

_DECIMALS = 9  # of a degree: 0.1 mm
_GRID = 10.0**-_DECIMALS
_LONGEST_STEP = 1  # degrees of longitude; an edge of 32 pixels then strays by under 0.15 pixels
_MOST_HALVINGS = 40  # an edge through a pole never gets short in longitude
_EARTH_M2 = 510_065_621_724_088


class Ring(NamedTuple):
    """The same closed line twice, each N x 2. Around a pole it ends 360 degrees from its start."""

    pixels: NDArray
    degrees: NDArray


def locate_rings(polygon: shapely.Polygon, locator: Locator) -> list[Ring]:
    """The outer ring, and then the holes."""
    return [_locate(shapely.get_coordinates(ring), locator) for ring in shapely.get_rings(polygon)]


def _locate(pixels: NDArray, locator: Locator) -> Ring:
    """Near a pole a straight edge is a tight curve in degrees, so it gets more vertices."""
    degrees = locator.in_degrees(pixels)
    for _ in range(_MOST_HALVINGS):
        (long_edges,) = np.nonzero(np.abs(np.diff(degrees[:, 0])) > _LONGEST_STEP)
        if not long_edges.size:
            break
        middles = (pixels[long_edges] + pixels[long_edges + 1]) / 2
        pixels = np.insert(pixels, long_edges + 1, middles, axis=0)
        degrees = locator.in_degrees(pixels)
    return Ring(pixels, degrees)


def square_metres(rings: list[Ring], locator: Locator) -> float:
    """The area on the WGS 84 ellipsoid, which no projection distorts."""
    outer, *holes = (_ring_square_metres(ring, locator) for ring in rings)
    return float(outer - sum(holes))


def _ring_square_metres(ring: Ring, locator: Locator) -> float:
    area = abs(WGS84.polygon_area_perimeter(*ring.degrees.T)[0])
    # A ring parts the globe in two, and pyproj measures the smaller part.
    if np.ptp(ring.degrees[:, 0]) > 180 and _share_of_globe(_inside(ring, locator)) > 0.5:
        return _EARTH_M2 - area
    return area


def _share_of_globe(degrees: shapely.Geometry) -> float:
    def equal_area(points: NDArray) -> NDArray:
        return np.column_stack([points[:, 0] / 360, np.sin(np.radians(points[:, 1])) / 2])

    return shapely.transform(degrees, equal_area).area


def as_rfc_7946(rings: list[Ring], locator: Locator) -> shapely.Polygon | shapely.MultiPolygon:
    """Valid, cut at the antimeridian, to 0.1 mm, with outer rings anticlockwise."""
    outer, *holes = (ring.degrees.round(_DECIMALS) for ring in rings)
    if np.abs(outer[:, 0]).max() <= 180 and not _circles_a_pole(outer):
        polygon = shapely.Polygon(outer, holes)
        if polygon.is_valid:
            return shapely.orient_polygons(polygon)
    whole, *gaps = (_inside(ring, locator) for ring in rings)
    rest = shapely.difference(whole, shapely.union_all(gaps, grid_size=_GRID), grid_size=_GRID)
    parts = _polygons_of(rest)
    return shapely.orient_polygons(parts[0] if len(parts) == 1 else shapely.MultiPolygon(parts))


def _circles_a_pole(degrees: NDArray) -> bool:
    return abs(degrees[-1, 0] - degrees[0, 0]) > 180


def _inside(ring: Ring, locator: Locator) -> shapely.MultiPolygon:
    """What one ring encloses, between -180 and 180 degrees."""
    if not _circles_a_pole(ring.degrees):
        return _cut_at_antimeridian(ring.degrees)
    # Either pole may be the one inside. A point known to be inside the ring tells which.
    pixel = shapely.Polygon(ring.pixels).representative_point()
    ((longitude, latitude),) = locator.in_degrees(shapely.get_coordinates(pixel))
    point = shapely.Point((longitude + 180) % 360 - 180, latitude)
    caps = [_cut_at_antimeridian(_close_over_pole(ring.degrees, pole)) for pole in (90, -90)]
    return min(caps, key=lambda cap: math.inf if cap.is_empty else cap.distance(point))


def _close_over_pole(degrees: NDArray, pole: int) -> NDArray:
    """Start at the vertex nearest the pole, from where the way to the pole crosses no edge."""
    degrees = degrees.round(_DECIMALS)  # so that the two ends differ by exactly one turn
    start = np.abs(degrees[:, 1] - pole).argmin()
    turn = math.copysign(360, degrees[-1, 0] - degrees[0, 0])
    line = np.vstack([degrees[start:-1], degrees[: start + 1] + np.array([turn, 0])])
    return np.vstack([line, (line[-1, 0], pole), (line[0, 0], pole)])


def _cut_at_antimeridian(degrees: NDArray) -> shapely.MultiPolygon:
    # At a pole, edges shorter than the rounding collapse, and may leave spikes.
    rounded = shapely.Polygon(degrees.round(_DECIMALS))
    polygon = shapely.make_valid(rounded, method="structure", keep_collapsed=False)
    first, last = (round(end / 360) for end in (degrees[:, 0].min(), degrees[:, 0].max()))
    world = shapely.box(-180, -90, 180, 90)
    parts = []
    for turn in range(first, last + 1):
        cut = shapely.intersection(translate(polygon, -360 * turn), world, grid_size=_GRID)
        parts += _polygons_of(cut)
    return shapely.MultiPolygon(_polygons_of(shapely.union_all(parts, grid_size=_GRID)))


def _polygons_of(geometry: shapely.Geometry) -> list[shapely.Polygon]:
    """Without the lines and points that are left where shapes only touch."""
    return [part for part in shapely.get_parts(geometry) if part.area]
