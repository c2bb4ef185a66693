"""Brings a vector file's features into an image's pixels."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import pyproj
import shapely
from numpy.typing import NDArray
from rasterio.crs import CRS
from rasterio.transform import AffineTransformer

from mmrsod.imaging.control_points import fit_gcps
from mmrsod.imaging.georeference import Georeference
from mmrsod.imaging.labels.annotations import AnnotatedImage, Annotation
from mmrsod.imaging.labels.geometry import as_polygons, clip, frame_of
from mmrsod.imaging.labels.vector_files import Layer
from mmrsod.utils.errors import UserError, first_line

_STEPS = 64  # along an image's side; a straight edge in one CRS is a curve in another
_DECIMALS = 4  # of a pixel, so that traced outlines return exactly to the pixels' edges
_STRAIGHT = 1e-3  # pixels; an edge that bends less needs no points along it


def has_place(georeference: Georeference | None) -> bool:
    """RPCs alone give none, since they need the ground's height."""
    return bool(georeference and (georeference.transform or georeference.gcps))


def place_layers(
    layers: list[Layer], shape: tuple[int, int], georeference: Georeference | None, name: str
) -> AnnotatedImage:
    """The features that lie on the image called `name`. They may reach past its edges."""
    annotations: list[Annotation] = []
    notes: list[str] = []
    frame = frame_of(shape)
    for layer in layers:
        for placed, note in _readings(layer, shape, georeference, name):
            if on_image := [found for found in placed if _lies_on(found.geometry, frame)]:
                annotations += on_image
                notes += [note] if note else []
                break
    return AnnotatedImage(shape, annotations, tuple(notes))


def _lies_on(geometry: shapely.Geometry, frame: shapely.Polygon) -> bool:
    return frame.intersects(geometry) and not frame.touches(geometry)


def _readings(
    layer: Layer, shape: tuple[int, int], georeference: Georeference | None, name: str
) -> Iterator[tuple[list[Annotation], str]]:
    """What the coordinates may mean, the likeliest first, each with what it assumes."""
    if layer.is_in_pixels or georeference is None or not has_place(georeference):
        yield _from_pixels(layer, name)
        return
    grid = _Grid(georeference, shape, name)
    if not georeference.crs:
        yield grid.place(layer, None), "The images have no CRS, so the polygons' is taken for it."
        yield _from_pixels(layer, name)
    elif layer.crs:
        yield grid.place(layer, layer.crs), ""
    else:
        yield grid.place(layer, None), "The polygons have no CRS, so the images' is taken for it."
        if layer.could_be_in_degrees:
            note = "The polygons have no CRS, and are taken as longitude and latitude."
            yield grid.place(layer, pyproj.CRS(4326)), note


def _from_pixels(layer: Layer, name: str) -> tuple[list[Annotation], str]:
    _, top, _, bottom = layer.bounds
    areas = shapely.area(layer.index.geometries)
    if not layer.is_in_pixels and layer.could_be_in_degrees and 0 < areas.max() < 0.5:
        raise UserError(
            f"{layer.path} is in longitude and latitude, but {name} is not georeferenced. "
            "Georeference it, or give polygons in its pixels."
        )
    if top + bottom >= 0:
        return layer.annotations, ""
    flipped = shapely.transform(layer.index.geometries, lambda points: points * (1, -1))
    pairs = zip(layer.annotations, flipped, strict=True)
    note = "The polygons are taken as pixels with y negated, as QGIS shows such images."
    return [annotation._replace(geometry=geometry) for annotation, geometry in pairs], note


class _Grid:
    """An image's grid, or the fit to its control points."""

    def __init__(self, georeference: Georeference, shape: tuple[int, int], name: str) -> None:
        self._name, self._crs = name, georeference.crs or CRS()
        if not georeference.transform:
            self._fit, self._crs = fit_gcps(georeference.gcps, self._crs, name)
        elif georeference.transform.is_degenerate:
            raise UserError(f"{name}'s grid gives its pixels no area. Correct the grid.")
        else:
            self._fit = AffineTransformer(georeference.transform)
        rim = shapely.get_coordinates(frame_of(shape).segmentize(max(shape) / _STEPS))
        xs, ys = self._fit.xy(rim[:, 1], rim[:, 0], offset="ul")
        self._bounds = min(xs), min(ys), max(xs), max(ys)

    def place(self, layer: Layer, crs: pyproj.CRS | None) -> list[Annotation]:
        """The features near the image, read as being in `crs`, or else in the image's own."""
        try:
            to_image = _transformer(crs.to_wkt(), self._crs.to_wkt()) if crs else None
            bounds = self._bounds
            if to_image:
                bounds = to_image.transform_bounds(*bounds, direction="INVERSE")
        except pyproj.exceptions.ProjError as error:
            raise UserError(
                f"The CRS of {layer.path} cannot be turned into that of {self._name} "
                f"({first_line(error)}). Check both."
            ) from error
        if not np.isfinite(bounds).all():  # the layer's CRS does not reach the image
            return []
        near, step = _surroundings(bounds, is_in_degrees=(crs or self._crs).is_geographic)
        placed = []
        for index in sorted(layer.index.query(near, "intersects")):
            annotation = layer.annotations[index]
            geometry = annotation.geometry
            if annotation.kind != "mark":  # a large one may reach past the image's CRS
                geometry = clip(geometry, near).segmentize(step)
            geometry = shapely.transform(geometry, lambda xy: self._to_pixels(xy, to_image))
            if annotation.kind != "mark":
                geometry = as_polygons(geometry).simplify(_STRAIGHT)
            placed.append(annotation._replace(geometry=geometry))
        return placed

    def _to_pixels(self, points: NDArray, to_image: pyproj.Transformer | None) -> NDArray:
        if not len(points):
            return points
        xs, ys = points.T
        if to_image:
            if to_image.source_crs and to_image.source_crs.is_geographic:
                ys = ys.clip(-90, 90)  # PROJ has no place for a point just past a pole
            xs, ys = to_image.transform(xs, ys)
        if self._crs.is_geographic:  # a grid may continue past 180 degrees
            beyond = np.maximum(xs - self._bounds[2], 0) + np.minimum(xs - self._bounds[0], 0)
            xs = xs - 360 * np.round(beyond / 360)
        rows, columns = self._fit.rowcol(xs, ys, op=np.positive)
        return np.column_stack([columns, rows]).round(_DECIMALS)


def _surroundings(bounds: tuple[float, ...], is_in_degrees: bool) -> tuple[shapely.Geometry, float]:
    """The bounds with a margin, and the length within which an edge there stays straight."""
    left, bottom, right, top = bounds
    if left > right:  # across 180 degrees
        right += 360
    step = max(right - left, top - bottom) / _STEPS
    boxes = [
        shapely.box(left + turn - step, bottom - step, right + turn + step, top + step)
        for turn in ((-360, 0, 360) if is_in_degrees else (0,))
    ]
    return shapely.union_all(boxes), step


@lru_cache(maxsize=16)
def _transformer(source: str, target: str) -> pyproj.Transformer:
    return pyproj.Transformer.from_crs(source, target, always_xy=True)
