"""Writes objects as GeoJSON or GeoPackage, and reads the file back to see that it is whole."""

import filecmp
import hashlib
import json
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from rasterio.crs import CRS

from mmrsod.geo.objects import GROUND_FIELDS, Objects, SalientObject, as_feature
from mmrsod.utils.errors import first_line

_LAYER = "objects"
_BATCH_SIZE = 1000
_Row = tuple[shapely.Geometry, dict[str, Any]]


class _Layer(NamedTuple):
    rows: Iterator[_Row]
    fields: Mapping[str, type]
    crs: CRS | None  # None for pixels
    geometry_type: str = "Polygon"


def write_objects(objects: Objects, path: Path, mark: str) -> None:
    """Replace `path`, in the format of its suffix. Raises OSError if the file is not whole.

    `mark` becomes the GeoJSON's "generator", or the description of the GeoPackage's layer.
    """
    in_degrees = bool(objects.crs) and path.suffix == ".geojson"
    rows = (_row(found, objects.fields, in_degrees) for found in objects)
    _write(_Layer(rows, dict.fromkeys(objects.fields, float), objects.crs), path, mark)


def write_merged(by_source: Mapping[str, Objects], path: Path, mark: str) -> None:
    """Several scenes' objects as one layer: in their CRS if they share one, or else in degrees."""
    first, *others = (objects.crs for objects in by_source.values())
    in_degrees = path.suffix == ".geojson" or any(crs != first for crs in others)
    rows = (
        _row(found, GROUND_FIELDS, in_degrees, source=source, object=number)
        for source, objects in by_source.items()
        for number, found in enumerate(objects, 1)
    )
    fields = dict(source=object, object=int) | dict.fromkeys(GROUND_FIELDS, float)
    if in_degrees:  # where the antimeridian may cut an object in two
        _write(_Layer(rows, fields, CRS.from_epsg(4326), "MultiPolygon"), path, mark)
    else:
        _write(_Layer(rows, fields, first), path, mark)


def _row(found: SalientObject, fields: Iterable[str], in_degrees: bool, **first: Any) -> _Row:
    geometry = found.degrees if in_degrees else found.geometry
    return geometry, first | {field: getattr(found, field) for field in fields}


def _write(layer: _Layer, path: Path, mark: str) -> None:
    if path.suffix == ".geojson":
        _write_geojson(layer, path, mark)
    elif path.suffix == ".gpkg":
        _write_geopackage(layer, path, mark)
    else:
        raise ValueError(f"{path} ends in neither .geojson nor .gpkg.")


def _write_geojson(layer: _Layer, path: Path, mark: str) -> None:
    written, stored = hashlib.sha256(), hashlib.sha256()
    with path.open("w", encoding="utf-8") as file:
        for text in _geojson_texts(layer, mark):
            file.write(text)
            written.update(text.encode())
    with path.open(encoding="utf-8", errors="replace") as file:
        for line in file:
            stored.update(line.encode())
    if stored.digest() != written.digest():
        raise OSError(f"{path} does not hold what was written to it")


def _geojson_texts(layer: _Layer, mark: str) -> Iterator[str]:
    """One feature to a line, so that the text is never held in memory."""
    unit = "" if layer.crs else '"coordinates_in": "pixels", '
    yield f'{{"type": "FeatureCollection", {unit}"generator": {json.dumps(mark)}, "features": ['
    for number, row in enumerate(layer.rows, 1):
        yield ("\n" if number == 1 else ",\n") + json.dumps(as_feature(number, *row))
    yield "\n]}\n"


def _write_geopackage(layer: _Layer, path: Path, mark: str) -> None:
    """Write it on the local disk and copy it, since SQLite fails on a disk that cannot lock."""
    from pyogrio.util import vsi_path  # a second copy of GDAL, so loaded only when needed

    local = tempfile.gettempdir()
    # pyogrio would write elsewhere: it takes a "!" in a path for an archive's, for one.
    scratch = local if vsi_path(local) == local else path.absolute().parent
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        draft = Path(folder, "objects.gpkg")
        _verify_geopackage(draft, _write_batches(layer, draft, mark), mark)
        path.unlink(missing_ok=True)
        shutil.copyfile(draft, path)
        if not filecmp.cmp(draft, path, shallow=False):
            raise OSError(f"{path} does not hold what was written to it")


def _write_batches(layer: _Layer, path: Path, mark: str) -> int:
    from pyogrio.errors import DataLayerError, DataSourceError
    from pyogrio.raw import write

    count = 0
    while True:  # once at least, since a scene without objects gets an empty layer
        batch = list(islice(layer.rows, _BATCH_SIZE))
        columns: list[np.ndarray] = [
            np.array([values[field] for _, values in batch], kind)
            for field, kind in layer.fields.items()
        ]
        try:
            write(
                str(path),
                shapely.to_wkb(np.array([geometry for geometry, _ in batch], object)),
                columns,
                list(layer.fields),
                layer=_LAYER,
                geometry_type=layer.geometry_type,
                promote_to_multi=layer.geometry_type == "MultiPolygon",
                crs=layer.crs and layer.crs.to_wkt(),
                append=count > 0,
                dataset_options=dict(VERSION="1.2"),  # older GDAL and QGIS warn of later versions
                layer_options=dict(DESCRIPTION=mark),
            )
        except (DataLayerError, DataSourceError) as error:
            raise OSError(f"{path} could not be written ({first_line(error)})") from error
        count += len(batch)
        if len(batch) < _BATCH_SIZE:
            return count


def _verify_geopackage(path: Path, count: int, mark: str) -> None:
    """GDAL writes the spatial index as it closes the file, when a failure raises nothing."""
    expected = {
        "PRAGMA quick_check": "ok",
        "SELECT description FROM gpkg_contents": mark,
        f"SELECT count(geom) FROM {_LAYER}": count,
        f"SELECT count(*) FROM rtree_{_LAYER}_geom_rowid": count,
    }
    try:
        with closing(sqlite3.connect(path)) as database:
            for query, answer in expected.items():
                if database.execute(query).fetchall() != [(answer,)]:
                    raise OSError(f"{path} does not hold what was written to it")
    except sqlite3.Error as error:
        raise OSError(f"{path} cannot be read back ({first_line(error)})") from error
