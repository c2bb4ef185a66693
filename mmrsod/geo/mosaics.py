"""Finds the georeferenced rasters that touch or overlap, and mosaics them as a GDAL VRT.

Rasters can be mosaicked if they have the same CRS and pixel size. Nothing is resampled: a raster
that is off the grid by a fraction of a pixel is placed on the nearest pixel.
"""

import math
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar
from xml.etree import ElementTree

import numpy as np
from rasterio import windows
from rasterio.crs import CRS
from rasterio.dtypes import dtype_rev, typename_fwd
from rasterio.transform import Affine
from rasterio.warp import transform_bounds
from rasterio.windows import Window

from mmrsod.imaging.rasters import Georeference, Raster, iter_windows
from mmrsod.imaging.sources import open_raster

Key = TypeVar("Key")

_MAX_DRIFT = 0.25  # pixels, across a whole raster, between pixel sizes that count as the same
_LOSSY_SUFFIXES = (".jp2", ".j2k", ".webp", ".ecw", ".sid")
# Lossy compression changes single pixels a lot, but hardly the mean of a block.
_BLOCK_SIDE, _MAX_BLOCK_DIFFERENCE = 16, 0.04


class Footprint(NamedTuple):
    """The ground that a raster covers, as plain values that JSON can store."""

    crs: str  # as WKT
    transform: Sequence[float]
    shape: Sequence[int]
    bounds: Sequence[float]  # in longitude and latitude

    @property
    def georeference(self) -> Georeference:
        """The CRS and the geotransform."""
        return Georeference(CRS.from_wkt(self.crs), Affine(*self.transform))


def read_footprint(raster: Raster) -> Footprint | None:
    """Return a raster's footprint, or None unless it has a geotransform and a CRS on Earth."""
    crs, transform = (raster.georeference or (None, None))[:2]
    if not (crs and transform) or transform.is_degenerate:
        return None
    if not (crs.is_projected or crs.is_geographic):
        return None
    height, width = raster.shape
    xs, ys = np.reshape(transform[:6], (2, 3)) @ [[0, width] * 2, [0, 0, height, height], [1] * 4]
    try:
        bounds = transform_bounds(crs, "EPSG:4326", min(xs), min(ys), max(xs), max(ys))
    except Exception:  # GDAL's errors have no public base class
        return None
    west, south, east, north = bounds
    bounds = west, south, east + 360 * (east < west), north  # across the antimeridian
    is_finite = np.isfinite(bounds).all()
    return Footprint(crs.to_wkt(), transform[:6], raster.shape, bounds) if is_finite else None


def window_on(grid: Footprint, other: Footprint) -> Window | None:
    """Return the window that `other` covers in the pixels of `grid`, or None if they differ."""
    if not _is_same_crs(grid.crs, other.crs):
        return None
    inverse = np.reshape(~Affine(*grid.transform), (3, 3))
    relative = (inverse @ np.reshape(Affine(*other.transform), (3, 3)))[:2]
    height, width = other.shape
    drift = np.abs(relative[:, :2] - np.eye(2)) @ (width, height)
    if drift.max() > _MAX_DRIFT:
        return None
    # Not `round`, which would send the two sides of a half-pixel shift in different directions.
    left, top = (math.floor(offset + 0.501) for offset in relative[:, 2])
    return Window(left, top, width, height)


@lru_cache(maxsize=256)
def _is_same_crs(first: str, second: str) -> bool:
    return first == second or CRS.from_wkt(first) == CRS.from_wkt(second)


def shared_pixels(first: Footprint, second: Footprint) -> int | None:
    """Return the number of pixels in both rasters: 0 if they share just an edge, else None."""
    window = window_on(first, second)
    if window is None:
        return None
    height, width = (
        min(stop, length) - max(start, 0)
        for (start, stop), length in zip(window.toranges(), first.shape, strict=True)
    )
    return height * width if min(height, width) >= 0 and height + width else None


def find_nearby(footprints: Mapping[Key, Footprint], keys: Iterable[Key]) -> dict[Key, list[Key]]:
    """Return, for each of `keys`, the other rasters whose bounds come within about a pixel."""
    all_keys = list(footprints)
    bounds = np.array([footprint.bounds for footprint in footprints.values()]).reshape(-1, 4)
    nearby = {}
    for key in keys:
        low, high = np.reshape(footprints[key].bounds, (2, 2))
        margin = (high - low) / min(footprints[key].shape)
        is_near = (bounds[:, :2] <= high + margin) & (bounds[:, 2:] >= low - margin)
        nearby[key] = [all_keys[i] for i in np.flatnonzero(is_near.all(1)) if all_keys[i] != key]
    return nearby


def have_same_pixels(first: Raster, second: Raster, window: Window) -> bool:
    """Return whether two overlapping rasters agree wherever both have data.

    `window` is the second raster's place in the pixels of the first.
    """
    is_lossy = any(
        raster.is_lossy or raster.name.lower().endswith(_LOSSY_SUFFIXES)
        for raster in (first, second)
    )
    indexes = list(range(1, min(len(first.bands), len(second.bands), 3) + 1))
    overlap = window.intersection(Window(0, 0, *first.shape[::-1]))
    for part in iter_windows((overlap.height, overlap.width), 1024, 1024):
        place = shift_window(part, overlap.col_off, overlap.row_off)
        values, valid = first.read(indexes, place)
        other, other_valid = second.read(
            indexes, shift_window(place, -window.col_off, -window.row_off)
        )
        valid = valid & other_valid & np.isfinite(values) & np.isfinite(other)
        values, other = (np.where(valid, each, 0).astype(np.float32) for each in (values, other))
        if not is_lossy:
            if (values != other).any():
                return False
            continue
        sums = values - other
        for axis in 1, 2:
            sums = np.add.reduceat(sums, range(0, sums.shape[axis], _BLOCK_SIDE), axis)
        scale = max(float(np.abs(values).max()), 255)
        if np.abs(sums).max() / _BLOCK_SIDE**2 > _MAX_BLOCK_DIFFERENCE * scale:
            return False
    return True


def shift_window(window: Window, columns: int, rows: int) -> Window:
    """Return the window moved to the right and down."""
    return Window(window.col_off + columns, window.row_off + rows, window.width, window.height)


class Mosaic(NamedTuple):
    """A VRT file, and the window that each of its sources covers in it."""

    path: Path
    windows: dict[Path, Window]


@contextmanager
def open_mosaic(sources: Sequence[Path], extent: Window | None = None) -> Iterator[Mosaic]:
    """Yield a temporary VRT of local rasters that have the same CRS, pixel size and bands.

    The gaps between them are nodata. Where they overlap, the last one with data is shown. In a
    source that declares no nodata, 0 hides nothing, because it may be a black collar.
    `extent` crops the mosaic, and is in the pixels of the first source.
    """
    footprints = {}
    unmasked = set()
    for path in sources:
        with open_raster(path) as raster:
            footprint = read_footprint(raster)
            if raster.is_all_valid:
                unmasked.add(path)
        assert footprint, f"{path} has no footprint"
        footprints[path] = footprint
    first = footprints[sources[0]]
    places = [window_on(first, footprint) for footprint in footprints.values()]
    assert all(places), "the grids differ"
    extent = extent or windows.union(*places)
    placed = {
        path: shift_window(window, -extent.col_off, -extent.row_off)
        for path, window in zip(footprints, places, strict=True)
    }

    root = ElementTree.Element(
        "VRTDataset", rasterXSize=str(extent.width), rasterYSize=str(extent.height)
    )
    a, b, _, d, e, _ = first.transform
    x, y = np.reshape(first.transform, (2, 3)) @ (extent.col_off, extent.row_off, 1)
    _add(root, "SRS", first.crs)
    _add(root, "GeoTransform", ", ".join(str(float(value)) for value in (x, a, b, y, d, e)))
    with open_raster(sources[0]) as raster:
        _add_bands(root, raster, placed, unmasked)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "mosaic.vrt")
        ElementTree.ElementTree(root).write(path, "utf-8")
        yield Mosaic(path, placed)


def _add_bands(
    root: ElementTree.Element,
    like: Raster,
    placed: Mapping[Path, Window],
    unmasked: Collection[Path],
) -> None:
    """Add the bands of `like` to a VRT, as gdalbuildvrt would, which rasterio does not wrap."""
    for index, band in enumerate(like.bands, 1):
        data_type = typename_fwd[dtype_rev[band.dtype.name]]
        element = _add(root, "VRTRasterBand", dataType=data_type, band=index)
        _add(element, "ColorInterp", band.colour)
        _add(element, "Description", band.description)
        _add(element, "Scale", band.scale)
        _add(element, "Offset", band.offset)
        if band.nodata is not None:
            _add(element, "NoDataValue", band.nodata)
        if band.bits:
            _add(_add(element, "Metadata", domain="IMAGE_STRUCTURE"), "MDI", band.bits, key="NBITS")
        if like.palette is not None and index == 1:
            table = _add(element, "ColorTable")
            for red, green, blue, alpha in like.palette:
                _add(table, "Entry", c1=red, c2=green, c3=blue, c4=alpha)
        _add_sources(element, placed, index, placed if index == like.alpha_index else unmasked)
    if all(band.nodata is None for band in like.bands):
        mask = _add(_add(root, "MaskBand"), "VRTRasterBand", dataType="Byte")
        # An alpha band is itself unmasked, so the reader still decides whether it is transparency.
        _add_sources(mask, placed, f"mask,{like.alpha_index or 1}", placed)


def _add_sources(
    band: ElementTree.Element,
    placed: Mapping[Path, Window],
    source_band: int | str,
    transparent_at_0: Collection[Path],
) -> None:
    for path, window in placed.items():
        source = _add(band, "ComplexSource")
        _add(source, "SourceFilename", path.absolute())
        _add(source, "SourceBand", source_band)
        size = dict(xSize=window.width, ySize=window.height)
        _add(source, "SrcRect", xOff=0, yOff=0, **size)
        _add(source, "DstRect", xOff=window.col_off, yOff=window.row_off, **size)
        _add(source, *(("NODATA", 0) if path in transparent_at_0 else ("UseMaskBand", "true")))


def _add(
    parent: ElementTree.Element, tag: str, text: object = "", **attributes: object
) -> ElementTree.Element:
    element = ElementTree.SubElement(parent, tag, {k: str(v) for k, v in attributes.items()})
    element.text = str(text)
    return element
