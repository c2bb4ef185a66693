"""Where a scene's pixels lie on the ground, and how large they are."""

import numpy as np
import pyproj
import shapely
from numpy.typing import NDArray
from rasterio.io import DatasetReader
from rasterio.transform import AffineTransformer, GCPTransformer

from mmrsod.errors import UserError, first_line

_EARTH = pyproj.Geod(ellps="WGS84")


class Ground:
    """Points are N x 2 arrays: column and row, x and y, or longitude and latitude."""

    def __init__(self, dataset: DatasetReader, name: str) -> None:
        points, points_crs = dataset.gcps
        has_grid = not dataset.transform.is_identity
        self.crs = dataset.crs if has_grid or not points else points_crs
        if not (self.crs and (has_grid or points)):
            raise UserError(
                f"{name} has no CRS with a grid or control points, so no size on the ground. "
                "Assign one with gdal_translate -a_srs, or project the scene with gdalwarp."
            )
        self._shape = dataset.shape
        use_points = points and not has_grid
        self._grid = GCPTransformer(points) if use_points else AffineTransformer(dataset.transform)
        try:
            self._to_degrees = pyproj.Transformer.from_crs(self.crs.to_wkt(), 4326, always_xy=True)
        except pyproj.exceptions.ProjError as error:
            raise UserError(f"{name}'s CRS has no place on Earth ({first_line(error)}).") from error
        self._name = name

    def in_crs(self, pixels: NDArray) -> NDArray:
        return np.column_stack(self._grid.xy(pixels[:, 1], pixels[:, 0], offset="ul"))

    def in_degrees(self, pixels: NDArray) -> NDArray:
        """Longitudes continue past 180, so that a shape on the antimeridian stays in one piece."""
        longitude, latitude = self._to_degrees.transform(*self.in_crs(pixels).T)
        if not (np.isfinite(longitude).all() and (np.abs(latitude) <= 90.001).all()):
            raise UserError(f"{self._name} has coordinates outside its CRS. Check the CRS.")
        return np.column_stack([np.unwrap(longitude, period=360), latitude])

    def pixel_metres(self) -> tuple[float, float]:
        """Height and width, at the scene's centre."""
        centre = np.array(self._shape[::-1]) / 2
        here, below, beside = self.in_degrees(centre + np.array([[0, 0], [0, 1], [1, 0]]))
        return _EARTH.inv(*here, *below)[2], _EARTH.inv(*here, *beside)[2]


def square_metres(degrees: shapely.Polygon) -> float:
    """The area on the WGS 84 ellipsoid, which no projection distorts."""
    rings = [degrees.exterior, *degrees.interiors]
    areas = [abs(_EARTH.polygon_area_perimeter(*ring.xy)[0]) for ring in rings]
    return float(areas[0] - sum(areas[1:]))
