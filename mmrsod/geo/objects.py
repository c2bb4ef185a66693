"""The objects of one image, in memory."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, overload

import shapely
from rasterio.crs import CRS
from shapely.geometry import mapping

PIXEL_FIELDS = ("area_px", "mean_probability", "length_px", "width_px", "orientation_deg")
GROUND_FIELDS = ("area_m2", "mean_probability", "length_m", "width_m", "orientation_deg")


class SalientObject(NamedTuple):
    """Length and width are those of the smallest rectangle around it. What concerns the ground is
    None for an image that has no place there.
    """

    pixels: shapely.Polygon  # x right and y down, from the image's top left corner
    geometry: shapely.Polygon  # in the image's CRS, or else in pixels
    mean_probability: float
    x_px: float  # the centroid
    y_px: float
    area_px: float
    length_px: float
    width_px: float
    orientation_deg: float  # of its length, clockwise from north or else from up; under 180
    degrees: shapely.Polygon | shapely.MultiPolygon | None = None  # as RFC 7946 asks
    longitude: float | None = None
    latitude: float | None = None
    area_m2: float | None = None
    length_m: float | None = None
    width_m: float | None = None


class Objects(Sequence[SalientObject]):
    """For GeoPandas: `GeoDataFrame.from_features(objects, crs=objects.crs)`.

    Attributes:
        crs: That of each object's `geometry`; None where they are in pixels.
        shape: The image's height and width.
    """

    def __init__(
        self, items: Iterable[SalientObject], crs: CRS | None, shape: tuple[int, int]
    ) -> None:
        self._items, self.crs, self.shape = list(items), crs, shape

    def __len__(self) -> int:
        return len(self._items)

    @overload
    def __getitem__(self, index: int) -> SalientObject: ...

    @overload
    def __getitem__(self, index: slice) -> "Objects": ...

    def __getitem__(self, index: int | slice) -> "SalientObject | Objects":
        if isinstance(index, slice):
            return Objects(self._items[index], self.crs, self.shape)
        return self._items[index]

    def __repr__(self) -> str:
        return f"<Objects: {len(self)}, in {self.crs or 'pixels'}>"

    @property
    def fields(self) -> tuple[str, ...]:
        """The measures that are each feature's properties."""
        return GROUND_FIELDS if self.crs else PIXEL_FIELDS

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        features = [
            as_feature(number, found.geometry, {key: getattr(found, key) for key in self.fields})
            for number, found in enumerate(self, 1)
        ]
        return dict(type="FeatureCollection", features=features)


def as_feature(
    number: int, geometry: shapely.Geometry, properties: dict[str, Any]
) -> dict[str, Any]:
    return dict(type="Feature", id=number, properties=properties, geometry=mapping(geometry))
