"""Reads the layers of any vector file with pyogrio, in the file's own coordinates."""

import io
import json
import threading
import warnings
import zipfile
from collections.abc import Iterator, Sequence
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

from mmrsod.imaging.gdal import OFFLINE_OPTIONS, no_proxy_exceptions
from mmrsod.labels.annotations import Annotation, as_text, from_geometry, split_points, with_class
from mmrsod.labels.formats import LabelFile, parsing, zipped_shapefiles
from mmrsod.labels.in_memory import PIXELS_OR_MAP, UNKNOWN_CRS
from mmrsod.utils.errors import UserError, count_of, first_line, some_of

_NUMBER_FIELDS = ("class_id", "category_id", "category_i")
# The first of these fields that has any value holds the class.
_CLASS_FIELDS = (
    *("class", "class_name", "classname", "category", "category_name"),
    "category_n",  # as a shapefile shortens it
    "label",
    *_NUMBER_FIELDS,
)
_SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
_MAX_DEGREES = np.array([360, 90, 360, 90]) + 0.01  # reprojection overshoots a pole a little
_gdal_options_lock = threading.Lock()


class Layer(NamedTuple):
    """The features of one layer, in the file's coordinates."""

    path: Path
    annotations: list[Annotation]
    index: shapely.STRtree  # of the annotations' geometries
    bounds: tuple[float, float, float, float]
    crs: pyproj.CRS | None
    is_in_pixels: bool  # the file says "coordinates_in": "pixels"
    prefers_pixels: bool = False  # a shapely area, which may also be in map coordinates

    @property
    def could_be_in_degrees(self) -> bool:
        """Return whether most features have valid longitudes and latitudes. A few may be stray."""
        are_within = (np.abs(shapely.bounds(self.index.geometries)) <= _MAX_DEGREES).all(axis=1)
        return bool(are_within.mean() >= 0.5)


class _Table(NamedTuple):
    """A layer as it is stored, including features without geometry."""

    name: str
    crs: str | None
    geometries: np.ndarray
    rows: list[dict[str, Any]]  # each feature's fields


def read_layers(file: LabelFile) -> tuple[list[Layer], int]:
    """Return the layers that hold any geometry, and the number of features that have none."""
    tables = _read_file(file)
    if not tables:
        raise UserError(f"{file.path} holds no layer with geometry. Export it again.")
    coordinates_in = file.document.get("coordinates_in")
    is_in_pixels, prefers_pixels = coordinates_in == "pixels", coordinates_in == PIXELS_OR_MAP
    has_crs = coordinates_in not in (UNKNOWN_CRS, PIXELS_OR_MAP)
    layers = []
    without_geometry = 0
    for number, table in enumerate(tables):
        layer_name = as_text(table.name) if len(tables) > 1 else ""
        annotations = to_annotations(table.geometries, table.rows, (file.path, number), layer_name)
        without_geometry += int((shapely.get_num_coordinates(table.geometries) == 0).sum())
        if not annotations:
            continue
        index = shapely.STRtree([annotation.geometry for annotation in annotations])
        bounds = tuple(shapely.total_bounds(table.geometries))
        layer = Layer(file.path, annotations, index, bounds, None, is_in_pixels, prefers_pixels)
        crs = pyproj.CRS(table.crs) if table.crs and has_crs else None
        # WGS 84 is GDAL's default for a GeoJSON and QGIS's for a new layer, so it may be wrong.
        if crs and (crs.is_projected or (crs.is_geographic and layer.could_be_in_degrees)):
            layer = layer._replace(crs=crs)
        layers.append(layer)
    return layers, without_geometry


def _read_file(file: LabelFile) -> list[_Table]:
    """Read all of a file's layers, and turn GDAL's errors into a UserError."""
    path = file.path
    try:
        with _offline(), warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # GDAL's, such as for repeated ids
            if file.document:
                with parsing("GeoJSON", path):
                    return _read_geojson(path, file.document)
            return [table for source in _sources(path) for table in _read_tables(path, source)]
    except (DataSourceError, DataLayerError, ValueError, OSError, zipfile.BadZipFile) as error:
        reason = first_line(error).split("; It might help")[0]
        message = f"{path} cannot be read as a vector file ({reason}). Export it again."
        raise UserError(message) from error


@contextmanager
def _offline() -> Iterator[None]:
    """Keep pyogrio off the network. It has its own GDAL, which rasterio's options do not reach."""
    with _gdal_options_lock, no_proxy_exceptions():
        previous = {name: pyogrio.get_gdal_config_option(name) for name in OFFLINE_OPTIONS}
        pyogrio.set_gdal_config_options(OFFLINE_OPTIONS)
        try:
            yield
        finally:
            pyogrio.set_gdal_config_options(previous)


def _sources(path: Path) -> list[str | bytes]:
    """Return what pyogrio can open: the path, or else the content of each dataset."""
    name, suffix = str(path.absolute()), path.suffix.lower()
    if shapefiles := zipped_shapefiles(path):  # GDAL does not look in an archive's folders
        with zipfile.ZipFile(path) as archive:
            return [_zip_shapefile(zipfile.Path(archive, member)) for member in shapefiles]
    if vsi_path(name) == name or (suffix == ".zip" and "!" not in name):
        return [name]
    # pyogrio reads a "!" in a path as the separator between an archive and its member.
    return [_zip_shapefile(path) if suffix == ".shp" else path.read_bytes()]


def _zip_shapefile(shp: Path | zipfile.Path) -> bytes:
    """Return a zip archive with the shapefile's parts at its top level."""
    stem = shp.name[: -len(".shp")]
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for part in shp.parent.iterdir():  # type: ignore[attr-defined]  # zipfile.Path's stub
            suffix = part.name[len(stem) :].lower()
            if part.name.startswith(stem) and suffix in _SHAPEFILE_PARTS:
                archive.writestr(stem + suffix, part.read_bytes())
    return content.getvalue()


def _read_geojson(path: Path, document: dict[str, Any]) -> list[_Table]:
    """Read GeoJSON or TopoJSON.

    GDAL gets only a GeoJSON's geometries and CRS. It would guess the properties' types, and fail
    on those that do not fit.
    """
    document_type = as_text(document.get("type")).lower()
    if document_type == "topology":
        return _read_tables(path, json.dumps(document).encode())
    if document_type == "featurecollection":
        features = document["features"]
    elif document_type == "feature":
        features = [document]
    else:
        features = [dict(geometry=document)]

    raw_geometries = [_raw_geometry(feature) for feature in features]
    bare_features = [
        dict(type="Feature", geometry=raw if isinstance(raw, dict) else None)
        for raw in raw_geometries
    ]
    header = {key: document[key] for key in ("crs", "coordRefSys", "conformsTo") if key in document}
    source = json.dumps(dict(type="FeatureCollection", **header, features=bare_features)).encode()
    meta, _, wkb, _ = read(source, force_2d=True)
    geometries = shapely.from_wkb(wkb, on_invalid="fix")
    # GDAL drops a geometry that it cannot parse, or only that part or hole, without an error.
    are_damaged = [
        bool(raw) and (parsed is None or shapely.get_num_coordinates(parsed) < _count_points(raw))
        for raw, parsed in zip(raw_geometries, geometries, strict=True)
    ]
    _check_geometries(path, geometries, np.array(are_damaged, bool))

    rows = []
    for feature in features:
        feature_id = {"id": feature["id"]} if "id" in feature else {}
        rows.append(feature_id | dict(feature.get("properties") or {}))
    return [_Table("", meta["crs"], geometries, rows)]


def _raw_geometry(feature: object) -> object:
    """Return a feature's "geometry". Anything else gets a placeholder that counts as damaged."""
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
    """Read every layer of `source` that has a geometry column."""
    tables = []
    for number, (name, geometry_type) in enumerate(pyogrio.list_layers(source)):
        if not geometry_type:
            continue
        meta, wkb, columns = _read_layer(source, number)
        geometries = shapely.from_wkb(wkb, on_invalid="fix")
        should_have_geometry = wkb.astype(bool) | _is_truncated_shapefile(path)
        _check_geometries(path, geometries, shapely.is_missing(geometries) & should_have_geometry)
        fields = {_repair_text(key): list(map(_repair_text, columns[key])) for key in columns}
        rows = [{key: fields[key][row] for key in fields} for row in range(len(geometries))]
        tables.append(_Table(name, meta["crs"], geometries, rows))
    return tables


def _is_truncated_shapefile(path: Path) -> bool:
    """Compare a shapefile's size with its header. GDAL reads the lost geometries as null."""
    if path.suffix.lower() != ".shp":
        return False
    with path.open("rb") as file:
        stated_words = int.from_bytes(file.read(28)[24:], "big")  # of 16 bits
    return path.stat().st_size < 2 * stated_words


def _read_layer(
    source: str | bytes, layer: int
) -> tuple[dict[str, Any], np.ndarray, dict[str, np.ndarray]]:
    """Return a layer's metadata, WKB geometries and the columns that pyogrio can convert."""
    with suppress(ValueError):  # such as 30 February, or text that was cut within a character
        meta, _, wkb, values = read(source, layer=layer, force_2d=True)
        return meta, wkb, dict(zip(meta["fields"], values, strict=True))

    meta, _, wkb, _ = read(source, layer=layer, force_2d=True, columns=[])
    columns = {}
    for name in pyogrio.read_info(source, layer=layer)["fields"]:
        try:
            _, _, _, (columns[name],) = read(
                source, layer=layer, columns=[name], read_geometry=False
            )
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
    """Raise UserError if any geometry is damaged, or has a coordinate that is not finite."""
    points, rows = shapely.get_coordinates(geometries, return_index=True)
    damaged = np.union1d(np.flatnonzero(are_damaged), rows[~np.isfinite(points).all(axis=1)])
    if damaged.size:
        raise UserError(
            f"{path} has {count_of(damaged.size, 'feature')} of {len(geometries)} whose geometry "
            f"cannot be read (counted from 1: {some_of([str(row + 1) for row in damaged])}). "
            "Correct or delete them."
        )


def to_annotations(
    geometries: np.ndarray, rows: list[dict[str, Any]], table_key: object, layer_name: str = ""
) -> list[Annotation]:
    """Return the features that have a geometry, with the class and kind that their fields give.

    `layer_name` is given for one layer of several, and is the class unless a field holds that.
    """
    class_names = _first_column(rows, _CLASS_FIELDS) or [layer_name] * len(rows)
    numbers = _first_column(rows, _NUMBER_FIELDS) or [""] * len(rows)
    # `predict` says that its polygons are boxes. Those that the user has added since are too.
    shapes = _first_column(rows, ["shape"]) or []
    usual_shape = next(filter(None, shapes), "") if len({*shapes} - {""}) == 1 else ""
    annotations = []
    for row, (geometry, fields) in enumerate(zip(geometries, rows, strict=True)):
        if geometry is None or geometry.is_empty:
            continue
        if layer_name:
            fields["layer"] = layer_name
        shape = usual_shape or (shapes[row] if shapes else "")
        for number, part in enumerate(split_points(geometry)):
            annotation = from_geometry(part)
            if annotation.kind == "outline" and shape in ("box", "oriented_box"):
                annotation = annotation._replace(kind="box" if shape == "box" else "oriented_box")
            annotation = annotation._replace(
                class_number=numbers[row], key=(table_key, row, number)
            )
            annotations.append(with_class(annotation, class_names[row], fields))
    return annotations


def _first_column(rows: list[dict[str, Any]], names: Sequence[str]) -> list[str] | None:
    """Return the text of the first of these fields that has any value, ignoring case."""
    columns: dict[str, list[str]] = {}
    for number, row in enumerate(rows):
        for name, value in row.items():
            field = name.lower().replace(" ", "_")
            if field in names and (text := as_text(value)):
                if field not in columns:
                    columns[field] = [""] * len(rows)
                columns[field][number] = text
    return next((columns[field] for field in names if field in columns), None)
