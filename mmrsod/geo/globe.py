"""Converts polygons from pixels to longitude and latitude, and measures their area on the globe.

Most of this module handles polygons that cross the antimeridian or contain a pole.
"""

import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.affinity import translate

from mmrsod.geo.transform import WGS84, PixelTransformer

_DECIMALS = 9  # of a degree: 0.1 mm
_GRID_SIZE = 10.0**-_DECIMALS
_MAX_LONGITUDE_STEP = 1  # degrees; an edge of 32 pixels then deviates by under 0.15 pixels
# A ring this close to its start is measured as flat, with a relative error under 1e-6.
_MAX_FLAT_DEGREES = 0.05
_MAX_HALVINGS = 40  # an edge through a pole never becomes short in longitude
_EARTH_M2 = 510_065_621_724_088


class Ring(NamedTuple):
    """One closed line, as N x 2 arrays in both coordinate systems.

    Around a pole, `lonlat` ends 360 degrees from its start.
    """

    pixels: NDArray
    lonlat: NDArray


class ProjectedPolygons:
    """An array of polygons in pixels, whose vertices are converted to degrees in one call.

    Only a polygon that is large, or near a pole or the antimeridian, is then handled on its own.
    """

    def __init__(self, polygons: NDArray[np.object_], transformer: PixelTransformer) -> None:
        self._polygons, self._transformer = polygons, transformer
        rings, self._ring_owners = shapely.get_rings(polygons, return_index=True)
        pixels, self._ring_of = shapely.get_coordinates(rings, return_index=True)
        self._lonlat = transformer.to_lonlat(pixels, is_line=False)
        counts = shapely.get_num_coordinates(rings)
        self._ring_starts = (counts.cumsum() - counts)[self._ring_of]  # for each vertex

        east, north = np.abs(self._lonlat - self._lonlat[self._ring_starts]).T
        # Within half a step of its start, a ring has no long edge, and does not go round the globe.
        is_special = (east > _MAX_LONGITUDE_STEP / 2) | (np.abs(self._lonlat[:, 0]) > 180)
        self._special = self._owners_of(is_special)
        self._curved = self._owners_of(np.maximum(east, north) > _MAX_FLAT_DEGREES)

    def _owners_of(self, vertices: NDArray[np.bool_]) -> set[int]:
        return set(self._ring_owners[self._ring_of[vertices]].tolist())

    def _rings(self, index: int) -> list[Ring]:
        return _project_rings(self._polygons[index], self._transformer)

    def areas(self) -> NDArray[np.float64]:
        """Return each polygon's area in square metres on the WGS 84 ellipsoid."""
        points = _to_geocentric(self._lonlat)
        points -= points[:, self._ring_starts]
        # The shoelace formula in 3-D. Every ring now starts and ends at 0, so rings do not mix.
        products = np.cross(points[:, :-1], points[:, 1:], axis=0)
        normals = [np.bincount(self._ring_of[1:], component) for component in products]
        ring_areas = np.linalg.norm(normals, axis=0) / 2
        is_hole = np.diff(self._ring_owners, prepend=-1) == 0
        areas = ring_areas[~is_hole] - np.bincount(self._ring_owners, ring_areas * is_hole)
        for index in self._curved:
            exterior, *holes = (_ring_area(ring, self._transformer) for ring in self._rings(index))
            areas[index] = exterior - sum(holes)
        return areas

    def to_geojson(self) -> NDArray[np.object_]:
        """Return the polygons as RFC 7946 requires: valid, cut at 180 degrees and anticlockwise."""
        polygons = shapely.set_coordinates(self._polygons.copy(), self._lonlat.round(_DECIMALS))
        for index in self._special.union(np.flatnonzero(~shapely.is_valid(polygons)).tolist()):
            polygons[index] = _to_valid_polygon(self._rings(index), self._transformer)
        return shapely.orient_polygons(polygons)


def project_points(
    pixels: NDArray, transformer: PixelTransformer, decimals: int = _DECIMALS
) -> NDArray:
    """Convert N x 2 pixels to rounded degrees, with longitudes from -180 to 180."""
    twice = pixels.repeat(2, axis=0)  # pyproj warns about an array of one point
    longitudes, latitudes = transformer.to_lonlat(twice, is_line=False)[::2].T
    return np.column_stack([(longitudes + 180) % 360 - 180, latitudes]).round(decimals)


def _to_geocentric(lonlat: NDArray) -> NDArray:
    """Convert N x 2 degrees on WGS 84 to 3 x N metres from the Earth's centre."""
    longitudes, latitudes = np.radians(lonlat.T)
    sines = np.sin(latitudes)
    normal_radii = WGS84.a / np.sqrt(1 - WGS84.es * sines**2)
    from_axis, heights = normal_radii * np.cos(latitudes), normal_radii * (1 - WGS84.es) * sines
    return np.array([from_axis * np.cos(longitudes), from_axis * np.sin(longitudes), heights])


def _project_rings(polygon: shapely.Polygon, transformer: PixelTransformer) -> list[Ring]:
    """Return a polygon's exterior ring, followed by its holes."""
    rings = shapely.get_rings(polygon)
    return [_project_ring(shapely.get_coordinates(ring), transformer) for ring in rings]


def _project_ring(pixels: NDArray, transformer: PixelTransformer) -> Ring:
    """Project a ring, adding vertices near a pole, where a straight edge is a curve in degrees."""
    lonlat = transformer.to_lonlat(pixels)
    for _ in range(_MAX_HALVINGS):
        (long_edges,) = np.nonzero(np.abs(np.diff(lonlat[:, 0])) > _MAX_LONGITUDE_STEP)
        if not long_edges.size:
            break
        midpoints = (pixels[long_edges] + pixels[long_edges + 1]) / 2
        pixels = np.insert(pixels, long_edges + 1, midpoints, axis=0)
        lonlat = transformer.to_lonlat(pixels)
    return Ring(pixels, lonlat)


def _ring_area(ring: Ring, transformer: PixelTransformer) -> float:
    """Return the area inside one ring, in square metres."""
    area = abs(WGS84.polygon_area_perimeter(*ring.lonlat.T)[0])
    # A ring divides the globe in two, and pyproj measures the smaller part.
    is_wide = np.ptp(ring.lonlat[:, 0]) > 180
    if is_wide and _fraction_of_globe(_enclosed_region(ring, transformer)) > 0.5:
        return _EARTH_M2 - area
    return area


def _fraction_of_globe(region: shapely.Geometry) -> float:
    def to_equal_area(points: NDArray) -> NDArray:
        return np.column_stack([points[:, 0] / 360, np.sin(np.radians(points[:, 1])) / 2])

    return shapely.transform(region, to_equal_area).area


def _to_valid_polygon(
    rings: list[Ring], transformer: PixelTransformer
) -> shapely.Polygon | shapely.MultiPolygon:
    """Return a valid polygon in degrees, cut at the antimeridian."""
    exterior, *holes = (ring.lonlat.round(_DECIMALS) for ring in rings)
    if np.abs(exterior[:, 0]).max() <= 180 and not _circles_a_pole(exterior):
        polygon = shapely.Polygon(exterior, holes)
        if polygon.is_valid:
            return polygon

    filled, *hole_regions = (_enclosed_region(ring, transformer) for ring in rings)
    all_holes = shapely.union_all(hole_regions, grid_size=_GRID_SIZE)
    parts = _polygon_parts(shapely.difference(filled, all_holes, grid_size=_GRID_SIZE))
    return parts[0] if len(parts) == 1 else shapely.MultiPolygon(parts)


def _circles_a_pole(lonlat: NDArray) -> bool:
    return abs(lonlat[-1, 0] - lonlat[0, 0]) > 180


def _enclosed_region(ring: Ring, transformer: PixelTransformer) -> shapely.MultiPolygon:
    """Return the region inside one ring, with longitudes between -180 and 180 degrees."""
    if not _circles_a_pole(ring.lonlat):
        return _cut_at_antimeridian(ring.lonlat)
    # Either pole may be the one inside. A point known to be inside the ring tells which.
    pixel = shapely.Polygon(ring.pixels).representative_point()
    ((longitude, latitude),) = transformer.to_lonlat(shapely.get_coordinates(pixel))
    point = shapely.Point((longitude + 180) % 360 - 180, latitude)
    caps = [_cut_at_antimeridian(_close_over_pole(ring.lonlat, pole)) for pole in (90, -90)]
    return min(caps, key=lambda cap: math.inf if cap.is_empty else cap.distance(point))


def _close_over_pole(lonlat: NDArray, pole: int) -> NDArray:
    """Close a line that circles the globe with a detour over the pole at latitude `pole`."""
    lonlat = lonlat.round(_DECIMALS)  # so that the two ends differ by exactly 360 degrees
    # From the vertex nearest the pole, the way to the pole crosses no edge.
    start = np.abs(lonlat[:, 1] - pole).argmin()
    turn = math.copysign(360, lonlat[-1, 0] - lonlat[0, 0])
    line = np.vstack([lonlat[start:-1], lonlat[: start + 1] + np.array([turn, 0])])
    return np.vstack([line, (line[-1, 0], pole), (line[0, 0], pole)])


def _cut_at_antimeridian(lonlat: NDArray) -> shapely.MultiPolygon:
    """Cut a ring at the antimeridian, and move each part to between -180 and 180 degrees."""
    # At a pole, edges shorter than the rounding collapse, and may leave spikes.
    rounded = shapely.Polygon(lonlat.round(_DECIMALS))
    polygon = shapely.make_valid(rounded, method="structure", keep_collapsed=False)
    first_turn, last_turn = round(lonlat[:, 0].min() / 360), round(lonlat[:, 0].max() / 360)
    world = shapely.box(-180, -90, 180, 90)
    parts = []
    for turn in range(first_turn, last_turn + 1):
        part = shapely.intersection(translate(polygon, -360 * turn), world, grid_size=_GRID_SIZE)
        parts += _polygon_parts(part)
    return shapely.MultiPolygon(_polygon_parts(shapely.union_all(parts, grid_size=_GRID_SIZE)))


def _polygon_parts(geometry: shapely.Geometry) -> list[shapely.Polygon]:
    """Return a geometry's polygons, without the lines and points left where shapes only touch."""
    return [part for part in shapely.get_parts(geometry) if part.area]
