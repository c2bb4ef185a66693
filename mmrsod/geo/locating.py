"""Where a scene's pixels lie on the ground, and how large they are."""

import numpy as np
import pyproj
from numpy.typing import NDArray
from rasterio.crs import CRS
from rasterio.transform import AffineTransformer

from mmrsod.imaging.control_points import fit_gcps
from mmrsod.imaging.georeference import Georeference
from mmrsod.imaging.rasters import Raster
from mmrsod.utils.errors import UserError, first_line

WGS84 = pyproj.Geod(ellps="WGS84")
_MAX_LATITUDE = 92  # a world grid with pixel centres on the poles reaches half a pixel past them
_STEP = 0.25  # pixels; it stays within an object of one


class Locator:
    """Points are N x 2 arrays: column and row, x and y, or longitude and latitude.

    Args:
        georeference: Needs a CRS, and a grid or control points. RPCs alone do not place a scene,
            since they need the ground's height.
        shape: The scene's height and width in pixels.
        name: What messages call the scene.

    Attributes:
        crs: The CRS of `in_crs`. It is the scene's own, except that control points in degrees
            around a pole are moved to a polar stereographic one.
    """

    def __init__(
        self, georeference: Georeference | None, shape: tuple[int, int], name: str
    ) -> None:
        if not (georeference and _places_pixels(georeference)):
            raise UserError(
                f"{name} has no CRS with a grid or control points, so no size on the ground. "
                "Assign them with gdal_translate, or project the scene with gdalwarp."
            )
        self._shape, self._name = shape, name
        self.crs: CRS
        try:
            if georeference.transform:
                if georeference.transform.is_degenerate:
                    raise UserError(f"{name}'s grid gives its pixels no area. Correct the grid.")
                self._grid, self.crs = AffineTransformer(georeference.transform), georeference.crs
            else:
                self._grid, self.crs = fit_gcps(georeference.gcps, georeference.crs, name)
            self._to_degrees = pyproj.Transformer.from_crs(self.crs.to_wkt(), 4326, always_xy=True)
        except pyproj.exceptions.ProjError as error:
            raise UserError(f"{name}'s CRS has no place on Earth ({first_line(error)}).") from error

    def in_crs(self, pixels: NDArray) -> NDArray:
        return np.column_stack(self._grid.xy(pixels[:, 1], pixels[:, 0], offset="ul"))

    def in_degrees(self, pixels: NDArray) -> NDArray:
        """On WGS 84. Longitudes continue past 180, so a line across it stays in one piece."""
        longitude, latitude = self._to_degrees.transform(*self.in_crs(pixels).T)
        if not (np.isfinite(longitude).all() and (np.abs(latitude) <= _MAX_LATITUDE).all()):
            raise UserError(f"{self._name} has coordinates outside its CRS. Check the CRS.")
        # np.unwrap sums rounding errors, after which a ring no longer ends where it began.
        turns = np.round(np.diff(longitude, prepend=longitude[:1]) / 360).cumsum()
        return np.column_stack([longitude - 360 * turns, np.clip(latitude, -90, 90)])

    def pixel_metres(self) -> tuple[float, float]:
        """Height and width, at the scene's centre."""
        centre = np.array(self._shape[::-1]) / 2
        here, below, beside = self.in_degrees(centre + np.array([[0, 0], [0, 1], [1, 0]]))
        return WGS84.inv(*here, *below)[2], WGS84.inv(*here, *beside)[2]

    def pixel_axes(self, point: NDArray) -> NDArray:
        """Metres east and north, for a step of one column and then for one row, near a point."""
        here, *others = self.in_degrees(point + np.array([[0, 0], [_STEP, 0], [0, _STEP]]))
        azimuths, _, metres = np.array([WGS84.inv(*here, *other) for other in others]).T
        angles = np.radians(azimuths)
        return np.column_stack([np.sin(angles), np.cos(angles)]) * metres[:, None] / _STEP


def _places_pixels(georeference: Georeference) -> bool:
    return bool(georeference.crs and (georeference.transform or georeference.gcps))


def locator_of(raster: Raster) -> Locator | None:
    """None for a raster with no size on the ground."""
    place = raster.georeference
    return Locator(place, raster.shape, raster.name) if place and _places_pixels(place) else None
