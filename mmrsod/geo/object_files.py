"""Writes objects as CSV, GeoJSON, GeoPackage, COCO and LabelMe files.

The measured columns and fields come from `MEASURES` in objects.py. Throughout, `by_source` maps
each image's name to its objects, and `generator` is the text that marks a file as mmrsod's.
"""

import csv
import io
import json
import math
import shutil
import sqlite3
import tempfile
from base64 import b64encode
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from PIL import Image
from rasterio.crs import CRS
from rasterio.windows import subdivide

from mmrsod.geo.geometry import as_polygons, bounding_window, image_box, pixels_inside
from mmrsod.geo.objects import (
    PIXEL_DECIMALS,
    Objects,
    SalientObject,
    layer_fields,
    table_columns,
    text_fields,
)
from mmrsod.utils.csv_files import escape_formula
from mmrsod.utils.errors import first_line

_LAYER_NAME = "objects"
_NO_CLASS = "object"  # in COCO and LabelMe, for a feature that was drawn without a class
_GEOJSON_BATCH = 1024  # features
_RLE_STRIP_WIDTH = 512
# How far LabelMe polygons are simplified.
_MIN_TOLERANCE = 1.0  # pixels; a smaller one keeps the staircase of a traced edge
_RELATIVE_TOLERANCE = 0.02  # times the side of a square with the object's area
_MIN_SIMPLIFIED_IOU = 0.9


def encode_csv(by_source: Mapping[str, Objects], extra: Mapping[str, Sequence[str]] = {}) -> bytes:
    """Return objects.csv. Its column `object` is the feature's id in its source's vector file.

    `extra` has further columns of text, with one value for each object.
    """
    groups = by_source.values()
    items = [item for objects in groups for item in objects]
    columns: dict[str, Sequence[object]] = {
        "source": [source for source, objects in by_source.items() for _ in objects],
        "object": [number for objects in groups for number in objects.numbers],
    }
    if any(objects.classes for objects in groups):
        columns["class"] = [item.class_name for item in items]
    measures = _measure_columns(items, table_columns(has_crs=any(each.crs for each in groups)))
    cells = {name: _as_cells(column) for name, column in {**columns, **measures, **extra}.items()}
    return _encode_cells([cells, *zip(*cells.values(), strict=True)])


def encode_rows(rows: Iterable[Iterable[object]]) -> bytes:
    """Return a CSV file in UTF-8, with rounded numbers and no text that runs as a formula."""
    return _encode_cells(map(_as_cells, rows))


def _as_cells(values: Iterable[object]) -> list[object]:
    def as_cell(value: object) -> object:
        if isinstance(value, float):
            return None if math.isnan(value) else round(value, 8)
        return escape_formula(value) if isinstance(value, str) else value

    if isinstance(values, np.ndarray):  # most measures are already rounded, and `round` is slow
        is_rounded = (values.round(8) == values).all()
        return values.tolist() if is_rounded else _as_cells(values.tolist())
    return list(map(as_cell, values))


def _encode_cells(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode(errors="backslashreplace")


class Layer(NamedTuple):
    """A vector layer that is ready to be written."""

    geometries: list[shapely.Geometry]
    columns: dict[str, np.ndarray]
    crs: CRS | None  # None for pixels
    geometry_type: str = "Polygon"
    ids: Sequence[int] = ()  # by default from 1
    geojson: Sequence[str] = ()  # the geometries as GeoJSON, if that is already known


def write_objects(objects: Objects, path: Path, generator: str) -> None:
    """Write one image's objects to a .geojson or .gpkg file, replacing any that exists.

    Raises:
        OSError: If the file could not be written completely.
    """
    in_degrees = bool(objects.crs) and path.suffix == ".geojson"
    geometries = [item.degrees if in_degrees else item.geometry for item in objects]
    columns = _text_columns([objects]) | _measure_columns(list(objects), objects.fields)
    geometry_type = _geometry_type(geometries, [objects])
    geojson = objects.geojson_geometries if in_degrees else ()
    layer = Layer(geometries, columns, objects.crs, geometry_type, objects.numbers, geojson)
    write_layer(layer, path, generator)


def _geometry_type(geometries: list[shapely.Geometry], groups: Iterable[Objects]) -> str:
    """Return a layer's geometry type. Only an edited layer has objects of several parts."""
    are_points = {objects.kind == "point" for objects in groups}
    if True in are_points:
        return "Unknown" if False in are_points else "Point"
    are_polygons = all(isinstance(geometry, shapely.Polygon) for geometry in geometries)
    return "Polygon" if are_polygons else "MultiPolygon"


def write_merged(
    by_source: Mapping[str, Objects], path: Path, generator: str, models: Mapping[str, str] = {}
) -> None:
    """Write the objects of several georeferenced images as one layer.

    A GeoPackage is in the images' CRS if they share one. Any other layer is in degrees.
    `models` names each source's model, and adds a field for it if they differ.
    """
    items: list[SalientObject] = []
    sources: list[str] = []
    numbers: list[int] = []
    for source, objects in by_source.items():
        items += objects
        sources += [source] * len(objects)
        numbers += objects.numbers
    columns = {
        "source": np.array(sources, object),
        "object": np.array(numbers, int),
        **_text_columns(by_source.values()),
        **_measure_columns(items, layer_fields(has_crs=True)),
    }
    if len({models.get(source) for source in by_source}) > 1:
        columns["model"] = np.array([models[source] for source in sources], object)

    first_crs, *other_crs = (objects.crs for objects in by_source.values())
    if path.suffix == ".geojson":
        geojson = [text for objects in by_source.values() for text in objects.geojson_geometries]
        layer = Layer(
            [item.degrees for item in items], columns, CRS.from_epsg(4326), geojson=geojson
        )
    elif any(crs != first_crs for crs in other_crs):
        geometries = [item.degrees for item in items]
        geometry_type = _geometry_type(geometries, by_source.values())
        if geometry_type == "Polygon":  # the antimeridian may cut an object in two
            geometry_type = "MultiPolygon"
        layer = Layer(geometries, columns, CRS.from_epsg(4326), geometry_type)
    else:
        geometries = [item.geometry for item in items]
        layer = Layer(
            geometries, columns, first_crs, _geometry_type(geometries, by_source.values())
        )
    write_layer(layer, path, generator)


def _text_columns(groups: Collection[Objects]) -> dict[str, np.ndarray]:
    return {name: np.array(texts, object) for name, texts in text_fields(groups).items()}


def _measure_columns(items: list[SalientObject], names: tuple[str, ...]) -> dict[str, np.ndarray]:
    return {name: np.array(list(map(attrgetter(name), items)), float) for name in names}


def write_layer(layer: Layer, path: Path, generator: str) -> None:
    """Write a layer to a .geojson or .gpkg file."""
    if path.suffix == ".geojson":
        _write_geojson(layer, path, generator)
    elif path.suffix == ".gpkg":
        _write_geopackage(layer, path, generator)
    else:
        raise ValueError(f"{path} ends in neither .geojson nor .gpkg.")


def _write_geojson(layer: Layer, path: Path, generator: str) -> None:
    """Write one feature per line, so that the whole text is never in memory."""
    unit = "" if layer.crs else '"coordinates_in": "pixels", '
    ids = layer.ids or range(1, len(layer.geometries) + 1)
    properties = ", ".join(f"{json.dumps(name)}: %s" for name in layer.columns)
    template = f'{{"type": "Feature", "id": %d, "properties": {{{properties}}}, "geometry": %s}}'
    with path.open("w", encoding="utf-8") as file:
        file.write(f'{{"type": "FeatureCollection", {unit}"generator": {json.dumps(generator)}, ')
        file.write('"features": [')
        for start in range(0, len(layer.geometries), _GEOJSON_BATCH):
            rows = slice(start, start + _GEOJSON_BATCH)
            geometries = layer.geojson[rows] or shapely.to_geojson(layer.geometries[rows])
            columns = [_json_values(column[rows]) for column in layer.columns.values()]
            features = zip(ids[rows], *columns, geometries, strict=True)
            file.write(",\n" if start else "\n")
            file.write(",\n".join(template % values for values in features))
        file.write("\n]}\n")


def _json_values(column: np.ndarray) -> list[str]:
    """Return each value as JSON, with null for NaN."""
    values = [value if value == value else None for value in column.tolist()]
    # One call is much faster than one for each value. JSON has no line break inside a text.
    return json.dumps(values, separators=("\n", ":"))[1:-1].split("\n")


def _write_geopackage(layer: Layer, path: Path, generator: str) -> None:
    """Write to the local disk and then copy, since SQLite fails on a disk that cannot lock."""
    # pyogrio loads a second copy of GDAL, so it is imported only when needed.
    from pyogrio.errors import DataLayerError, DataSourceError
    from pyogrio.raw import write
    from pyogrio.util import vsi_path

    scratch = tempfile.gettempdir()
    if vsi_path(scratch) != scratch:  # pyogrio misreads some paths, such as those with a "!"
        scratch = str(path.absolute().parent)
    columns = ({"fid": np.array(layer.ids)} if layer.ids else {}) | layer.columns
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        draft = Path(folder, "objects.gpkg")
        try:
            write(
                str(draft),
                shapely.to_wkb(np.array(layer.geometries, object)),
                list(columns.values()),
                list(columns),
                layer=_LAYER_NAME,
                geometry_type=layer.geometry_type,
                promote_to_multi=layer.geometry_type == "MultiPolygon",
                crs=layer.crs and layer.crs.to_wkt(),
                dataset_options=dict(VERSION="1.2"),  # older GDAL and QGIS warn of later versions
                layer_options=dict(DESCRIPTION=generator),
            )
        except (DataLayerError, DataSourceError) as error:
            raise OSError(f"{draft} could not be written ({first_line(error)})") from error
        _verify_geopackage(draft, len(layer.geometries), generator)
        path.unlink(missing_ok=True)
        shutil.copyfile(draft, path)


def _verify_geopackage(path: Path, count: int, generator: str) -> None:
    """Raise OSError unless the file has all its features and its spatial index.

    GDAL writes the index while it closes the file, and raises no error if that fails.
    """
    expected = {
        "PRAGMA quick_check": "ok",
        "SELECT description FROM gpkg_contents": generator,
        f"SELECT count(geom) FROM {_LAYER_NAME}": count,
        f"SELECT count(*) FROM rtree_{_LAYER_NAME}_geom_rowid": count,
    }
    try:
        with closing(sqlite3.connect(path)) as database:
            for query, answer in expected.items():
                if database.execute(query).fetchall() != [(answer,)]:
                    raise OSError(f"{path} does not hold what was written to it")
    except sqlite3.Error as error:
        raise OSError(f"{path} cannot be read back ({first_line(error)})") from error


def encode_coco(
    by_source: Mapping[str, Objects], generator: str, class_names: Mapping[str, str] | None = None
) -> bytes:
    """Return a COCO file of all sources' objects.

    `class_names` gives, for each source, the class of those objects that have none of their own.
    """
    class_names = class_names or dict.fromkeys(by_source, "object")
    categories: dict[str, dict[str, Any]] = {}
    for source, objects in by_source.items():
        for name in objects.counts or [class_names[source]]:
            name = name or _NO_CLASS
            categories.setdefault(name, dict(id=len(categories) + 1, name=name))
            if objects.kind == "point":
                categories[name].update(keypoints=["centre"], skeleton=[])
    images = []
    annotations: list[dict[str, Any]] = []
    for image_id, (source, objects) in enumerate(by_source.items(), 1):
        height, width = objects.shape
        images.append(dict(id=image_id, file_name=source, width=width, height=height))
        for item in _clip_to_image(objects):
            annotation = dict(
                id=len(annotations) + 1,
                image_id=image_id,
                category_id=categories[_label(item, objects, class_names[source])]["id"],
                **_coco_geometry(item.pixels, objects),
                area=item.pixels.area,
                iscrowd=0,
                score=1.0 if item.mean_probability is None else item.mean_probability,
            )
            annotations.append(annotation)
    document = dict(
        info=dict(description=generator),
        licenses=[],
        categories=list(categories.values()),
        images=images,
        annotations=annotations,
    )
    return json.dumps(document).encode()


def _label(item: SalientObject, objects: Objects, class_name: str) -> str:
    """Return an object's class, or `class_name` if its model does not tell classes apart."""
    return (item.class_name or _NO_CLASS) if objects.classes else class_name


def _clip_to_image(objects: Objects) -> list[SalientObject]:
    """Return the objects without the parts that lie in a neighbouring image."""
    box = image_box(objects.shape)
    is_inside = shapely.covers(box, [item.pixels for item in objects])
    clipped = [
        item if inside else item._replace(pixels=as_polygons(item.pixels & box))
        for item, inside in zip(objects, is_inside, strict=True)
    ]
    return [item for item in clipped if not item.pixels.is_empty]


def _coco_geometry(geometry: shapely.Geometry, objects: Objects) -> dict[str, Any]:
    """Return the members of a COCO annotation that say where its object is."""
    left, top, right, bottom = geometry.bounds
    if objects.kind == "point":
        keypoints = dict(keypoints=[left, top, 2], num_keypoints=1)  # 2 means visible
        return dict(segmentation=[], bbox=[left, top, 0, 0], **keypoints)
    if objects.kind == "outline":
        bbox = bounding_window(geometry).flatten()
    else:
        bbox = np.round([left, top, right - left, bottom - top], PIXEL_DECIMALS).tolist()
    segmentation = [] if objects.kind == "box" else _coco_segmentation(geometry, objects.shape)
    return dict(segmentation=segmentation, bbox=bbox)


def _coco_segmentation(polygon: shapely.Polygon, shape: tuple[int, int]) -> list | dict[str, Any]:
    """Return a COCO polygon, or an RLE if there are holes, which COCO's polygons cannot have."""
    if not _is_one_ring(polygon):
        return _encode_rle(polygon, shape)
    return [np.ravel(_exterior_vertices(polygon)).tolist()]


def _is_one_ring(polygon: shapely.Geometry) -> bool:
    return isinstance(polygon, shapely.Polygon) and not polygon.interiors


def _exterior_vertices(polygon: shapely.Polygon) -> list[list[float]]:
    return shapely.get_coordinates(polygon.exterior)[:-1].tolist()


def _encode_rle(polygon: shapely.Polygon, shape: tuple[int, int]) -> dict[str, Any]:
    """Return COCO's run-length encoding, without drawing the whole image, which may be huge."""
    from pycocotools.mask import frPyObjects

    height, width = shape
    box = bounding_window(polygon)
    # The positions, counted down the image's columns, at which a run starts or ends.
    edges = []
    for strip in subdivide(box, box.height, _RLE_STRIP_WIDTH):
        inside = np.pad(pixels_inside(polygon, strip).T, ((0, 0), (1, 1)))
        columns, rows = np.nonzero(np.diff(inside))
        edges.append((columns + strip.col_off) * height + rows + strip.row_off)
    # A run that ends at the bottom of a column joins one that starts at the top of the next.
    positions, occurrences = np.unique(np.concatenate(edges), return_counts=True)
    counts = np.diff([0, *positions[occurrences == 1], height * width]).tolist()
    rle = frPyObjects(dict(size=list(shape), counts=counts), height, width)
    return dict(size=list(shape), counts=rle["counts"].decode())


def encode_labelme(
    objects: Objects, image_path: str, png: bytes | None, generator: str, class_name: str
) -> bytes:
    """Return a LabelMe file of one image's objects.

    LabelMe shows `png` if it is given, and otherwise opens `image_path`, relative to the file.
    """
    document: dict[str, Any] = dict(
        version="5.4.0",  # the first with masks
        generator=generator,
        flags={},
        shapes=[
            _labelme_shape(item, objects.kind, _label(item, objects, class_name))
            for item in _clip_to_image(objects)
        ],
        imagePath=image_path,
        imageData=png and b64encode(png).decode(),
        imageHeight=objects.shape[0],
        imageWidth=objects.shape[1],
    )
    return json.dumps(document).encode()


def _labelme_shape(item: SalientObject, kind: str, class_name: str) -> dict[str, Any]:
    """Return a LabelMe shape. An outline with holes is a mask, since its polygons have none."""
    mask = None
    if kind == "point":
        shape_type, points = "point", shapely.get_coordinates(item.pixels).tolist()
    elif kind == "box":
        shape_type, points = "rectangle", np.reshape(item.pixels.bounds, (2, 2)).tolist()
    elif kind == "oriented_box":  # the image's edge may have cut a corner off
        corners = _exterior_vertices(shapely.oriented_envelope(item.pixels))
        shape_type, points = "oriented_rectangle", np.round(corners, PIXEL_DECIMALS).tolist()
    elif not _is_one_ring(item.pixels):
        box = bounding_window(item.pixels)
        (top, bottom), (left, right) = box.toranges()
        png = io.BytesIO()
        Image.fromarray(pixels_inside(item.pixels, box)).save(png, "PNG")
        shape_type, mask = "mask", b64encode(png.getvalue()).decode()
        points = [[left, top], [right - 1, bottom - 1]]  # its first and last pixel
    else:
        shape_type, points = "polygon", _exterior_vertices(_simplify_for_editing(item.pixels))
    return dict(
        label=class_name,
        points=points,
        group_id=None,
        description=f"mean probability {item.mean_probability}",
        shape_type=shape_type,
        flags={},
        mask=mask,
    )


def _simplify_for_editing(polygon: shapely.Polygon) -> shapely.Polygon:
    """Simplify a traced outline to few enough vertices to drag. A tiny one stays as it is."""
    tolerance = max(_MIN_TOLERANCE, _RELATIVE_TOLERANCE * math.sqrt(polygon.area))
    while tolerance >= _MIN_TOLERANCE / 2:
        simplified = polygon.simplify(tolerance)
        if (simplified & polygon).area >= _MIN_SIMPLIFIED_IOU * (simplified | polygon).area:
            return simplified
        tolerance *= 0.75
    return polygon
