"""Fits a map from pixels to coordinates through ground control points (GCPs)."""

import math
from collections.abc import Sequence

import numpy as np
import pyproj
from numpy.typing import NDArray
from rasterio.control import GroundControlPoint
from rasterio.crs import CRS
from rasterio.transform import Affine, AffineTransformer, GCPTransformer

from mmrsod.utils.errors import UserError, first_line

_MAX_ELONGATION = 1e5  # a pixel's length over its width; past this it is a line
_MIN_SPREAD = 0.25  # pixels; points that keep closer than this to one line are on it
_QUADRATIC_FROM = 6  # GDAL fits a second-order polynomial to this many points or more
_POLAR_LATITUDE = 60
_ARCTIC, _ANTARCTIC = 3995, 3031  # EPSG codes of the polar stereographic projections


def fit_gcps(
    gcps: Sequence[GroundControlPoint], crs: CRS, name: str
) -> tuple[AffineTransformer | GCPTransformer, CRS]:
    """The fit and its CRS, which is `crs` unless degrees cannot describe a scene at a pole."""
    pixels = np.array([(gcp.col, gcp.row) for gcp in gcps], float)
    places = np.array([(gcp.x, gcp.y) for gcp in gcps], float)
    unusable = UserError(
        f"{name}'s control points cannot place it. "
        "Give it at least three that are not on one line, in the image or on the ground."
    )
    if len(gcps) < 3 or not np.isfinite([pixels, places]).all() or _on_one_line(pixels):
        raise unusable
    if crs.is_geographic:
        readings = _readings(places, crs)
        places, crs = min(readings, key=lambda reading: _elongation(pixels, reading[0]))
    if _elongation(pixels, places) > _MAX_ELONGATION:
        raise unusable

    if len(gcps) >= _QUADRATIC_FROM and not _determine_a_quadratic(pixels):
        return AffineTransformer(_fit_affine(pixels, places)), crs
    moved = [GroundControlPoint(row, col, x, y) for col, row, x, y in np.hstack([pixels, places])]
    try:
        return GCPTransformer(moved), crs
    except Exception as error:  # rasterio has no public class for GDAL's errors
        raise UserError(f"{unusable} ({first_line(error)})") from error


def _readings(places: NDArray, crs: CRS) -> list[tuple[NDArray, CRS]]:
    """The planes in which longitudes and latitudes might be fitted.

    Corners at 170 and -170 may span 20 degrees or 340, and a scene may surround a pole. The right
    reading is taken to be the one that makes the pixels most nearly square.
    """
    turn = round(math.tau / crs.units_factor[1], 6)  # 360 degrees, or 400 grads
    longitude, latitude = places.T
    readings = [(places, crs)]

    continued = longitude - turn * np.round((longitude - longitude[0]) / turn)
    if np.ptp(continued) < turn / 2:
        readings.append((np.column_stack([continued, latitude]), crs))

    is_polar = (np.abs(latitude) * 360 / turn > _POLAR_LATITUDE).all()
    if is_polar and np.ptp(continued) > turn / 4:
        polar = CRS.from_epsg(_ARCTIC if latitude[0] > 0 else _ANTARCTIC)
        to_polar = pyproj.Transformer.from_crs(crs.to_wkt(), polar.to_wkt(), always_xy=True)
        projected = np.column_stack(to_polar.transform(longitude, latitude))
        if np.isfinite(projected).all():
            readings.append((projected, polar))
    return readings


def _fit_affine(pixels: NDArray, places: NDArray) -> Affine:
    """Least squares, about the points' centres so that large coordinates lose no precision."""
    pixel_centre, place_centre = pixels.mean(0), places.mean(0)
    matrix = np.linalg.lstsq(pixels - pixel_centre, places - place_centre, rcond=None)[0].T
    offset = place_centre - matrix @ pixel_centre
    return Affine(*matrix[0], offset[0], *matrix[1], offset[1])


def _elongation(pixels: NDArray, places: NDArray) -> float:
    fit = _fit_affine(pixels, places)
    length, width = np.linalg.svd([[fit.a, fit.b], [fit.d, fit.e]], compute_uv=False)
    return length / width if width else math.inf


def _on_one_line(pixels: NDArray) -> bool:
    across = np.linalg.svd(pixels - pixels.mean(0), compute_uv=False)[1]
    return across / math.sqrt(len(pixels)) < _MIN_SPREAD


def _determine_a_quadratic(pixels: NDArray) -> bool:
    """Points in two rows do not, however many they are, and GDAL then fails or fits noise."""
    x, y = ((pixels - pixels.mean(0)) / pixels.std(0)).T
    terms = np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])
    return np.linalg.matrix_rank(terms, tol=1e-6) == terms.shape[1]
