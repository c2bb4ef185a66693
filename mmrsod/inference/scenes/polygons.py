"""Traces a scene's objects, whole across tiles, and writes them as GeoJSON or GeoPackage."""

import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import rasterio
import shapely
from rasterio import features
from rasterio.io import DatasetReader
from rasterio.transform import Affine
from shapely.affinity import translate
from shapely.geometry import mapping, shape

from mmrsod.inference.scenes.ground import Ground, square_metres
from mmrsod.inference.scenes.raster import window_of
from mmrsod.inference.scenes.scene import Piece, pieces

_LONGEST_EDGE = 32  # pixels; a straight edge on the grid is a curve in longitude and latitude
_FIELDS = ("area_m2", "mean_probability")


class Object(NamedTuple):
    pixels: shapely.Polygon
    degrees: shapely.Polygon
    area_m2: float
    mean_probability: float


def find_objects(mask: Path, levels: Path, ground: Ground, min_area: float) -> Iterator[Object]:
    """Pixels that touch only at a corner are apart, since no valid polygon could join them."""
    with rasterio.open(mask) as mask_file, rasterio.open(levels) as levels_file:
        band = rasterio.band(mask_file, 1)
        for outline, _ in features.shapes(band, mask=band, connectivity=4):
            pixels = shapely.segmentize(shape(outline), _LONGEST_EDGE)
            degrees = shapely.transform(pixels, ground.in_degrees)
            if (area := square_metres(degrees)) >= min_area:
                mean = _sum_inside(outline, pixels.bounds, levels_file) / pixels.area
                yield Object(pixels, degrees, area, round(mean * levels_file.scales[0], 4))


def _sum_inside(outline: dict, bounds: tuple[float, ...], levels: DatasetReader) -> int:
    left, top, right, bottom = map(round, bounds)
    total = 0
    for piece in pieces(Piece(top, left, bottom - top, right - left), 4096, 4096):
        shift = Affine.translation(piece.left, piece.top)
        inside = features.geometry_mask([outline], piece[2:], shift, invert=True)
        total += int(levels.read(1, window=window_of(piece))[inside].sum(dtype=np.int64))
    return total


def write_objects(objects: Iterator[Object], path: Path, ground: Ground, mark: str) -> None:
    if path.suffix == ".geojson":
        return _write_geojson(objects, path, mark)
    with tempfile.TemporaryDirectory() as folder:  # pyogrio takes a "!" in a path for an archive's
        _write_geopackage(objects, Path(folder, path.name), ground, mark)
        shutil.move(Path(folder, path.name), path)


def _write_geojson(objects: Iterable[Object], path: Path, mark: str) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write(f'{{"type": "FeatureCollection", "generator": "{mark}", "features": [')
        for number, found in enumerate(objects, 1):
            feature = dict(
                type="Feature",
                id=number,
                properties={field: getattr(found, field) for field in _FIELDS},
                geometry=mapping(_as_rfc_7946(found.degrees)),
            )
            file.write(("\n" if number == 1 else ",\n") + json.dumps(feature))
        file.write("\n]}\n")


def _as_rfc_7946(polygon: shapely.Polygon) -> shapely.Geometry:
    """Cut at the antimeridian, to 0.1 mm, with outer rings anticlockwise."""
    west, _, east, _ = polygon.bounds
    if west < -180 or east > 180:
        world = shapely.box(-180, -91, 180, 91)
        cuts = [translate(polygon, shift).intersection(world) for shift in (-360, 0, 360)]
        parts = [part for part in shapely.get_parts(cuts) if part.area]
        polygon = parts[0] if len(parts) == 1 else shapely.MultiPolygon(parts)
    return shapely.orient_polygons(shapely.transform(polygon, lambda points: points.round(9)))


def _write_geopackage(objects: Iterator[Object], path: Path, ground: Ground, mark: str) -> None:
    from pyogrio.raw import write  # a second copy of GDAL, so loaded only when needed

    while (batch := list(islice(objects, 1000))) or not path.exists():
        shapes = [shapely.transform(found.pixels, ground.in_crs) for found in batch]
        write(
            str(path),
            shapely.to_wkb(shapely.orient_polygons(np.array(shapes, object))),
            [np.array([getattr(found, field) for found in batch], float) for field in _FIELDS],
            _FIELDS,
            layer="objects",
            geometry_type="Polygon",
            crs=ground.crs.to_wkt(),
            append=path.exists(),
            dataset_options=dict(VERSION="1.2"),  # older GDAL and QGIS warn of later versions
            layer_options=dict(DESCRIPTION=mark),
        )
