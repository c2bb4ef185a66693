"""Reads CSV files that have a box, a point or a WKT geometry in each row."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath

import numpy as np
import pyproj
import shapely

from mmrsod.imaging.folders import get_stem, get_stems
from mmrsod.labels.annotations import (
    NO_GEOMETRY,
    NOT_ON_IMAGES,
    Annotation,
    DatasetAnnotations,
    ImageAnnotations,
    find_only_image,
    from_corners,
    image_shape,
)
from mmrsod.labels.formats import LabelFile
from mmrsod.labels.vector_layers import Layer, to_annotations
from mmrsod.labels.vectors import georeferenced_images, place_layers, reproject_to_image
from mmrsod.utils.csv_files import (
    CsvFile,
    detect_decimal_mark,
    normalize_heading,
    parse_number,
    read_csv,
)
from mmrsod.utils.errors import UserError

# Headings are compared as `normalize_heading` spells them. The first set that a file has is used.
_IMAGE = ("imagepath", "image", "filename", "imagename", "imagefile", "file", "path", "imageid")
_WKT = [("geometry",), ("wkt",), ("geom",), ("thegeom",), ("polygonwktpix",), ("polygon",)]
_BOXES = [
    ("xmin", "ymin", "xmax", "ymax"),
    ("minx", "miny", "maxx", "maxy"),
    ("x1", "y1", "x2", "y2"),
    ("left", "top", "right", "bottom"),
]
_DEGREES = [("lon", "lat"), ("longitude", "latitude"), ("long", "lat"), ("lng", "lat")]
_POINTS = [("x", "y"), ("pointx", "pointy"), ("easting", "northing"), *_DEGREES]


def list_csv_stems(file: LabelFile) -> list[str] | None:
    """Return the stems of the images that a CSV file names, or None if it has no such column."""
    stems = _stem_of_each_row(_read_table(file.path))
    return None if stems is None else list(dict.fromkeys(stems))


def read_csv_labels(file: LabelFile, images: Mapping[str, Path]) -> DatasetAnnotations:
    """Return the rows of each image that the file names. Without names, it is a vector file."""
    table = _read_table(file.path)
    annotations, crs, without_geometry = _read_rows(table)
    skipped = {NO_GEOMETRY: without_geometry}
    stems = _stem_of_each_row(table)
    if stems is None:
        if not annotations:
            raise UserError(f"{file.path} has no row with coordinates. Check the path.")
        layer = _to_layer(file.path, annotations, crs)
        if len(images) > 1 and get_stem(file.path) not in images and georeferenced_images(images):
            return place_layers([layer], without_geometry, images)
        stems = [find_only_image(file.path, images)] * len(table.rows)

    groups = defaultdict(list)
    for annotation in annotations:
        groups[stems[annotation.key[1]]].append(annotation)  # type: ignore[index]
    by_stem = {
        stem: _place_on_image(file.path, groups[stem], crs, images[stem])
        for stem in dict.fromkeys(stems)
        if stem in images
    }
    placed = sum(len(image.annotations) for image in by_stem.values())
    if not placed and any(groups[stem] for stem in by_stem):
        # This raises the error that says where the rows and the images lie.
        place_layers([_to_layer(file.path, annotations, crs)], 0, {s: images[s] for s in by_stem})
    return DatasetAnnotations(by_stem, skipped=skipped | {NOT_ON_IMAGES: len(annotations) - placed})


def read_csv_for_image(file: LabelFile, image: Path) -> ImageAnnotations:
    """Read a CSV file that labels one image. It may have no rows."""
    table = _read_table(file.path)
    if len(set(_stem_of_each_row(table) or ())) > 1:
        raise UserError(f"{file.path} labels several images. Give the file itself, not its folder.")
    annotations, crs, without_geometry = _read_rows(table)
    placed = _place_on_image(file.path, annotations, crs, image)
    missed = len(annotations) - len(placed.annotations)
    if missed and not placed.annotations:
        place_layers([_to_layer(file.path, annotations, crs)], 0, {get_stem(image): image})
    return placed._replace(skipped={NO_GEOMETRY: without_geometry, NOT_ON_IMAGES: missed})


def _read_table(path: Path) -> CsvFile:
    return read_csv(path, [names[0] for names in (*_BOXES, *_POINTS, *_WKT)], "labels")


def _find_columns(table: CsvFile, choices: Sequence[tuple[str, ...]]) -> list[int]:
    """Return the positions of the first set of headings that the table has, or nothing."""
    headings = list(map(normalize_heading, table.headings))
    names = next((names for names in choices if set(names) <= set(headings)), ())
    if repeated := [name for name in names if headings.count(name) > 1]:
        raise UserError(f"{table.path} has two columns named {repeated[0]}. Keep only one.")
    return [headings.index(name) for name in names]


def _stem_of_each_row(table: CsvFile) -> list[str] | None:
    """Return the stem of each row's image, or None if no column names images."""
    columns = _find_columns(table, [(name,) for name in _IMAGE])
    if not columns:
        return None
    for line, cells in table.rows.items():
        if not cells[columns[0]]:
            raise table.error(line, "it names no image. Fill in the name, or delete the row.")
    names = [cells[columns[0]] for cells in table.rows.values()]
    paths = {name: PureWindowsPath(name) for name in names}  # accepts either slash
    stems = dict(zip(paths, get_stems(list(paths.values())), strict=True))
    return [stems[name] for name in names]


def _read_rows(table: CsvFile) -> tuple[list[Annotation], pyproj.CRS | None, int]:
    """Return the annotations, their CRS if the headings tell it, and the number of rows without."""
    wkt, box, point = (_find_columns(table, choices) for choices in (_WKT, _BOXES, _POINTS))
    has_size = _find_columns(table, [("w", "h"), ("width", "height")])
    if not (wkt or box or point) or (has_size and not wkt and not box):
        raise UserError(
            f"{table.path} does not say where its objects are. Name the columns xmin, ymin, xmax "
            "and ymax for boxes; x and y, or lon and lat, for points, without a width and height; "
            "or geometry for WKT."
        )
    if box and _find_columns(table, [("x3", "y3", "x4", "y4")]):
        box = _find_columns(table, [tuple(f"{axis}{n}" for n in "1234" for axis in "xy")])
    columns = box or point
    mark = detect_decimal_mark(cells[index] for cells in table.rows.values() for index in columns)
    geometries, rows = [], []
    for line, cells in table.rows.items():
        try:
            values = [parse_number(cells[index], mark) for index in columns]
            geometry, shape = _read_geometry(cells[wkt[0]] if wkt else "", values)
        except ValueError as error:
            raise table.error(line, str(error)) from error
        geometries.append(geometry)
        fields = dict(zip(table.headings, cells, strict=True))
        rows.append(fields | {"shape": shape} if box else fields)
    annotations = to_annotations(np.array(geometries, object), rows, table.path)
    is_in_degrees = not (wkt or box) and point == _find_columns(table, _DEGREES)
    without_geometry = sum(geometry is None or geometry.is_empty for geometry in geometries)
    return annotations, pyproj.CRS(4326) if is_in_degrees else None, without_geometry


def _read_geometry(wkt: str, values: list[float | None]) -> tuple[shapely.Geometry | None, str]:
    """Return a row's geometry and kind. DeepForest writes each box as WKT too."""
    if wkt:
        geometry = shapely.force_2d(shapely.from_wkt(wkt, on_invalid="fix"))
        if geometry is None or not np.isfinite(shapely.get_coordinates(geometry)).all():
            raise ValueError(f"{wkt[:40]!r} is not a geometry in WKT. Correct it.")
        return geometry, "box" if geometry.equals(geometry.envelope) else "outline"
    numbers = [value for value in values if value is not None]
    if numbers and len(numbers) < len(values):
        raise ValueError("a coordinate is missing. Fill it in, or delete the row.")
    if len(numbers) == 2:
        return shapely.Point(numbers), "point"
    if not any(numbers):  # DeepForest lists an image without objects with a box of zeros
        return None, ""
    if len(numbers) == 8:
        return from_corners(numbers, "oriented_box").geometry, "oriented_box"
    return from_corners(numbers, "box").geometry, "box"


def _to_layer(path: Path, annotations: list[Annotation], crs: pyproj.CRS | None) -> Layer:
    index = shapely.STRtree([annotation.geometry for annotation in annotations])
    return Layer(
        path, annotations, index, tuple(shapely.total_bounds(index.geometries)), crs, False
    )


def _place_on_image(
    path: Path, annotations: list[Annotation], crs: pyproj.CRS | None, image: Path
) -> ImageAnnotations:
    """Read rows as map coordinates or as pixels, whichever puts more of them on the image."""
    if not annotations:
        return ImageAnnotations(image_shape(image), [])
    layer = _to_layer(path, annotations, crs)
    if not georeferenced_images({"": image}):
        if crs:
            raise UserError(
                f"{path} is in longitude and latitude, but {image} is not georeferenced. "
                "Georeference it, or give x and y in its pixels."
            )
        return reproject_to_image([layer], image)
    if crs:
        return reproject_to_image([layer], image)
    in_pixels = reproject_to_image([layer._replace(is_in_pixels=True)], image)
    with suppress(UserError):  # pixels work even if the image cannot be located on Earth
        on_map = reproject_to_image([layer], image)
        # Longitudes and latitudes also lie on the image as pixels, but are not whole numbers.
        are_whole = not (shapely.get_coordinates(layer.index.geometries) % 1).any()
        if len(on_map.annotations) >= len(in_pixels.annotations) + are_whole:
            return on_map
    left, top, right, bottom = layer.bounds
    is_speck = 0 < max(right - left, bottom - top) < 0.5  # degrees that miss the image
    return in_pixels._replace(annotations=[]) if is_speck else in_pixels
