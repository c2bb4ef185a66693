"""Measures the objects of an image, and holds them in memory.

To add a measure, add one entry to `MEASURES`. It becomes an attribute of every `SalientObject`,
a column of objects.csv and a field of the GeoJSON and GeoPackage layers.
"""

import math
from collections import Counter, namedtuple
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise, starmap
from typing import Any, Literal, NamedTuple, cast, overload

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from rasterio.crs import CRS
from shapely.geometry import mapping

from mmrsod.geo.geometry import per_vertex
from mmrsod.geo.globe import ProjectedPolygons, project_points
from mmrsod.geo.transform import PixelTransformer

PIXEL_DECIMALS = 3  # of the vertices of a grown outline
# In pixels. Longer edges are split, since a straight edge in pixels is a curve in degrees.
_MAX_EDGE = 32
_MAX_SIMPLIFIED_EDGE = 1024


class Measure(NamedTuple):
    """One number that is reported for each object.

    Attributes:
        compute: Returns an array with the number for each of some `Outlines`.
        space: Decides which images get it. A `ground` measure needs a CRS, and is None without one.
            A `pixel` measure is always in objects.csv, but in a vector layer only without a CRS.
        in_layers: False keeps it out of the vector layers.
        for_points: Whether a point has it too. Otherwise it is None for a point.
    """

    compute: Callable[["Outlines"], NDArray]
    space: Literal["pixel", "ground", "any"] = "any"
    in_layers: bool = True
    for_points: bool = False


_POSITION = dict(in_layers=False, for_points=True)
# In the order of the columns of objects.csv.
MEASURES = {
    "x_px": Measure(lambda outlines: outlines.centroids[:, 0].round(2), "pixel", **_POSITION),
    "y_px": Measure(lambda outlines: outlines.centroids[:, 1].round(2), "pixel", **_POSITION),
    "area_px": Measure(lambda outlines: shapely.area(outlines.pixels), "pixel"),
    "length_px": Measure(lambda outlines: outlines.pixel_rectangles.length, "pixel"),
    "width_px": Measure(lambda outlines: outlines.pixel_rectangles.width, "pixel"),
    "longitude": Measure(lambda outlines: outlines.lonlat[:, 0], "ground", **_POSITION),
    "latitude": Measure(lambda outlines: outlines.lonlat[:, 1], "ground", **_POSITION),
    "area_m2": Measure(lambda outlines: outlines.areas, "ground"),
    "length_m": Measure(lambda outlines: outlines.rectangles.length, "ground"),
    "width_m": Measure(lambda outlines: outlines.rectangles.width, "ground"),
    "orientation_deg": Measure(lambda outlines: outlines.rectangles.orientation),
    "mean_probability": Measure(lambda outlines: outlines.probabilities, for_points=True),
}
_FIRST_IN_LAYERS = ("area_px", "area_m2", "mean_probability")


def table_columns(has_crs: bool) -> tuple[str, ...]:
    """Return the names of the measures in objects.csv."""
    return tuple(name for name, measure in MEASURES.items() if has_crs or measure.space != "ground")


def layer_fields(has_crs: bool) -> tuple[str, ...]:
    """Return the names of the measures in a vector layer."""
    spaces = ("any", "ground" if has_crs else "pixel")
    names = [
        name for name, measure in MEASURES.items() if measure.in_layers and measure.space in spaces
    ]
    return tuple(sorted(names, key=lambda name: name not in _FIRST_IN_LAYERS))


# Typed as Any, since mypy cannot follow fields that are computed.
_ObjectTuple: Any = cast(
    Any,
    namedtuple(
        "_ObjectTuple", ["pixels", "geometry", "degrees", *MEASURES, "class_name"], defaults=[None]
    ),
)


class SalientObject(_ObjectTuple):
    """One object: its outline, and an attribute for each entry of `MEASURES`.

    Attributes:
        pixels: The polygon or point in pixels: x to the right and y down from the top left corner.
        geometry: The same in the image's CRS, or in pixels if it has none.
        degrees: The same in longitude and latitude, as GeoJSON stores it.
        x_px, y_px, longitude, latitude: The centroid.
        area_px, area_m2: The area.
        length_px, width_px, length_m, width_m: The sides of the smallest enclosing rectangle.
        orientation_deg: The direction of that length, from 0 to 180 degrees, clockwise from north
            or, without a CRS, from the image's up.
        mean_probability: The mean over its pixels or those of its core, or a point's blurred value.
        class_name: Its class, or None if the model does not tell classes apart.

    `degrees`, longitude, latitude and the measures in metres are None for an image without a CRS.
    A point's sizes and orientation are None.
    """

    __slots__ = ()


class Objects(Sequence[SalientObject]):
    """The objects of one image.

    For GeoPandas: `GeoDataFrame.from_features(objects, crs=objects.crs)`.

    Attributes:
        crs: The CRS of each object's `geometry`, or None if that is in pixels.
        shape: The image's height and width.
        removed: How many objects each filter left out, by its field name in `ObjectFilter`.
        numbers: Each object's feature id. They have gaps if features were deleted from a layer.
        kind: What the model finds: "outline", "box", "oriented_box" or "point".
        classes: The classes that the model tells apart, including those that it did not find.
    """

    def __init__(
        self,
        items: Iterable[SalientObject],
        crs: CRS | None,
        shape: tuple[int, int],
        removed: Mapping[str, int] | None = None,
        numbers: Iterable[int] | None = None,
        kind: str = "outline",
        classes: Sequence[str] = (),
    ) -> None:
        self._items = list(items)
        self.crs, self.shape = crs, shape
        self.kind, self.classes = kind, tuple(classes)
        self.removed = dict(removed or {})
        self.numbers = list(range(1, len(self._items) + 1) if numbers is None else numbers)

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[SalientObject]:
        return iter(self._items)

    @overload
    def __getitem__(self, index: int) -> SalientObject: ...

    @overload
    def __getitem__(self, index: slice) -> "Objects": ...

    def __getitem__(self, index: int | slice) -> "SalientObject | Objects":
        if isinstance(index, slice):
            items, numbers = self._items[index], self.numbers[index]
            return Objects(items, self.crs, self.shape, None, numbers, self.kind, self.classes)
        return self._items[index]

    def __repr__(self) -> str:
        return f"<Objects: {len(self)}, in {self.crs or 'pixels'}>"

    @property
    def fields(self) -> tuple[str, ...]:
        """Return the names of the measures that are each feature's properties."""
        return layer_fields(has_crs=bool(self.crs))

    @property
    def counts(self) -> dict[str, int]:
        """Return the number of objects of each class, or nothing for a model without classes.

        An edited layer may add classes, and "" for the features that were given none.
        """
        found = Counter(item.class_name or "" for item in self) if self.classes else {}
        return dict.fromkeys(self.classes, 0) | found

    @cached_property
    def geojson_geometries(self) -> list[str]:
        """Return each object's `degrees` as GeoJSON. It is kept, since two layers need it."""
        return shapely.to_geojson(np.array([item.degrees for item in self], object)).tolist()

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        columns = text_fields([self]) | {
            name: [getattr(item, name) for item in self] for name in self.fields
        }
        features = [
            dict(
                type="Feature",
                id=number,
                properties=dict(zip(columns, values, strict=True)),
                geometry=mapping(item.geometry),
            )
            for number, item, *values in zip(self.numbers, self, *columns.values(), strict=True)
        ]
        return dict(type="FeatureCollection", features=features)


def text_fields(groups: Collection[Objects]) -> dict[str, list[Any]]:
    """Return the columns `class` and `shape` of a layer of these objects, where it needs them.

    `shape` lets the label reader tell a box from a rectangular outline.
    """
    columns = {}
    if any(objects.classes for objects in groups):
        columns["class"] = [item.class_name for objects in groups for item in objects]
    if any(objects.kind in ("box", "oriented_box") for objects in groups):
        columns["shape"] = [objects.kind for objects in groups for _ in objects]
    return columns


class Rectangles(NamedTuple):
    """The smallest rotated rectangle around each of some polygons."""

    length: NDArray[np.float64]
    width: NDArray[np.float64]
    orientation: NDArray[np.float64]  # of the length, in degrees from the y towards the x axis


class Outlines:
    """Polygons, or else points, that are measured together. Each quantity is computed once.

    Sizes are in metres if there is a transformer, and otherwise in pixels.

    Attributes:
        pixels: The N geometries, in pixels.
        centroids: Their N x 2 centroids, in pixels.
        probabilities: Their mean probabilities.
    """

    def __init__(
        self,
        pixels: Sequence[shapely.Geometry] | NDArray[np.object_],
        transformer: PixelTransformer | None,
        probabilities: ArrayLike = 1.0,
    ) -> None:
        self.pixels: NDArray[np.object_] = np.asarray(pixels, object)
        self.centroids: NDArray = shapely.get_coordinates(shapely.centroid(self.pixels))
        self.probabilities: NDArray = np.broadcast_to(probabilities, len(self.pixels))
        self._transformer = transformer

    @cached_property
    def _axes(self) -> NDArray:
        """Return the matrices that turn offsets from each centroid into `flat` coordinates."""
        if self._transformer:
            return self._transformer.pixel_axes(self.centroids)
        return np.tile(np.diag([1.0, -1.0]), (len(self.pixels), 1, 1))  # y points up

    @cached_property
    def flat(self) -> NDArray[np.object_]:
        """Return each polygon on a plane around its centroid, with north up, to measure lengths."""
        centroids = per_vertex(self.centroids, self.pixels)
        return shapely.transform(
            self.pixels, lambda points: _multiply(points - centroids, self._axes, self.pixels)
        )

    @cached_property
    def _dense(self) -> NDArray[np.object_]:
        """Return the polygons without long edges. Most are too small to have any."""
        dense, bounds = self.pixels.copy(), shapely.bounds(self.pixels)
        is_large = np.hypot(*(bounds[:, 2:] - bounds[:, :2]).T) > _MAX_EDGE
        dense[is_large] = shapely.segmentize(dense[is_large], _MAX_EDGE)
        return dense

    @cached_property
    def _projected(self) -> ProjectedPolygons:
        assert self._transformer
        return ProjectedPolygons(self._dense, self._transformer)

    @cached_property
    def areas(self) -> NDArray[np.float64]:
        """Return the areas, in square metres on the ellipsoid or else in pixels."""
        return self._projected.areas() if self._transformer else shapely.area(self.pixels)

    @cached_property
    def rectangles(self) -> Rectangles:
        """Return the smallest enclosing rectangles."""
        return _smallest_rectangles(self.flat)

    @cached_property
    def pixel_rectangles(self) -> Rectangles:
        """Return the smallest enclosing rectangles in pixels, even if there is a transformer."""
        return _smallest_rectangles(self.pixels) if self._transformer else self.rectangles

    @cached_property
    def lonlat(self) -> NDArray[np.float64]:
        """Return the centroids' longitudes and latitudes."""
        assert self._transformer
        return project_points(self.centroids, self._transformer, decimals=8)

    def fit_disc(self, diameter: float) -> NDArray[np.bool_]:
        """Return whether a disc fits in each. Unlike the width, this also rejects a bent sliver."""
        if not diameter:
            return np.ones(len(self.pixels), bool)
        return ~shapely.is_empty(shapely.buffer(self.flat, -diameter / 2 * 0.999, quad_segs=16))

    def to_objects(
        self, simplify: float = 0.0, class_names: Sequence[str | None] | None = None
    ) -> list[SalientObject]:
        """Return the measured objects. `simplify` is a tolerance that changes only geometries."""
        if not self.pixels.size:
            return []
        transformer, are_points = self._transformer, isinstance(self.pixels[0], shapely.Point)
        pixels = self._simplify(simplify) if simplify and not are_points else self.pixels
        geometry, degrees = pixels, np.full(len(pixels), None)
        if transformer and are_points:
            geometry = shapely.transform(pixels, transformer.to_crs)
            degrees = shapely.points(project_points(self.centroids, transformer))
        elif transformer:
            dense = shapely.segmentize(pixels, _MAX_SIMPLIFIED_EDGE) if simplify else self._dense
            projected = ProjectedPolygons(dense, transformer) if simplify else self._projected
            geometry = shapely.orient_polygons(shapely.transform(dense, transformer.to_crs))
            degrees = projected.to_geojson()

        missing = [None] * len(self.pixels)
        measures: dict[str, list] = dict.fromkeys(MEASURES, missing)
        for name in table_columns(has_crs=transformer is not None):
            if MEASURES[name].for_points or not are_points:
                measures[name] = np.asarray(MEASURES[name].compute(self), float).tolist()
        columns = pixels, geometry, degrees, *measures.values(), class_names or missing
        return list(map(SalientObject._make, zip(*columns, strict=True)))

    def _simplify(self, tolerance: float) -> NDArray[np.object_]:
        """Return the simplified polygons in pixels, or the original where that one is invalid."""
        flat = shapely.simplify(self.flat, tolerance)
        centroids, inverses = per_vertex(self.centroids, flat), np.linalg.pinv(self._axes)

        def to_pixels(points: NDArray) -> NDArray:
            # This restores the remaining vertices exactly. Adding 0 turns -0.0 into 0.0.
            return (_multiply(points, inverses, flat) + centroids).round(PIXEL_DECIMALS) + 0

        pixels = shapely.transform(flat, to_pixels)
        return np.where(shapely.is_valid(pixels) & (shapely.area(pixels) > 0), pixels, self.pixels)


def _multiply(points: NDArray, matrices: NDArray, polygons: NDArray[np.object_]) -> NDArray:
    """Multiply the vertices of each polygon by its own 2 x 2 matrix."""
    ends = pairwise([0, *shapely.get_num_coordinates(polygons).cumsum().tolist()])
    return np.concatenate([points[a:b] @ each for (a, b), each in zip(ends, matrices, strict=True)])


def _smallest_rectangles(polygons: NDArray[np.object_]) -> Rectangles:
    envelopes = shapely.oriented_envelope(polygons)
    counts = shapely.get_num_coordinates(envelopes)
    # A pixel beyond a pole has no extent, so its envelope is a line or a point.
    indexes = (counts.cumsum() - counts)[:, None] + np.minimum(np.arange(3), counts[:, None] - 1)
    sides = np.diff(shapely.get_coordinates(envelopes)[indexes], axis=1)
    # The last digit decides which side of a square is its length, and `np.hypot` is less exact.
    first, second = np.reshape(list(starmap(math.hypot, sides.reshape(-1, 2).tolist())), (-1, 2)).T
    east, north = np.where(first > second, sides[:, 0].T, sides[:, 1].T)
    orientation = (np.degrees(np.arctan2(east, north)) % 180).round(1) % 180 * (counts >= 4)
    return Rectangles(
        np.maximum(first, second).round(3), np.minimum(first, second).round(3), orientation
    )
