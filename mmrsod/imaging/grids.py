"""Resample a georeferenced mask or map to the grid of another raster."""

import os
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mmrsod.imaging.rasters import Georeference, Raster, check_fits_in_memory
from mmrsod.utils.errors import UserError

if TYPE_CHECKING:  # rasterio is slow to import, and scoring PNG files does not need it
    from rasterio.transform import Affine

_MAX_SHIFT = 0.25  # pixels; grids that differ by less have the same nearest neighbours
_PLACEHOLDER_CRS = "EPSG:3857"  # GDAL requires a CRS, even if source and target have the same one


class Grid(NamedTuple):
    """The pixel grid of a raster that has a transform or ground control points."""

    name: str
    shape: tuple[int, int]
    georeference: Georeference


def get_grid(raster: Raster) -> Grid | None:
    """Return the raster's grid, or None if it is not georeferenced."""
    if not (raster.files or raster.is_remote or _has_world_file(raster.name)):
        return None  # asking GDAL about each of thousands of PNG files would be slow
    georeference = raster.georeference
    if georeference is None or not (georeference.transform or georeference.gcps):
        return None
    return Grid(raster.name, raster.shape, georeference)


def _has_world_file(name: str) -> bool:
    """Return whether there is a file such as a.pgw, a.pngw or a.wld beside a.png."""
    stem, suffix = os.path.splitext(name)
    endings = f"{suffix[:2]}{suffix[-1:]}w", f"{suffix}w", ".wld"
    names = [stem + case(ending) for ending in endings for case in (str.lower, str.upper)]
    return any(map(os.path.isfile, names))


def is_same_grid(source: Grid, target: Grid) -> bool:
    """Return whether the pixels coincide. A raster without a CRS is assumed to have the other's."""
    crs, other_crs = source.georeference.crs, target.georeference.crs
    if source.shape != target.shape or (crs and other_crs and crs != other_crs):
        return False
    transform, other = _affine_transform(source), _affine_transform(target)
    if transform.is_degenerate or other.is_degenerate:
        return transform == other
    height, width = source.shape
    # Map the source's corners to the target's pixel coordinates, and see how far they move.
    corners = np.array([[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]])
    moved = np.reshape(~other, (3, 3)) @ np.reshape(transform, (3, 3)) @ corners
    return bool(np.abs(moved - corners).max() < _MAX_SHIFT)


def _affine_transform(grid: Grid) -> "Affine":
    """Return the grid's transform, or the best affine fit to its control points."""
    from rasterio.transform import from_gcps

    return grid.georeference.transform or from_gcps(grid.georeference.gcps)


def resample(
    values: NDArray, valid: NDArray[np.bool_], source: Grid | None, target: Grid | None
) -> tuple[NDArray, NDArray[np.bool_]]:
    """Resample H x W values and their validity to `target`, by nearest neighbour.

    Pixels outside `source` become 0 and invalid. If either grid is None, nothing changes.
    """
    if source is None or target is None or is_same_grid(source, target):
        return values, valid
    if not target.georeference.transform:
        raise UserError(
            f"{source.name} is not on the grid of {target.name}, which has only control points. "
            "Give both the same size and control points, or warp both with gdalwarp."
        )
    check_fits_in_memory(target.name, target.shape)
    coverage = _warp(valid + np.uint8(1), source, target)  # 0 outside, 1 nodata, 2 data
    if not coverage.any():
        raise UserError(
            f"{source.name} does not overlap {target.name} on the ground. Check that they belong "
            "together, and the CRS of each."
        )
    numbers = values.view(np.uint8) if values.dtype == bool else values
    return _warp(numbers, source, target).view(values.dtype), coverage == 2


def _warp(values: NDArray, source: Grid, target: Grid) -> NDArray:
    """Reproject an array with GDAL. Pixels outside `source` become 0."""
    from rasterio.warp import reproject

    from mmrsod.imaging.gdal import gdal_environment, gdal_error_message, without_rasterio_warnings

    crs, target_crs = source.georeference.crs, target.georeference.crs
    if not (crs and target_crs) or crs == target_crs:
        crs = target_crs = _PLACEHOLDER_CRS
    result = np.zeros(target.shape, values.dtype)
    try:
        with gdal_environment(), without_rasterio_warnings():
            reproject(
                np.ascontiguousarray(values),
                result,
                src_transform=source.georeference.transform,
                gcps=list(source.georeference.gcps) or None,
                src_crs=crs,
                dst_transform=target.georeference.transform,
                dst_crs=target_crs,
            )
    except MemoryError:
        raise
    except Exception as error:  # GDAL's errors have no public base class
        raise UserError(
            f"{source.name} cannot be resampled to the grid of {target.name} "
            f"({gdal_error_message(error)}). Check that they belong together, and the CRS of each."
        ) from error
    return result
