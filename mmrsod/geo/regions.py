"""Traces the regions of a probability map: its parts above a threshold, or its peaks.

A large map is kept on disk, so it may be of any size, and regions stay whole across tiles.
"""

import math
import tempfile
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import rasterio
import shapely
from numpy.typing import NDArray
from rasterio import features
from rasterio.windows import Window

from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.geo.objects import Outlines
from mmrsod.geo.raster_files import RasterDraft, open_quietly
from mmrsod.geo.transform import PixelTransformer
from mmrsod.imaging.gdal import without_rasterio_warnings
from mmrsod.imaging.rasters import iter_windows

MapWindows = Iterable[tuple[Window, NDArray[np.uint8]]]

_MAX_PIXELS_IN_MEMORY = 2**24
_STRIP_PIXELS = 2**21
_PEAK_WINDOW_SIDE = 1024


class Regions(NamedTuple):
    """The regions of a map, as parallel arrays.

    Attributes:
        geometries: Polygons along pixel edges, or points, in pixels.
        probabilities: The mean of each polygon's pixels, or the blurred value at each point.
        classes: The index of each region's commonest class, from 0.
    """

    geometries: NDArray[np.object_]
    probabilities: NDArray[np.float64]
    classes: NDArray[np.intp]

    @classmethod
    def of_mask(
        cls,
        polygons: list[shapely.Polygon],
        transformer: PixelTransformer | None,
        object_filter: ObjectFilter,
    ) -> "Regions":
        """Return the regions for a mask's polygons, each with a probability of 1."""
        filled = _fill_holes(np.array(polygons, object), transformer, object_filter)
        return cls(filled, np.ones(len(filled)), np.zeros(len(filled), np.intp))

    def select(self, indexes: NDArray) -> "Regions":
        """Return the regions at these indexes, or where this mask is true."""
        return Regions(*(values[indexes] for values in self))


def trace_regions(
    windows: MapWindows,
    max_value: int,
    shape: tuple[int, int],
    transformer: PixelTransformer | None,
    object_filter: ObjectFilter,
    scratch: Path | None = None,
) -> Regions:
    """Return a map's regions, with small holes filled. `find_objects` documents the arguments."""
    cutoff, class_count = object_filter.threshold * max_value, len(object_filter.classes)
    with ExitStack() as stack:
        values, classes, mask = (_Band(shape, scratch, stack) for _ in range(3))
        for window, bands in windows:
            probability = bands[0] if bands.ndim == 3 else bands
            values.write(window, probability)
            if class_count:
                if bands.ndim != 3:
                    raise ValueError("A map with classes must have 2 x H x W values.")
                classes.write(window, bands[1])
            if object_filter.shape != "point":
                mask.write(window, (probability > cutoff).view(np.uint8))

        if object_filter.shape == "point":
            polygons, geometries, means = _find_peaks(
                values, mask, cutoff, object_filter.min_distance
            )
        else:
            polygons = geometries = _fill_holes(mask.trace(4), transformer, object_filter)
            means = np.zeros(len(polygons))
            for indexes, owners, pixels in _pixels_inside(polygons, shape, values.read):
                means[indexes] += np.bincount(owners, pixels)
            means /= shapely.area(polygons)

        votes = np.zeros((len(polygons), max(class_count, 1)), np.int64)
        if class_count:
            for indexes, owners, pixels in _pixels_inside(polygons, shape, classes.read):
                has_class = (pixels > 0) & (pixels <= class_count)
                cells = owners[has_class] * class_count + pixels[has_class] - 1
                counts = np.bincount(cells, minlength=len(indexes) * class_count)
                votes[indexes] += counts.reshape(-1, class_count)
    probabilities = np.array([round(mean / max_value, 4) for mean in means.tolist()])
    return Regions(geometries, probabilities, votes.argmax(axis=1))


class _Band:
    """A temporary 8-bit band, in memory or else in a file. Write all of it before reading any."""

    def __init__(self, shape: tuple[int, int], scratch: Path | None, stack: ExitStack) -> None:
        self.shape, self._scratch, self._stack = shape, scratch, stack
        is_small = math.prod(shape) <= _MAX_PIXELS_IN_MEMORY
        self._array = np.zeros(shape, np.uint8) if is_small else None
        self._draft: RasterDraft | None = None
        self._file: rasterio.DatasetReader | None = None

    def write(self, window: Window, values: NDArray[np.uint8]) -> None:
        if self._array is not None:
            self._array[window.toslices()] = values
            return
        if self._draft is None:  # without georeferencing, so that GDAL traces in pixels
            folder = self._stack.enter_context(tempfile.TemporaryDirectory(dir=self._scratch))
            draft = RasterDraft(Path(folder, "band"), self.shape, None, "")
            self._draft = self._stack.enter_context(draft)
        self._draft.write(window, values)

    def _open(self) -> rasterio.DatasetReader:
        if self._file is None:
            assert self._draft
            self._draft.__exit__()
            self._draft.verify()
            self._file = self._stack.enter_context(open_quietly(self._draft.path))
        return self._file

    def read(self, window: Window) -> NDArray[np.uint8]:
        if self._array is not None:
            return self._array[window.toslices()]
        return self._open().read(1, window=window)

    def trace(self, connectivity: int) -> NDArray[np.object_]:
        """Return a polygon for each connected part of a mask. GDAL reads a file line by line."""
        mask = rasterio.band(self._open(), 1) if self._array is None else self._array
        coordinates, ring_ends, polygon_ends = array("d"), [0], [0]
        with without_rasterio_warnings():
            for outline, _ in features.shapes(mask, mask=mask, connectivity=connectivity):
                for ring in outline["coordinates"]:
                    coordinates.extend(chain.from_iterable(ring))
                    ring_ends.append(len(coordinates) // 2)
                polygon_ends.append(len(ring_ends) - 1)
        if not coordinates:
            return np.empty(0, object)
        offsets = np.array(ring_ends), np.array(polygon_ends)
        points = np.frombuffer(coordinates).reshape(-1, 2)
        return shapely.from_ragged_array(shapely.GeometryType.POLYGON, points, offsets)


def _fill_holes(
    polygons: NDArray[np.object_], transformer: PixelTransformer | None, object_filter: ObjectFilter
) -> NDArray[np.object_]:
    """Fill the holes smaller than `min_hole`. An island in such a hole joins its surroundings."""
    if not (object_filter.min_hole and shapely.get_num_interior_rings(polygons).any()):
        return polygons
    rings, owners = shapely.get_rings(polygons, return_index=True)
    is_hole = np.diff(owners, prepend=-1) == 0
    holes = shapely.polygons(rings[is_hole])
    areas = Outlines(holes, transformer).areas
    is_small = areas / object_filter.core**2 < object_filter.min_hole  # as it is once grown
    is_kept = ~is_hole
    is_kept[is_hole] = ~is_small
    filled = shapely.polygons(rings[is_kept], indices=owners[is_kept])
    _, islands = shapely.STRtree(filled).query(holes[is_small], "covers")
    return np.delete(filled, islands)


def _pixels_inside(
    polygons: NDArray[np.object_],
    shape: tuple[int, int],
    read: Callable[[Window], NDArray[np.uint8]],
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.uint8]]]:
    """Read the pixels inside traced polygons, in strips of whole rows.

    Yields:
        The indexes of the polygons in a strip. Then, for each of their pixels there, its polygon's
        position among those indexes, and its value.
    """
    rings, ring_owners = shapely.get_rings(polygons, return_index=True)
    points, ring_of = shapely.get_coordinates(rings, return_index=True)
    x, y = points.astype(np.intp).T
    (edges,) = np.nonzero((np.diff(y) != 0) & (np.diff(ring_of) == 0))  # the vertical ones
    x, edge_owners = x[edges], ring_owners[ring_of[edges]]
    tops, bottoms = np.minimum(y[edges], y[edges + 1]), np.maximum(y[edges], y[edges + 1])

    height, width = shape
    strip_height = max(_STRIP_PIXELS // width, 1)
    for top in range(0, height, strip_height):
        bottom = min(top + strip_height, height)
        (here,) = np.nonzero((tops < bottom) & (bottoms > top))
        if not here.size:
            continue
        indexes, owners = np.unique(edge_owners[here], return_inverse=True)
        first_rows = np.maximum(tops[here], top)
        lengths = np.minimum(bottoms[here], bottom) - first_rows
        crossings = _ranges(first_rows - top, lengths) * width + x[here].repeat(lengths)
        owners = owners.repeat(lengths)
        # Along each row, a polygon's edges alternately start and end a run of its pixels.
        order = np.lexsort((crossings, owners))
        starts, ends = crossings[order].reshape(-1, 2).T
        strip = read(Window(0, top, width, bottom - top)).ravel()
        yield (
            indexes,
            owners[order[::2]].repeat(ends - starts),
            strip[_ranges(starts, ends - starts)],
        )


def _ranges(starts: NDArray[np.intp], lengths: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return the ranges with these starts and lengths, one after the other."""
    return np.arange(lengths.sum()) + (starts + lengths - lengths.cumsum()).repeat(lengths)


def _find_peaks(
    values: _Band, mask: _Band, cutoff: float, min_distance: float
) -> tuple[NDArray[np.object_], NDArray[np.object_], NDArray[np.float64]]:
    """Return each peak's plateau, which is usually one pixel, its point and its blurred value."""
    from scipy.sparse import coo_array, csgraph  # scipy is slow to import
    from scipy.spatial import KDTree

    height, width = values.shape
    radius = max(min_distance, 1.5)  # so that peaks which touch are one plateau
    margin = peak_reach(min_distance)
    peak_values: dict[tuple[int, int], float] = {}
    for window in iter_windows(values.shape, _PEAK_WINDOW_SIDE, _PEAK_WINDOW_SIDE):
        (top, bottom), (left, right) = window.toranges()
        rows = max(top - margin, 0), min(bottom + margin, height)
        columns = max(left - margin, 0), min(right + margin, width)
        around = values.read(Window.from_slices(rows, columns))
        inner = np.s_[top - rows[0] : bottom - rows[0], left - columns[0] : right - columns[0]]
        blurred, is_peak = _mark_peaks(around, cutoff, min_distance / 2, radius)
        blurred, is_peak = blurred[inner], is_peak[inner]
        mask.write(window, is_peak.view(np.uint8))
        # Only the value of a plateau's first pixel is needed, and a plateau may be huge.
        is_first = is_peak.copy()
        is_first[1:] &= ~is_peak[:-1]
        is_first[:, 1:] &= ~is_peak[:, :-1]
        positions = map(tuple, (np.argwhere(is_first) + np.array([top, left])).tolist())
        peak_values.update(zip(positions, blurred[is_first].tolist(), strict=True))

    plateaus = mask.trace(8)
    if not plateaus.size:
        return plateaus, plateaus, np.empty(0)
    corners, owners = shapely.get_coordinates(plateaus, return_index=True)
    order = np.lexsort((*corners.T, owners))
    firsts = corners[order[np.diff(owners, prepend=-1) > 0], ::-1].astype(int)
    points = shapely.centroid(plateaus)
    is_outside = ~shapely.intersects(plateaus, points)
    points[is_outside] = shapely.points(firsts[is_outside, ::-1] + 0.5)
    centres = shapely.get_coordinates(points).round(2)

    # Equal peaks within the radius of each other are one object, which is the first of them.
    by_position = np.lexsort(firsts.T[::-1])
    pairs = KDTree(centres[by_position]).query_pairs(radius, output_type="ndarray")
    links = coo_array((np.ones(len(pairs)), tuple(pairs.T)), (len(centres),) * 2)
    _, groups = csgraph.connected_components(links, directed=False)
    kept = by_position[np.unique(groups, return_index=True)[1]]
    heights = np.array([peak_values[row, column] for row, column in firsts[kept].tolist()])
    return plateaus[kept], shapely.points(centres[kept]), heights


def peak_reach(min_distance: float) -> int:
    """Return how many pixels away the map can decide whether a pixel is a peak."""
    return math.ceil(3 * min_distance) + 2  # the radius, and the blur's four sigmas


def _mark_peaks(
    values: NDArray[np.uint8], cutoff: float, sigma: float, radius: float
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Return the blurred values, and a mask of those that are the maximum within the radius."""
    from scipy import ndimage

    if values.max() <= cutoff:
        return np.zeros(values.shape, np.float32), np.zeros(values.shape, bool)
    blurred = ndimage.gaussian_filter(values, sigma, output=np.float32)
    # The maximum over the square inside the disc is quick, and leaves few pixels to test.
    half_side, reach = int(radius / math.sqrt(2)), int(radius)
    is_peak = (blurred > cutoff) & (blurred == ndimage.maximum_filter(blurred, 2 * half_side + 1))
    rows, columns = np.nonzero(is_peak)
    padded, heights = np.pad(blurred, reach), blurred[is_peak]
    down, across = np.indices((2 * reach + 1,) * 2) - reach
    is_untested = (down**2 + across**2 <= radius**2) & (
        np.maximum(abs(down), abs(across)) > half_side
    )
    is_highest = np.ones(len(rows), bool)
    for row, column in np.argwhere(is_untested):
        is_highest &= heights >= padded[rows + row, columns + column]
    is_peak[rows, columns] = is_highest
    return blurred, is_peak
