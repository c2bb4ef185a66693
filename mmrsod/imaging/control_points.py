"""Fit a transform from pixel to map coordinates through ground control points (GCPs)."""

import math
from collections.abc import Sequence

import numpy as np
import pyproj
from numpy.typing import NDArray
from rasterio.control import GroundControlPoint
from rasterio.crs import CRS
from rasterio.transform import Affine, AffineTransformer, GCPTransformer

from mmrsod.utils.errors import UserError, first_line

_MAX_ELONGATION = 1e5  # a pixel's length divided by its width; above this, the fit is degenerate
_MIN_SPREAD = 0.25  # pixels; points closer than this to one line count as collinear
_MIN_QUADRATIC_POINTS = 6  # GDAL fits a second-order polynomial to this many points or more
_POLAR_LATITUDE = 60
_ARCTIC, _ANTARCTIC = 3995, 3031  # EPSG codes of the polar stereographic projections


def fit_gcps(
    gcps: Sequence[GroundControlPoint], crs: CRS, name: str
) -> tuple[AffineTransformer | GCPTransformer, CRS]:
    """Fit a transformer to the control points of the image `name`.

    Returns:
        The transformer and the CRS of its output. That is `crs`, except for a scene around a pole,
        which is fitted in a polar projection.
    """
    pixels = np.array([(gcp.col, gcp.row) for gcp in gcps], float)
    coords = np.array([(gcp.x, gcp.y) for gcp in gcps], float)
    unusable_error = UserError(
        f"The control points of {name} cannot place it on the ground. "
        "Give it at least three that are not on one line, in the image or on the ground."
    )
    if len(gcps) < 3 or not np.isfinite([pixels, coords]).all() or _are_collinear(pixels):
        raise unusable_error
    if crs.is_geographic:
        # The right candidate is assumed to be the one with the most nearly square pixels.
        candidates = _candidate_coordinates(coords, crs)
        coords, crs = min(candidates, key=lambda candidate: _elongation(pixels, candidate[0]))
    if _elongation(pixels, coords) > _MAX_ELONGATION:
        raise unusable_error

    if len(gcps) >= _MIN_QUADRATIC_POINTS and not _determine_a_quadratic(pixels):
        return AffineTransformer(_fit_affine(pixels, coords)), crs
    table = np.hstack([pixels, coords])
    points = [GroundControlPoint(row, col, x, y) for col, row, x, y in table]
    try:
        return GCPTransformer(points), crs
    except Exception as error:  # rasterio has no public class for GDAL's errors
        raise UserError(f"{unusable_error} ({first_line(error)})") from error


def _candidate_coordinates(coords: NDArray, crs: CRS) -> list[tuple[NDArray, CRS]]:
    """List the ways to lay longitudes and latitudes out in a plane, each with its CRS.

    Corners at 170 and -170 may span 20 degrees or 340, and a scene may surround a pole.
    """
    full_circle = round(math.tau / crs.units_factor[1], 6)  # 360 degrees, or 400 grads
    longitude, latitude = coords.T
    candidates = [(coords, crs)]

    unwrapped = longitude - full_circle * np.round((longitude - longitude[0]) / full_circle)
    if np.ptp(unwrapped) < full_circle / 2:
        candidates.append((np.column_stack([unwrapped, latitude]), crs))

    is_polar = (np.abs(latitude) * 360 / full_circle > _POLAR_LATITUDE).all()
    if is_polar and np.ptp(unwrapped) > full_circle / 4:
        polar = CRS.from_epsg(_ARCTIC if latitude[0] > 0 else _ANTARCTIC)
        to_polar = pyproj.Transformer.from_crs(crs.to_wkt(), polar.to_wkt(), always_xy=True)
        projected = np.column_stack(to_polar.transform(longitude, latitude))
        if np.isfinite(projected).all():
            candidates.append((projected, polar))
    return candidates


def _fit_affine(pixels: NDArray, coords: NDArray) -> Affine:
    """Fit by least squares, after centring the points so that large values keep their precision."""
    pixel_centre, coord_centre = pixels.mean(0), coords.mean(0)
    matrix = np.linalg.lstsq(pixels - pixel_centre, coords - coord_centre, rcond=None)[0].T
    offset = coord_centre - matrix @ pixel_centre
    return Affine(*matrix[0], offset[0], *matrix[1], offset[1])


def _elongation(pixels: NDArray, coords: NDArray) -> float:
    """Return a pixel's length divided by its width under the affine fit."""
    fit = _fit_affine(pixels, coords)
    length, width = np.linalg.svd([[fit.a, fit.b], [fit.d, fit.e]], compute_uv=False)
    return length / width if width else math.inf


def _are_collinear(pixels: NDArray) -> bool:
    spread = np.linalg.svd(pixels - pixels.mean(0), compute_uv=False)[1]
    return spread / math.sqrt(len(pixels)) < _MIN_SPREAD


def _determine_a_quadratic(pixels: NDArray) -> bool:
    """Return whether the points determine a second-order polynomial.

    Points in two rows do not, however many there are, and GDAL then fails or fits noise.
    """
    x, y = ((pixels - pixels.mean(0)) / pixels.std(0)).T
    terms = np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])
    return np.linalg.matrix_rank(terms, tol=1e-6) == terms.shape[1]
