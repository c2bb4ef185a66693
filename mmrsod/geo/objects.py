"""Measures the objects of an image, and holds them in memory.

To add a measure, add one entry to `MEASURES`. It becomes an attribute of every `SalientObject`,
a column of objects.csv and a field of the GeoJSON and GeoPackage layers.
"""

import math
from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple, cast, overload

import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio.crs import CRS
from shapely.geometry import mapping

from mmrsod.geo.globe import Ring, geodesic_area, project_rings, to_geojson_polygon
from mmrsod.geo.transform import PixelTransformer

# In pixels. Longer edges are split, since a straight edge in pixels is a curve in degrees.
_MAX_EDGE = 32
_MAX_SIMPLIFIED_EDGE = 1024


class Measure(NamedTuple):
    """One number that is reported for each object.

    Attributes:
        compute: Returns the number for an `Outline`.
        space: Decides which images get it. A `ground` measure needs a CRS, and is None without one.
            A `pixel` measure is always in objects.csv, but in a vector layer only without a CRS.
        in_layers: False keeps it out of the vector layers.
    """

    compute: Callable[["Outline"], float]
    space: Literal["pixel", "ground", "any"] = "any"
    in_layers: bool = True


# In the order of the columns of objects.csv.
MEASURES = {
    "x_px": Measure(lambda outline: outline.centroid[0].round(2), "pixel", in_layers=False),
    "y_px": Measure(lambda outline: outline.centroid[1].round(2), "pixel", in_layers=False),
    "area_px": Measure(lambda outline: outline.pixels.area, "pixel"),
    "length_px": Measure(lambda outline: outline.pixel_rectangle.length, "pixel"),
    "width_px": Measure(lambda outline: outline.pixel_rectangle.width, "pixel"),
    "longitude": Measure(lambda outline: outline.lonlat[0], "ground", in_layers=False),
    "latitude": Measure(lambda outline: outline.lonlat[1], "ground", in_layers=False),
    "area_m2": Measure(lambda outline: outline.area, "ground"),
    "length_m": Measure(lambda outline: outline.rectangle.length, "ground"),
    "width_m": Measure(lambda outline: outline.rectangle.width, "ground"),
    "orientation_deg": Measure(lambda outline: outline.rectangle.orientation),
    "mean_probability": Measure(lambda outline: outline.mean_probability),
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
        pixels: The polygon in pixels: x to the right and y down from the image's top left corner.
        geometry: The polygon in the image's CRS, or in pixels if it has none.
        degrees: The (Multi)Polygon in longitude and latitude, as GeoJSON stores it.
        x_px, y_px, longitude, latitude: The centroid.
        area_px, area_m2: The area.
        length_px, width_px, length_m, width_m: The sides of the smallest enclosing rectangle.
        orientation_deg: The direction of that length, from 0 to 180 degrees, clockwise from north
            or, without a CRS, from the image's up.
        mean_probability: The mean over the object's pixels.

    `degrees`, longitude, latitude and the measures in metres are None for an image without a CRS.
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
    """

    def __init__(
        self,
        items: Iterable[SalientObject],
        crs: CRS | None,
        shape: tuple[int, int],
        removed: Mapping[str, int] | None = None,
        numbers: Iterable[int] | None = None,
    ) -> None:
        self._items = list(items)
        self.crs, self.shape = crs, shape
        self.removed = dict(removed or {})
        self.numbers = list(range(1, len(self._items) + 1) if numbers is None else numbers)

    def __len__(self) -> int:
        return len(self._items)

    @overload
    def __getitem__(self, index: int) -> SalientObject: ...

    @overload
    def __getitem__(self, index: slice) -> "Objects": ...

    def __getitem__(self, index: int | slice) -> "SalientObject | Objects":
        if isinstance(index, slice):
            return Objects(self._items[index], self.crs, self.shape, numbers=self.numbers[index])
        return self._items[index]

    def __repr__(self) -> str:
        return f"<Objects: {len(self)}, in {self.crs or 'pixels'}>"

    @property
    def fields(self) -> tuple[str, ...]:
        """Return the names of the measures that are each feature's properties."""
        return layer_fields(has_crs=bool(self.crs))

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        fields = self.fields
        features = [
            as_feature(number, item.geometry, {name: getattr(item, name) for name in fields})
            for number, item in zip(self.numbers, self, strict=True)
        ]
        return dict(type="FeatureCollection", features=features)


def as_feature(
    number: int, geometry: shapely.Geometry, properties: dict[str, Any]
) -> dict[str, Any]:
    """Return a GeoJSON feature with the id `number`."""
    return dict(type="Feature", id=number, properties=properties, geometry=mapping(geometry))


class Rectangle(NamedTuple):
    """The smallest rotated rectangle around a polygon."""

    length: float
    width: float
    orientation: float  # of the length, in degrees from the y axis towards the x axis


class Outline:
    """A traced polygon that is being filtered and measured. Each quantity is computed once.

    Sizes are in metres if there is a transformer, and otherwise in pixels.

    Attributes:
        pixels: The polygon, along pixel edges.
        centroid: Its centroid, in pixels.
        mean_probability: The mean over its pixels; 1 unless the caller sets it.
    """

    def __init__(self, pixels: shapely.Polygon, transformer: PixelTransformer | None) -> None:
        self.pixels: shapely.Polygon = pixels
        self.centroid: NDArray = shapely.get_coordinates(pixels.centroid)[0]
        self.mean_probability: float = 1.0
        self._transformer = transformer

    @cached_property
    def _axes(self) -> NDArray:
        """Return the matrix that turns pixel offsets from the centroid into `flat` coordinates."""
        if self._transformer:
            return self._transformer.pixel_axes(self.centroid)
        return np.diag([1.0, -1.0])  # y points up

    @cached_property
    def flat(self) -> shapely.Polygon:
        """Return the polygon on a plane around its centroid, with north up, to measure lengths."""
        return shapely.transform(self.pixels, lambda points: (points - self.centroid) @ self._axes)

    @cached_property
    def _rings(self) -> list[Ring]:
        assert self._transformer
        return project_rings(shapely.segmentize(self.pixels, _MAX_EDGE), self._transformer)

    @cached_property
    def area(self) -> float:
        """Return the area, in square metres on the ellipsoid or else in pixels."""
        if self._transformer:
            return geodesic_area(self._rings, self._transformer)
        return self.pixels.area

    @cached_property
    def rectangle(self) -> Rectangle:
        """Return the smallest enclosing rectangle."""
        return _smallest_rectangle(self.flat)

    @cached_property
    def pixel_rectangle(self) -> Rectangle:
        """Return the smallest enclosing rectangle in pixels, even if there is a transformer."""
        return _smallest_rectangle(self.pixels) if self._transformer else self.rectangle

    @cached_property
    def lonlat(self) -> tuple[float, float]:
        """Return the centroid's longitude and latitude."""
        assert self._transformer
        twice = np.stack([self.centroid] * 2)  # pyproj warns about an array of one point
        longitude, latitude = self._transformer.to_lonlat(twice)[0].tolist()
        return round((longitude + 180) % 360 - 180, 8), round(latitude, 8)

    def fits_disc(self, diameter: float) -> bool:
        """Return whether a disc fits inside. Unlike the width, this also rejects a bent sliver."""
        return not diameter or not self.flat.buffer(-diameter / 2 * 0.999).is_empty

    def to_object(self, simplify: float = 0.0) -> SalientObject:
        """Return the measured object. `simplify` is a tolerance that changes only its geometry."""
        transformer = self._transformer
        measures = dict.fromkeys(MEASURES)
        if isinstance(self.pixels, shapely.Point):
            measures.update(x_px=self.pixels.x, y_px=self.pixels.y)
            measures.update(mean_probability=self.mean_probability)
            if transformer is None:
                return SalientObject(self.pixels, self.pixels, None, **measures)
            measures.update(longitude=self.lonlat[0], latitude=self.lonlat[1])
            geometry = shapely.transform(self.pixels, transformer.to_crs)
            return SalientObject(self.pixels, geometry, shapely.Point(self.lonlat), **measures)
        for name in table_columns(has_crs=transformer is not None):
            measures[name] = float(MEASURES[name].compute(self))

        pixels = self._simplify(simplify) if simplify else self.pixels
        if transformer is None:
            return SalientObject(pixels=pixels, geometry=pixels, degrees=None, **measures)
        dense = shapely.segmentize(pixels, _MAX_SIMPLIFIED_EDGE if simplify else _MAX_EDGE)
        rings = project_rings(dense, transformer) if simplify else self._rings
        return SalientObject(
            pixels=pixels,
            geometry=shapely.orient_polygons(shapely.transform(dense, transformer.to_crs)),
            degrees=to_geojson_polygon(rings, transformer),
            **measures,
        )

    def _simplify(self, tolerance: float) -> shapely.Polygon:
        """Return the simplified polygon in pixels, or the original if that one is invalid."""
        inverse_axes = np.linalg.pinv(self._axes)

        def to_pixels(points: NDArray) -> NDArray:
            # The remaining vertices were pixel corners. Adding 0 turns -0.0 into 0.0.
            return (points @ inverse_axes + self.centroid).round() + 0

        pixels = shapely.transform(shapely.simplify(self.flat, tolerance), to_pixels)
        return pixels if pixels.is_valid and pixels.area else self.pixels


def _smallest_rectangle(polygon: shapely.Polygon) -> Rectangle:
    corners = shapely.get_coordinates(shapely.oriented_envelope(polygon))
    if len(corners) < 4:  # a pixel beyond a pole has no extent
        return Rectangle(round(math.dist(corners[0], corners[-1]), 3), 0.0, 0.0)
    sides = np.diff(corners[:3], axis=0).tolist()
    short, long = sorted(sides, key=lambda side: math.hypot(*side))
    orientation = round(math.degrees(math.atan2(*long)) % 180, 1) % 180
    return Rectangle(round(math.hypot(*long), 3), round(math.hypot(*short), 3), orientation)
