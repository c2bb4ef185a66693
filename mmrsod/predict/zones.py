"""Counts the objects in each polygon of a vector file, for `zones.csv`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyproj
import shapely

from mmrsod.geo.geometry import as_polygons
from mmrsod.geo.transform import WGS84
from mmrsod.labels.formats import open_label_file
from mmrsod.labels.vector_layers import read_layers
from mmrsod.predict.results import Detections
from mmrsod.utils.errors import UserError

_SEGMENTS_PER_ZONE = 256  # a straight edge in one CRS is a curve in another


class Zone(NamedTuple):
    """One polygon, as plain values that JSON can store."""

    name: str
    wkb: str
    crs: str | None  # without one it is in the inputs' own CRS, or in their pixels
    fields: dict[str, Any]


def read_zones(path: Path) -> list[Zone]:
    """Read a file's polygons. Each is named by its field `zone` or `name`, or else numbered."""
    if not path.exists():
        raise UserError(f"{path} does not exist. Check the path.", "zones")
    zones: list[Zone] = []
    for layer in read_layers(open_label_file(path))[0]:
        crs = layer.crs.to_wkt() if layer.crs and not layer.is_in_pixels else None
        for annotation in layer.annotations:
            if annotation.geometry.area:
                fields = {key: _as_text(value) for key, value in annotation.fields.items()}
                lowered = {key.lower(): value for key, value in fields.items()}
                name = lowered.get("zone") or lowered.get("name") or str(len(zones) + 1)
                zones.append(Zone(name, annotation.geometry.wkb_hex, crs, fields))
    if not zones:
        raise UserError(f"{path} holds no polygons. Draw each zone as one.", "zones")
    return zones


def _as_text(value: object) -> str:
    return "" if value is None or value != value else str(value)


def count_in_zones(
    zones: Sequence[Zone], detections: Sequence[Detections]
) -> tuple[list[list[object]], list[str]]:
    """Return the rows of `zones.csv`, header first, and the names of each object's zones.

    An object counts in the zones that hold its centre, and its area wherever that lies. In a folder
    with georeferenced inputs, only those are counted. Each model gets its own rows.
    """
    is_on_ground = any(each.objects.crs for each in detections)
    items = [(each, item) for each in detections for item in each.objects]
    models = list(dict.fromkeys(each.model for each in detections))
    areas = np.array([(item.area_m2 if is_on_ground else item.area_px) or 0 for _, item in items])
    is_counted = [bool(each.objects.crs) == is_on_ground for each, _ in items]
    trees = {
        in_degrees: shapely.STRtree(
            [
                (item.degrees if in_degrees else item.geometry) if counts else None
                for (_, item), counts in zip(items, is_counted, strict=True)
            ]
        )
        for in_degrees in {is_on_ground and bool(zone.crs) for zone in zones}
    }

    unit = "m2" if is_on_ground else "px"
    header = [
        "zone",
        *["model"] * (len(models) > 1),
        "objects",
        f"area_{unit}",
        f"zone_area_{unit}",
    ]
    fields = [key for zone in zones for key in zone.fields if key.lower() not in header]
    fields = list(dict.fromkeys(fields))
    rows: list[list[object]] = [[*header, *fields]]
    names: list[list[str]] = [[] for _ in items]
    on_border: set[int] = set()
    for zone in zones:
        polygon = shapely.from_wkb(zone.wkb)
        zone_area = polygon.area
        if is_on_ground:
            crs = zone.crs or next(each.objects.crs for each in detections if each.objects.crs)
            degrees = _to_degrees(polygon, crs)
            zone_area = WGS84.geometry_area_perimeter(shapely.orient_polygons(degrees))[0]
            polygon = degrees if zone.crs else polygon
        tree = trees[is_on_ground and bool(zone.crs)]
        counts, covered = dict.fromkeys(models, 0), dict.fromkeys(models, 0.0)
        for index in tree.query(polygon, "intersects"):
            outline, model = as_polygons(tree.geometries[index]), items[index][0].model
            covered[model] += areas[index] * (outline & polygon).area / outline.area
            centre = outline.centroid
            # A centre that is exactly on a border counts on one side of it.
            if polygon.touches(centre) and index not in on_border:
                on_border.add(index)
            elif not polygon.contains(centre):
                continue
            counts[model] += 1
            names[index].append(zone.name)
        for model in models:
            totals = counts[model], round(covered[model], 2), round(zone_area, 2)
            values = [zone.fields.get(key) for key in fields]
            rows.append([zone.name, *[model] * (len(models) > 1), *totals, *values])
    return rows, ["; ".join(each) for each in names]


def _to_degrees(polygon: shapely.Geometry, crs: Any) -> shapely.Geometry:
    transformer = pyproj.Transformer.from_crs(crs, 4326, always_xy=True)
    dense = polygon.segmentize(polygon.length / _SEGMENTS_PER_ZONE)
    degrees = shapely.transform(dense, transformer.transform, interleaved=False)
    if not np.isfinite(degrees.bounds).all():
        raise UserError("The zones have coordinates outside their CRS. Check the CRS.", "zones")
    return as_polygons(degrees)
