"""Reads any vector file with pyogrio, in the file's own coordinates."""

import io
import json
import threading
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyogrio
import pyproj
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from pyogrio.raw import read
from pyogrio.util import vsi_path

from mmrsod.imaging.label_files import zipped_shapefiles
from mmrsod.imaging.labels.annotations import Annotation, as_text, outline_of
from mmrsod.imaging.labels.json_files import reading_as
from mmrsod.imaging.offline import OFFLINE_OPTIONS, no_proxy_exceptions
from mmrsod.utils.errors import UserError, count_of, first_line, some_of

_CLASS_FIELDS = (
    *("class", "class_name", "classname", "label", "category", "category_name"),
    *("class_id", "category_id"),
    *("category_n", "category_i"),  # as a shapefile shortens them
)
_SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
_MAX_DEGREES = np.array([360, 90, 360, 90]) + 0.01  # reprojection overshoots a pole a little
_options_lock = threading.Lock()


class Layer(NamedTuple):
    path: Path
    annotations: list[Annotation]
    index: shapely.STRtree  # of the annotations' geometries
    bounds: tuple[float, float, float, float]
    crs: pyproj.CRS | None
    is_in_pixels: bool  # by the file's own word

    @property
    def could_be_in_degrees(self) -> bool:
        """Most features decide, so that a stray one does not cost the layer its CRS."""
        are_within = (np.abs(shapely.bounds(self.index.geometries)) <= _MAX_DEGREES).all(axis=1)
        return bool(are_within.mean() >= 0.5)


class _Table(NamedTuple):
    name: str
    crs: str | None
    geometries: np.ndarray
    rows: list[dict[str, Any]]  # each feature's fields


def read_layers(path: Path, document: dict[str, Any]) -> tuple[list[Layer], int]:
    """Return the layers that hold any geometry, and the number of features that have none.

    `document` is the file's JSON, if it is JSON.
    """
    try:
        with _offline(), warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # GDAL's, as of ids that repeat
            if document:
                with reading_as("GeoJSON", path):
                    tables = _read_json(path, document)
            else:
                tables = [one for source in _sources(path) for one in _read_tables(path, source)]
    except (DataSourceError, DataLayerError, ValueError, OSError, zipfile.BadZipFile) as error:
        reason = first_line(error).split("; It might help")[0]
        message = f"{path} cannot be read as a vector file ({reason}). Export it again."
        raise UserError(message) from error
    if not tables:
        raise UserError(f"{path} holds no layer with geometry. Give a file of polygons.")

    layers, without_geometry = [], 0
    is_in_pixels = document.get("coordinates_in") == "pixels"
    for number, table in enumerate(tables):
        annotations = _annotations_of(table, (path, number), is_one_of_several=len(tables) > 1)
        without_geometry += len(table.rows) - len(annotations)
        if annotations:
            index = shapely.STRtree([annotation.geometry for annotation in annotations])
            bounds = tuple(shapely.total_bounds(table.geometries))
            layer = Layer(path, annotations, index, bounds, None, is_in_pixels)
            crs = pyproj.CRS(table.crs) if table.crs else None
            # GDAL says WGS 84 of any GeoJSON that names no CRS, and QGIS of any new layer.
            if crs and (crs.is_projected or (crs.is_geographic and layer.could_be_in_degrees)):
                layer = layer._replace(crs=crs)
            layers.append(layer)
    return layers, without_geometry


def _sources(path: Path) -> list[str | bytes]:
    """Return what pyogrio can open: the path, or else the content of each dataset."""
    name, suffix = str(path.absolute()), path.suffix.lower()
    if shapefiles := zipped_shapefiles(path):  # GDAL does not look in an archive's folders
        with zipfile.ZipFile(path) as archive:
            return [_pack_shapefile(zipfile.Path(archive, member)) for member in shapefiles]
    if vsi_path(name) == name or (suffix == ".zip" and "!" not in name):
        return [name]
    # pyogrio takes a "!" in a path for an archive's.
    return [_pack_shapefile(path) if suffix == ".shp" else path.read_bytes()]


def _pack_shapefile(shp: Path | zipfile.Path) -> bytes:
    """Return a zip archive with the shapefile's parts at its top."""
    stem = shp.name[: -len(".shp")]
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for part in shp.parent.iterdir():
            suffix = part.name[len(stem) :].lower()
            if part.name.startswith(stem) and suffix in _SHAPEFILE_PARTS:
                archive.writestr(stem + suffix, part.read_bytes())
    return packed.getvalue()


def _read_json(path: Path, document: dict[str, Any]) -> list[_Table]:
    """GDAL reads the geometries and the CRS. It would guess types for the properties, and fail."""
    kind = as_text(document.get("type")).lower()
    if kind == "topology":
        return _read_tables(path, json.dumps(document).encode())
    features = [document if kind == "feature" else dict(geometry=document)]
    if kind == "featurecollection":
        features = document["features"]
    given = [_geometry_in(feature) for feature in features]
    bare = [dict(type="Feature", geometry=one if isinstance(one, dict) else None) for one in given]
    header = {key: document[key] for key in ("crs", "coordRefSys", "conformsTo") if key in document}
    source = json.dumps(dict(type="FeatureCollection", **header, features=bare)).encode()
    meta, _, wkb, _ = read(source, force_2d=True)
    geometries = shapely.from_wkb(wkb, on_invalid="fix")
    # GDAL drops a geometry that it cannot parse, or only that part or hole, without an error.
    are_damaged = [
        bool(one) and (parsed is None or shapely.get_num_coordinates(parsed) < _count_points(one))
        for one, parsed in zip(given, geometries, strict=True)
    ]
    _check_geometries(path, geometries, np.array(are_damaged, bool))
    rows = [
        {key: f[key] for key in f.keys() & {"id"}} | dict(f.get("properties") or {})
        for f in features
    ]
    return [_Table("", meta["crs"], geometries, rows)]


def _geometry_in(feature: object) -> object:
    """Return something that is no geometry, but true, for what is no feature."""
    if isinstance(feature, dict) and ("geometry" in feature or feature.get("type") == "Feature"):
        return feature.get("geometry")
    return "not a feature"


def _count_points(value: object) -> int:
    """Count the positions in a GeoJSON geometry."""
    if isinstance(value, dict):
        return _count_points(value.get("coordinates") or value.get("geometries"))
    if not isinstance(value, list) or not value:
        return 0
    return sum(map(_count_points, value)) if isinstance(value[0], list | dict) else 1


def _read_tables(path: Path, source: str | bytes) -> list[_Table]:
    tables = []
    for number, (name, geometry_type) in enumerate(pyogrio.list_layers(source)):
        if not geometry_type:
            continue
        meta, wkb, columns = _read_layer(source, number)
        geometries = shapely.from_wkb(wkb, on_invalid="fix")
        could_be_lost = wkb.astype(bool) | _is_truncated_shapefile(path)
        _check_geometries(path, geometries, shapely.is_missing(geometries) & could_be_lost)
        fields = {_repair_text(key): list(map(_repair_text, columns[key])) for key in columns}
        rows = [{key: fields[key][row] for key in fields} for row in range(len(geometries))]
        tables.append(_Table(name, meta["crs"], geometries, rows))
    return tables


def _is_truncated_shapefile(path: Path) -> bool:
    """GDAL gives the features past the end of such a file no geometry, and pyogrio no error."""
    if path.suffix.lower() != ".shp":
        return False
    with path.open("rb") as file:
        words = int.from_bytes(file.read(28)[24:], "big")  # the length that its header states
    return path.stat().st_size < 2 * words


def _read_layer(
    source: str | bytes, layer: int
) -> tuple[dict[str, Any], np.ndarray, dict[str, np.ndarray]]:
    """Return its metadata, geometries and columns, less any that pyogrio cannot convert."""
    with suppress(ValueError):  # such as 30 February, or text that was cut within a character
        meta, _, wkb, values = read(source, layer=layer, force_2d=True)
        return meta, wkb, dict(zip(meta["fields"], values, strict=True))
    meta, _, wkb, _ = read(source, layer=layer, force_2d=True, columns=[])
    columns = {}
    for name in pyogrio.read_info(source, layer=layer)["fields"]:
        try:
            columns[name] = read(source, layer=layer, columns=[name], read_geometry=False)[3][0]
        except ValueError:
            if name.lower() in _CLASS_FIELDS:
                raise
    return meta, wkb, columns


def _repair_text(value: Any) -> Any:
    """Undo GDAL's reading of UTF-8 as Latin-1, its guess for a shapefile without a .cpg.

    Real Latin-1 text is almost never valid UTF-8, so it stays as it is.
    """
    if isinstance(value, str) and not value.isascii():
        for encoding in "latin-1", "cp1252":
            with suppress(UnicodeError):
                return value.encode(encoding).decode()
    return value


def _check_geometries(path: Path, geometries: np.ndarray, are_damaged: np.ndarray) -> None:
    points, owners = shapely.get_coordinates(geometries, return_index=True)
    damaged = np.union1d(np.flatnonzero(are_damaged), owners[~np.isfinite(points).all(axis=1)])
    if damaged.size:
        raise UserError(
            f"{path} has {count_of(damaged.size, 'feature')} of {len(geometries)} whose geometry "
            f"cannot be read (counted from 1: {some_of([str(row + 1) for row in damaged])}). "
            "Correct or delete them."
        )


def _annotations_of(table: _Table, key: object, is_one_of_several: bool) -> list[Annotation]:
    """Return the features that have a geometry. `key` tells this table from any other."""
    texts = [
        {
            name.lower(): text
            for name in row
            if name.lower() in _CLASS_FIELDS and (text := as_text(row[name]))
        }
        for row in table.rows
    ]
    class_field = next((name for name in _CLASS_FIELDS if any(name in row for row in texts)), None)
    layer_name = as_text(table.name) if is_one_of_several else ""
    annotations = []
    for row, (geometry, fields) in enumerate(zip(table.geometries, table.rows, strict=True)):
        if geometry is None or geometry.is_empty:
            continue
        if layer_name:
            fields["layer"] = layer_name
        name = texts[row].get(class_field, "") if class_field else layer_name
        annotation = outline_of(geometry)
        annotations.append(annotation._replace(class_name=name, fields=fields, key=(key, row)))
    return annotations


@contextmanager
def _offline() -> Iterator[None]:
    """pyogrio has its own GDAL, which rasterio's options do not reach."""
    with _options_lock, no_proxy_exceptions():
        before = {name: pyogrio.get_gdal_config_option(name) for name in OFFLINE_OPTIONS}
        pyogrio.set_gdal_config_options(OFFLINE_OPTIONS)
        try:
            yield
        finally:
            pyogrio.set_gdal_config_options(before)
