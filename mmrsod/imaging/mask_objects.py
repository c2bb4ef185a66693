"""Traces the objects of a mask, whether its ids stand for instances or for classes."""

from collections import defaultdict

import numpy as np
import shapely
from rasterio import features

from mmrsod.imaging.gdal import without_rasterio_warnings
from mmrsod.imaging.masks import MAX_CLASSES, MaskIds


def trace_ids(mask: MaskIds) -> dict[int, list[shapely.Polygon]]:
    """Return the 4-connected parts of each id, in pixels."""
    ids = mask.ids.astype(np.uint8 if mask.ids.itemsize == 1 else np.int32, order="C")
    parts = defaultdict(list)
    with without_rasterio_warnings():
        for outline, value in features.shapes(ids, ids > 0, connectivity=4):
            parts[int(value)].append(shapely.geometry.shape(outline))
    return dict(sorted(parts.items()))


def trace_objects(mask: MaskIds) -> list[tuple[int, shapely.Geometry]]:
    """Return each object's id and outline: one for an instance id, one per part for a class."""
    parts = trace_ids(mask)
    if _are_instances(parts):
        return [(value, shapely.union_all(own)) for value, own in parts.items()]
    return [(value, part) for value, own in parts.items() for part in own]


def _are_instances(parts: dict[int, list[shapely.Polygon]]) -> bool:
    """An instance is in one piece unless something hides a part of it. A class seldom is."""
    if len(parts) < 2:
        return False
    if len(parts) > MAX_CLASSES:
        return True
    # Parts within a pixel of each other, as along a thin diagonal, are one piece.
    grown = (shapely.union_all(shapely.buffer(own, 0.6, quad_segs=1)) for own in parts.values())
    pieces = [shapely.get_num_geometries(geometry) for geometry in grown]
    return bool(sum(pieces) <= 1.25 * len(pieces))
