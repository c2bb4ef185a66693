"""Finds the files that hold labels. Apart from `labels`, which is slow to import."""

from pathlib import Path

from mmrsod.imaging.pairing import (
    SUFFIXES,
    files_by_class,
    files_in,
    images_by_stem,
    list_images,
    stems_of,
)
from mmrsod.utils.errors import UserError

_SUFFIXES = (".json", ".geojson", ".gpkg", ".shp", ".fgb", ".kml", ".gml")
_SUMMARIES = ("all_objects", "objects.coco")  # of a whole run of predict


def is_folder(path: Path) -> bool:
    return path.is_dir() and path.suffix.lower() != ".gdb"  # a geodatabase is one vector file


def is_mask(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def outline_files(folder: Path) -> dict[str, Path]:
    """A folder's vector and LabelMe files, by stem."""
    found = files_in(folder, _SUFFIXES) or files_by_class(folder, _SUFFIXES)
    paths = [path for path in found if path.stem not in _SUMMARIES]
    files: dict[str, Path] = {}
    for stem, path in zip(stems_of(paths), paths, strict=True):
        if stem in files:
            raise UserError(f"{files[stem]} and {path.name} have the same stem. Keep only one.")
        files[stem] = path
    return files


def label_files(folder: Path) -> dict[str, Path]:
    """By stem. Images beside outlines are maps, or what was labelled; alone they are masks."""
    files, rasters = outline_files(folder), images_by_stem(folder)
    if files and (not rasters or files.keys() & rasters.keys()):
        return files
    return list_images(folder)
