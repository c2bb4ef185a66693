"""Converts between an image's pixels, its CRS, and longitude and latitude."""

from functools import cached_property, lru_cache

import numpy as np
import pyproj
from numpy.typing import NDArray
from rasterio.crs import CRS
from rasterio.transform import AffineTransformer

from mmrsod.imaging.control_points import fit_gcps
from mmrsod.imaging.rasters import Georeference, Raster
from mmrsod.utils.errors import UserError, first_line

WGS84 = pyproj.Geod(ellps="WGS84")
_MAX_LATITUDE = 92  # a world grid with pixel centres on the poles reaches half a pixel past them
_AXIS_STEP = 0.25  # pixels; short enough to stay inside an object of one pixel


def is_georeferenced(georeference: Georeference | None) -> bool:
    """Return whether an image has a geotransform or control points, with or without a CRS.

    RPCs alone do not count, since they need the terrain's height.
    """
    return bool(georeference and (georeference.transform or georeference.gcps))


class PixelTransformer:
    """Converts an image's pixel coordinates by its geotransform or its ground control points.

    Points are N x 2 arrays: column and row, x and y, or longitude and latitude.

    Args:
        georeference: Must have a geotransform or control points.
        shape: The image's height and width in pixels.
        name: The image's name in error messages.
        require_crs: Refuse an image whose CRS is missing or cannot be converted to longitude and
            latitude. Without such a CRS, only `to_crs` and `to_pixels` work.

    Attributes:
        crs: The CRS of `to_crs` and `to_pixels`, empty if the image has none. It is the image's
            own, except that control points in degrees around a pole get a polar stereographic one.
    """

    def __init__(
        self,
        georeference: Georeference | None,
        shape: tuple[int, int],
        name: str,
        require_crs: bool = True,
    ) -> None:
        if (
            georeference is None
            or not is_georeferenced(georeference)
            or (require_crs and not georeference.crs)
        ):
            raise UserError(
                f"{name} has no CRS with a geotransform or control points, so its size on the "
                "ground is unknown. Assign them with gdal_translate, or reproject it with gdalwarp."
            )
        self.shape, self.name = shape, name
        self.crs: CRS = georeference.crs or CRS()
        if georeference.transform and georeference.transform.is_degenerate:
            raise UserError(f"{name}'s geotransform gives its pixels no area. Correct it.")
        try:
            if georeference.transform:
                self._grid = AffineTransformer(georeference.transform)
            else:
                self._grid, self.crs = fit_gcps(georeference.gcps, self.crs, name)
            if require_crs:
                wkt = self.crs.to_wkt()
                self._to_wgs84 = pyproj.Transformer.from_crs(wkt, 4326, always_xy=True)
        except pyproj.exceptions.ProjError as error:
            raise UserError(
                f"{name}'s CRS cannot be located on Earth ({first_line(error)}). Check the CRS."
            ) from error

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        """Return the image's left, bottom, right and top in its CRS."""
        height, width = self.shape
        # The edges of an image with control points may be curved, so the corners are not enough.
        along = np.linspace(0, 1, 65)
        edges = [np.column_stack([along, np.full_like(along, side)]) for side in (0, 1)]
        border = np.vstack([*edges, *(edge[:, ::-1] for edge in edges)]) * (width, height)
        xs, ys = self.to_crs(border).T
        return xs.min(), ys.min(), xs.max(), ys.max()

    def to_crs(self, pixels: NDArray) -> NDArray:
        """Convert pixels to coordinates in `crs`."""
        return np.column_stack(self._grid.xy(pixels[:, 1], pixels[:, 0], offset="ul"))

    def to_pixels(self, points: NDArray) -> NDArray:
        """Convert coordinates in `crs` to fractional pixels."""
        xs, ys = points.T
        if self.crs.is_geographic:  # the image's longitudes may continue past 180 degrees
            left, _, right, _ = self.bounds
            beyond_image = np.maximum(xs - right, 0) + np.minimum(xs - left, 0)
            xs = xs - 360 * np.round(beyond_image / 360)
        rows, columns = self._grid.rowcol(xs, ys, op=np.positive)  # the default op rounds down
        return np.column_stack([columns, rows])

    def to_lonlat(self, pixels: NDArray, is_line: bool = True) -> NDArray:
        """Convert pixels to longitude and latitude on WGS 84.

        Along a line, longitudes continue past 180 degrees, so that it stays in one piece across
        the antimeridian.
        """
        longitude, latitude = self._to_wgs84.transform(*self.to_crs(pixels).T)
        if not (np.isfinite(longitude).all() and (np.abs(latitude) <= _MAX_LATITUDE).all()):
            raise UserError(f"{self.name} has coordinates outside its CRS. Check the CRS.")
        if is_line:  # np.unwrap accumulates errors, after which a ring does not end where it began
            longitude -= 360 * np.round(np.diff(longitude, prepend=longitude[:1]) / 360).cumsum()
        return np.column_stack([longitude, np.clip(latitude, -90, 90)])

    def pixel_metres(self) -> tuple[float, float]:
        """Return the height and width in metres of a pixel at the image's centre."""
        centre = np.array(self.shape[::-1]) / 2
        here, below, beside = self.to_lonlat(centre + np.array([[0, 0], [0, 1], [1, 0]]))
        return WGS84.inv(*here, *below)[2], WGS84.inv(*here, *beside)[2]

    def pixel_axes(self, points: NDArray) -> NDArray:
        """Return a 2 x 2 matrix for each point, which turns nearby pixel offsets into metres.

        Its first row is the metres east and north for a step of one column, and its second for a
        step of one row. `points` is N x 2, or a single point.
        """
        here = points.reshape(-1, 2).repeat(2, axis=0)
        steps = np.tile(np.eye(2) * _AXIS_STEP, (len(here) // 2, 1))
        starts, ends = (self.to_lonlat(each, is_line=False).T for each in (here, here + steps))
        azimuths, _, metres = WGS84.inv(*starts, *ends)
        angles = np.radians(azimuths)
        axes = np.column_stack([np.sin(angles), np.cos(angles)]) * metres[:, None] / _AXIS_STEP
        return axes.reshape(*points.shape, 2)


def transformer_for(raster: Raster) -> PixelTransformer | None:
    """Return a raster's transformer, or None if its pixels cannot be located on Earth.

    That is so without a CRS, with a local (engineering) CRS or another planet's, and with only
    RPCs. The objects of such a raster are measured and written in pixels.
    """
    georeference = raster.georeference
    if not (georeference and georeference.crs and is_georeferenced(georeference)):
        return None
    if not _is_on_earth(georeference.crs.to_wkt()):
        return None
    return PixelTransformer(georeference, raster.shape, raster.name)


@lru_cache
def _is_on_earth(wkt: str) -> bool:
    """Return whether a CRS can be converted to longitude and latitude."""
    try:
        pyproj.Transformer.from_crs(wkt, 4326)
    except pyproj.exceptions.ProjError:
        return False
    return True
