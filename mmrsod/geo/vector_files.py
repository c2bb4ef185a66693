"""Writes objects as GeoJSON or GeoPackage, and reads the file back to see that it is whole."""

import hashlib
import json
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
import shapely
from shapely.geometry import mapping

from mmrsod.geo.locating import Locator
from mmrsod.geo.polygons import SalientObject
from mmrsod.utils.errors import first_line

_FIELDS = ("area_m2", "mean_probability")
_LAYER = "objects"
_BATCH_SIZE = 1000


def write_objects(
    objects: Iterable[SalientObject], path: Path, locator: Locator, mark: str
) -> None:
    """Replace `path`, in the format of its suffix. Raises OSError if the file is not whole.

    `mark` becomes the GeoJSON's "generator", or the description of the GeoPackage's layer.
    """
    if path.suffix == ".geojson":
        _write_geojson(objects, path, mark)
    elif path.suffix == ".gpkg":
        _write_geopackage(objects, path, locator, mark)
    else:
        raise ValueError(f"{path} ends in neither .geojson nor .gpkg.")


def _write_geojson(objects: Iterable[SalientObject], path: Path, mark: str) -> None:
    written, stored = hashlib.sha256(), hashlib.sha256()
    with path.open("w", encoding="utf-8") as file:
        for text in _geojson_texts(objects, mark):
            file.write(text)
            written.update(text.encode())
    with path.open(encoding="utf-8", errors="replace") as file:
        for line in file:
            stored.update(line.encode())
    if stored.digest() != written.digest():
        raise OSError(f"{path} does not hold what was written to it")


def _geojson_texts(objects: Iterable[SalientObject], mark: str) -> Iterator[str]:
    """One feature to a line, so that the collection is never held in memory."""
    yield f'{{"type": "FeatureCollection", "generator": {json.dumps(mark)}, "features": ['
    for number, found in enumerate(objects, 1):
        feature = dict(
            type="Feature",
            id=number,
            properties={field: getattr(found, field) for field in _FIELDS},
            geometry=mapping(found.degrees),
        )
        yield ("\n" if number == 1 else ",\n") + json.dumps(feature)
    yield "\n]}\n"


def _write_geopackage(
    objects: Iterable[SalientObject], path: Path, locator: Locator, mark: str
) -> None:
    from pyogrio.util import vsi_path  # a second copy of GDAL, so loaded only when needed

    path = path.absolute()
    path.unlink(missing_ok=True)
    if vsi_path(str(path)) == str(path):
        count = _write_batches(iter(objects), path, locator, mark)
    else:  # pyogrio would write elsewhere: it takes a "!" in a path for an archive's, for one
        with tempfile.TemporaryDirectory() as folder:
            detour = Path(folder, "objects.gpkg")
            count = _write_batches(iter(objects), detour, locator, mark)
            shutil.copyfile(detour, path)
    _verify_geopackage(path, count, mark)


def _write_batches(
    objects: Iterator[SalientObject], path: Path, locator: Locator, mark: str
) -> int:
    from pyogrio.errors import DataLayerError, DataSourceError
    from pyogrio.raw import write

    count = 0
    while True:  # once at least, since a scene without objects gets an empty layer
        batch = list(islice(objects, _BATCH_SIZE))
        shapes = [shapely.transform(found.pixels, locator.in_crs) for found in batch]
        try:
            write(
                str(path),
                shapely.to_wkb(shapely.orient_polygons(np.array(shapes, object))),
                [np.array([getattr(found, field) for found in batch], float) for field in _FIELDS],
                _FIELDS,
                layer=_LAYER,
                geometry_type="Polygon",
                crs=locator.crs.to_wkt(),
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
