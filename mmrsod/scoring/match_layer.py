"""Writes the true, false and missed objects as a vector layer, to check them in a GIS."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import shapely
from rasterio.crs import CRS

from mmrsod.geo.object_files import Layer, write_layer
from mmrsod.geo.objects import Outlines
from mmrsod.geo.transform import PixelTransformer, transformer_for
from mmrsod.imaging.maps import SOFTWARE_TAG
from mmrsod.imaging.sources import open_raster
from mmrsod.outputs import OutputFolder, check_files, plan_record
from mmrsod.scoring.object_metrics import Match
from mmrsod.scoring.object_scores import ObjectScores
from mmrsod.utils.errors import UserError

_TEXT_FIELDS = ("dataset", "method", "image", "result", "class")
_NUMBER_FIELDS = ("iou", "distance", "mean_probability")
_Row = tuple[tuple[str, str, str], Match, PixelTransformer | None]


def check_match_layer(path: Path) -> None:
    """Raise UserError if the layer cannot be written to this path. Call it before the work."""
    if path.suffix not in (".gpkg", ".geojson"):
        raise UserError(f"{path} must end in .gpkg or .geojson.", "matches")
    check_files(path.parent, f"/{path.name}", [path.name])


def write_match_layer(path: Path, scores: Sequence[tuple[str, str, ObjectScores]]) -> list[Path]:
    """Write the matches of each dataset and method, and return the files written.

    Objects on photos are in pixels. If there are georeferenced images too, the photos' objects
    go to a second file, `STEM_pixels`.
    """
    transformers: dict[Path, PixelTransformer | None] = {}
    rows: list[_Row] = []
    for dataset, method, result in scores:
        for image, match in result.matches:
            if image.path not in transformers:
                with open_raster(image.path) as raster:
                    transformers[image.path] = transformer_for(raster)
            rows.append(((dataset, method, image.stem), match, transformers[image.path]))
    located, in_pixels = [row for row in rows if row[2]], [row for row in rows if not row[2]]
    files = {path.name: located or in_pixels}
    if located and in_pixels:
        files[f"{path.stem}_pixels{path.suffix}"] = in_pixels

    record = plan_record(f"/{path.name}", dict.fromkeys(files), dict(files=list(files)))
    with OutputFolder(path.parent) as output, output.staging(record) as staging:
        for name, its_rows in files.items():
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "'crs' was not provided")  # pixels have none
                write_layer(_to_layer(its_rows, path.suffix), staging.path(name), SOFTWARE_TAG)
    return [path.with_name(name) for name in files]


def _to_layer(rows: list[_Row], suffix: str) -> Layer:
    """Return a layer in pixels, in the images' one CRS for a GeoPackage, or else in degrees."""
    crs, *others = [transformer.crs for _, _, transformer in rows if transformer] or [None]
    in_degrees = crs is not None and (suffix == ".geojson" or any(one != crs for one in others))
    geometries = _place(rows, in_degrees)
    types = {geometry.geom_type for geometry in geometries} or {"MultiPolygon"}
    geometry_type = types.pop() if len(types) == 1 else "Unknown"

    texts = np.array([(*names, match.result, match.class_name) for names, match, _ in rows], object)
    numbers = np.array([(m.iou, m.distance, m.score) for _, m, _ in rows], float).round(4)
    if suffix == ".geojson":  # which has null, but no NaN
        numbers = np.where(np.isnan(numbers), np.array(None), numbers)
    columns = dict(zip(_TEXT_FIELDS, texts.reshape(-1, 5).T, strict=True))
    columns |= dict(zip(_NUMBER_FIELDS, numbers.reshape(-1, 3).T, strict=True))
    return Layer(geometries, columns, CRS.from_epsg(4326) if in_degrees else crs, geometry_type)


def _place(rows: list[_Row], in_degrees: bool) -> list[shapely.Geometry]:
    """Return each object as a Point or a MultiPolygon, in map coordinates if it has any."""
    parts, owners = shapely.get_parts([match.geometry for _, match, _ in rows], return_index=True)
    batches = defaultdict(list)
    for index, owner in enumerate(owners):
        if transformer := rows[owner][2]:
            batches[transformer, parts[index].geom_type].append(index)
    for (transformer, _), indexes in batches.items():
        objects = Outlines(parts[indexes], transformer).to_objects()
        parts[indexes] = [item.degrees if in_degrees else item.geometry for item in objects]
    placed: list[list[shapely.Geometry]] = [[] for _ in rows]
    for owner, part in zip(owners, parts, strict=True):
        placed[owner].extend(shapely.get_parts(part))
    return [
        shapely.MultiPolygon(own) if match.geometry.area else own[0]
        for own, (_, match, _) in zip(placed, rows, strict=True)
    ]
