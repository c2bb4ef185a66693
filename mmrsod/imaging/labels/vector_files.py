"""Reads any vector file with pyogrio, in the file's own coordinates."""

import json
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyogrio
import pyproj
import shapely
from pyogrio.errors import DataLayerError, DataSourceError
from pyogrio.raw import read
from pyogrio.util import vsi_path

from mmrsod.imaging.labels.annotations import Annotation, as_text, outline_of
from mmrsod.imaging.offline import OFFLINE_OPTIONS, no_proxy_exceptions
from mmrsod.utils.errors import UserError, first_line

_CLASS_FIELDS = (
    *("class", "class_name", "classname", "label", "category", "category_name"),
    *("class_id", "category_id"),
)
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
        return bool((np.abs(self.bounds) <= (360, 90, 360, 90)).all())


def read_layers(path: Path, document: dict[str, Any]) -> list[Layer]:
    """The layers that hold any geometry. `document` is the file's JSON, if it is JSON."""
    source: str | bytes = str(path.absolute())
    if document:
        source = json.dumps(document).encode()  # GDAL takes only UTF-8
    elif path.suffix.lower() != ".zip" and vsi_path(str(source)) != source:
        source = path.read_bytes()  # pyogrio takes a "!" in a path for an archive's
    try:
        with _offline(), warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # GDAL's, as of ids that repeat
            tables = {
                name: read(source, layer=number, force_2d=True)
                for number, (name, geometry_type) in enumerate(pyogrio.list_layers(source))
                if geometry_type
            }
    except (DataSourceError, DataLayerError, UnicodeError) as error:
        reason = first_line(error).split("; It might help")[0]
        message = f"{path} cannot be read as a vector file ({reason}). Export it again."
        raise UserError(message) from error
    if not tables:
        raise UserError(f"{path} holds no layer with geometry. Give a file of polygons.")

    layers = []
    is_in_pixels = document.get("coordinates_in") == "pixels"
    for name, (meta, _, wkb, columns) in tables.items():
        geometries = shapely.from_wkb(wkb, on_invalid="fix")
        fields = dict(zip(meta["fields"], columns, strict=True))
        if annotations := _annotations_of(geometries, fields, name if len(tables) > 1 else ""):
            index = shapely.STRtree([annotation.geometry for annotation in annotations])
            bounds = tuple(shapely.total_bounds(geometries))
            layer = Layer(path, annotations, index, bounds, None, is_in_pixels)
            crs = pyproj.CRS(meta["crs"]) if meta["crs"] else None
            # GDAL says WGS 84 of any GeoJSON that names no CRS.
            if crs and (crs.is_projected or (crs.is_geographic and layer.could_be_in_degrees)):
                layer = layer._replace(crs=crs)
            layers.append(layer)
    return layers


def _annotations_of(
    geometries: np.ndarray, columns: dict[str, np.ndarray], layer_name: str
) -> list[Annotation]:
    filled = {name.lower(): name for name in columns if any(map(as_text, columns[name]))}
    class_field = next((filled[name] for name in _CLASS_FIELDS if name in filled), None)
    annotations = []
    for row, geometry in enumerate(geometries):
        if geometry is None or geometry.is_empty:
            continue
        fields = {name: column[row] for name, column in columns.items()}
        if layer_name:
            fields["layer"] = layer_name
        class_name = as_text(fields[class_field] if class_field else layer_name)
        annotations.append(outline_of(geometry)._replace(class_name=class_name, fields=fields))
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
