"""Reads the polygons that say where to work, or where the labelling is complete."""

from functools import lru_cache
from pathlib import Path

import shapely

from mmrsod.imaging.georeference import Georeference
from mmrsod.imaging.label_files import is_folder, outline_files
from mmrsod.imaging.labels.geometry import as_polygons, clip, frame_of
from mmrsod.imaging.labels.json_files import load_json
from mmrsod.imaging.labels.placing import place_layers
from mmrsod.imaging.labels.vector_files import Layer, read_layers
from mmrsod.utils.errors import UserError


def read_area(
    area: str | Path,
    stem: str,
    shape: tuple[int, int],
    georeference: Georeference | None,
    name: str,
) -> shapely.Geometry:
    """The part of an image that lies in `area`, in its pixels. It may be empty.

    `area` is a vector file, or a folder with one for each stem. Messages call the image `name`.
    """
    path = Path(area).expanduser()
    if not path.exists():
        raise UserError(f"{path} does not exist. Check the path.", "area")
    if is_folder(path):
        if not (files := outline_files(path)):
            raise UserError(f"{path} holds no vector files. Check the path.", "area")
        if stem not in files:
            return shapely.Polygon()
        path = files[stem]
    status = path.stat()
    layers = _read_polygons(path.absolute(), status.st_size, status.st_mtime_ns)
    placed = place_layers(layers, shape, georeference, name).annotations
    polygons = [annotation.geometry for annotation in placed if annotation.kind == "outline"]
    return clip(as_polygons(shapely.union_all(polygons)), frame_of(shape))


@lru_cache(maxsize=4)
def _read_polygons(path: Path, size: int, date: int) -> list[Layer]:
    """`size` and `date` make the cache miss when the file changes."""
    layers, _ = read_layers(path, load_json(path))
    if not any(shapely.area(layer.index.geometries).any() for layer in layers):
        raise UserError(f"{path} holds no polygons. Draw the area as one or more.", "area")
    return layers
