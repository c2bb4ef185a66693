"""Reads a layer of objects that was edited in a GIS, and measures its features."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from numbers import Real
from pathlib import Path
from typing import NamedTuple

import pyproj
import shapely

from mmrsod.geo.geometry import as_polygons, image_box
from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.geo.objects import Objects, Outlines, SalientObject
from mmrsod.geo.transform import PixelTransformer

_TOLERANCE = 0.05  # pixels; more than a layer loses by rounding its coordinates


class Feature(NamedTuple):
    """A feature of an edited layer, with its geometry in the pixels of its input."""

    number: int
    pixels: shapely.Geometry
    mean_probability: float | None
    class_name: str | None


def read_edited_layer(
    path: Path, transformer: PixelTransformer | None, object_filter: ObjectFilter
) -> list[Feature]:
    """Read an edited layer, in whatever CRS it was saved, as outlines in its input's pixels."""
    from mmrsod.labels.formats import open_label_file  # pyogrio is slow to import
    from mmrsod.labels.vector_layers import read_layers

    layers, _ = read_layers(open_label_file(path))
    ours = [layer for layer in layers if layer.annotations[0].fields.get("layer") == "objects"]
    row_ids = _read_row_ids(path)
    features, used = [], set()
    for layer in ours or layers:
        outlines = layer.index.geometries
        if transformer and not layer.is_in_pixels:
            to_crs = pyproj.Transformer.from_crs(
                layer.crs or transformer.crs.to_wkt(), transformer.crs.to_wkt(), always_xy=True
            )
            outlines = shapely.transform(outlines, to_crs.transform, interleaved=False)
            outlines = shapely.transform(outlines, lambda xy: transformer.to_pixels(xy).round(2))
        for annotation, outline in zip(layer.annotations, outlines, strict=True):
            row = annotation.key[1]  # type: ignore[index]
            number = row_ids[row] if row < len(row_ids) else annotation.fields.get("id")
            number = number if isinstance(number, int) and number not in used else 0
            used.add(number)
            value = annotation.fields.get("mean_probability")
            probability = float(value) if isinstance(value, Real) and value == value else None
            if object_filter.shape == "point":
                outline = outline.centroid
            elif outline.area:
                outline = as_polygons(outline)
            else:  # a point or a line that marks a missed object
                outline = as_polygons(outline.buffer(0.5, cap_style="square"))
            class_name = _read_class(annotation.fields.get("class"), object_filter.classes)
            features.append(Feature(number, outline, probability, class_name))
    unused = iter(range(max(used, default=0) + 1, 2**62))
    return [each._replace(number=each.number or next(unused)) for each in features]


def _read_class(value: object, classes: Sequence[str]) -> str | None:
    """Return a feature's class, spelt as the model does, or as it is if the model lacks it."""
    if not classes or value is None or value != value:
        return None
    text = str(value).strip()
    alike = (name for name in classes if name.strip().casefold() == text.casefold())
    return text if text in classes else next(alike, text or None)


def _read_row_ids(path: Path) -> list[int]:
    """Return the feature ids of a GeoPackage's layer `objects`, or else nothing."""
    uri = f"{path.absolute().as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as database:
        return [number for (number,) in database.execute("SELECT rowid FROM objects ORDER BY 1")]
    return []


def measure_edits(
    features: list[Feature],
    traced: Objects,
    transformer: PixelTransformer | None,
    object_filter: ObjectFilter,
) -> Objects:
    """Return the features as objects. Those that were not changed keep their traced measures."""
    box = image_box(traced.shape)
    tree = shapely.STRtree([item.pixels for item in traced])
    items: list[SalientObject | None] = []
    drawn = []
    for feature in features:
        outline = feature.pixels
        matches = [traced[int(index)] for index in tree.query(outline, "dwithin", _TOLERANCE)]
        if outline.area and box.covers(outline) and outline.intersects(box.exterior):
            outline = _complete(outline, matches, box, object_filter)
        same = [m for m in matches if m.pixels.hausdorff_distance(outline) < _TOLERANCE]
        items.append(same[0]._replace(class_name=feature.class_name) if same else None)
        if not same:
            drawn.append(feature._replace(pixels=outline))
    measured = iter(_measure_drawn(drawn, transformer))
    return Objects(
        [item or next(measured) for item in items],
        traced.crs,
        traced.shape,
        traced.removed,
        [feature.number for feature in features],
        traced.kind,
        traced.classes,
    )


def _complete(
    outline: shapely.Geometry,
    traced: list[SalientObject],
    box: shapely.Polygon,
    object_filter: ObjectFilter,
) -> shapely.Geometry:
    """Add to an outline that the image's edge has cut the rest that came with a neighbour."""
    matches = [item.pixels for item in traced if item.pixels.intersects(outline)]
    if object_filter.changes_shapes:  # grown objects overlap, so only one of them is this one
        matches = [each for each in matches if (each & outline).area >= outline.area / 2]
        matches = sorted(matches, key=lambda each: ((each & box) ^ outline).area)[:1]
    for match in matches:
        outline = as_polygons(outline | (match - box))
    return outline


def _measure_drawn(
    features: list[Feature], transformer: PixelTransformer | None
) -> list[SalientObject]:
    """Measure features. Each is one object even if it has several parts."""
    several = [shapely.get_num_geometries(each.pixels) > 1 for each in features]
    outlines = [
        each.pixels.convex_hull if has_parts else shapely.get_geometry(each.pixels, 0)
        for each, has_parts in zip(features, several, strict=True)
    ]
    items = []
    measured = Outlines(outlines, transformer).to_objects()
    for (_, outline, probability, name), has_parts, item in zip(
        features, several, measured, strict=True
    ):
        if has_parts:
            item = item._replace(pixels=outline, geometry=outline, area_px=outline.area)
        if has_parts and transformer:
            parts = Outlines(shapely.get_parts(outline), transformer).to_objects()
            item = item._replace(
                geometry=shapely.union_all([part.geometry for part in parts]),
                degrees=shapely.union_all([part.degrees for part in parts]),
                area_m2=sum(part.area_m2 for part in parts),
            )
        items.append(item._replace(mean_probability=probability, class_name=name))
    return items
