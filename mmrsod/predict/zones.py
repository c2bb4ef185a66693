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
    with georeferenced inputs, only those are counted. Each model and each class gets its own rows.
    """
    is_on_ground = any(each.objects.crs for each in detections)
    items = [(each, item) for each in detections for item in each.objects]
    groups, group_columns = _list_groups(detections)
    group_of = np.array([groups[each.model, item.class_name or ""] for each, item in items], int)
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
        *group_columns,
        "objects",
        f"area_{unit}",
        f"zone_area_{unit}",
    ]
    fields = [key for zone in zones for key in zone.fields if key.lower() not in header]
    fields = list(dict.fromkeys(fields))
    rows: list[list[object]] = [[*header, *fields]]
    names: list[list[str]] = [[] for _ in items]
    point_models = {each.model for each in detections if each.objects.kind == "point"}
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
        near = tree.query(polygon, "intersects")
        outlines = tree.geometries[near]
        is_invalid = ~shapely.is_valid(outlines)
        outlines[is_invalid] = [as_polygons(each) for each in outlines[is_invalid]]
        shapely.prepare(polygon)
        shares, is_cut = np.ones(len(near)), ~shapely.covers(polygon, outlines)
        inside = shapely.intersection(outlines[is_cut], polygon)
        shares[is_cut] = shapely.area(inside) / shapely.area(outlines[is_cut])
        covered = np.bincount(group_of[near], areas[near] * shares, len(groups)).tolist()

        centres = shapely.centroid(outlines)
        counted = near[shapely.contains(polygon, centres)].tolist()
        # A centre that is exactly on a border counts on one side of it.
        touching = set(near[shapely.touches(polygon, centres)].tolist())
        counted += touching - on_border
        on_border |= touching
        for index in counted:
            names[index].append(zone.name)
        counts = np.bincount(group_of[counted], minlength=len(groups)).tolist()
        values = [zone.fields.get(key) for key in fields]
        for (model, name), count, area in zip(groups, counts, covered, strict=True):
            labels = [{"model": model, "class": name}[column] for column in group_columns]
            total = None if model in point_models else round(float(area), 2)
            rows.append([zone.name, *labels, count, total, round(zone_area, 2), *values])
    return rows, ["; ".join(each) for each in names]


def _list_groups(detections: Sequence[Detections]) -> tuple[dict[tuple[str, str], int], list[str]]:
    """Number each pair of a model and a class. Also return the columns that tell them apart."""
    pairs = [(each.model, name) for each in detections for name in each.objects.counts or [""]]
    columns = {
        "model": len({each.model for each in detections}) > 1,
        "class": any(each.objects.classes for each in detections),
    }
    groups = {pair: number for number, pair in enumerate(dict.fromkeys(pairs))}
    return groups, [name for name, is_needed in columns.items() if is_needed]


def _to_degrees(polygon: shapely.Geometry, crs: Any) -> shapely.Geometry:
    transformer = pyproj.Transformer.from_crs(crs, 4326, always_xy=True)
    dense = polygon.segmentize(polygon.length / _SEGMENTS_PER_ZONE)
    degrees = shapely.transform(dense, transformer.transform, interleaved=False)
    if not np.isfinite(degrees.bounds).all():
        raise UserError("The zones have coordinates outside their CRS. Check the CRS.", "zones")
    return as_polygons(degrees)
