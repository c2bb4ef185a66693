"""Finds the files that hold labels. Apart from `labels`, which is slow to import."""

import os
import zipfile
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

CROWDS = ("objects", "ignore")  # what COCO's iscrowd=1 may mark
_SUFFIXES = (".json", ".geojson", ".gpkg", ".shp", ".fgb", ".kml", ".gml")
_SUMMARIES = ("all_objects", "objects.coco")  # of a whole run of predict


def check_label_paths(**paths: object) -> None:
    """Refuse labels or an area that are given in memory. Keywords are the arguments' names."""
    for name, value in paths.items():
        if value is not None and not isinstance(value, str | os.PathLike):
            raise UserError(
                f"{name} must be a path, not a {type(value).__name__}. Save it first, as with "
                f"GeoDataFrame.to_file('{name}.gpkg'), and give that file.",
                name,
            )


def zipped_shapefiles(path: Path) -> list[str]:
    """Return the names of the .shp files in a zip archive; none for any other file."""
    if path.suffix.lower() != ".zip":
        return []
    try:
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if name.lower().endswith(".shp")]
    except (zipfile.BadZipFile, OSError):
        return []
    return [name for name in names if not Path(name).name.startswith("._")]  # macOS adds those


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
    # An archive beside a file of its stem is a backup of it.
    archives = list(
        filter(zipped_shapefiles, files_in(folder, [".zip"]) or files_by_class(folder, [".zip"]))
    )
    for stem, path in zip(stems_of(archives), archives, strict=True):
        files.setdefault(stem.removesuffix(".shp"), path)
    return files


def label_files(folder: Path) -> dict[str, Path]:
    """By stem. Images beside outlines are maps, or what was labelled; alone they are masks."""
    if files := outline_files(folder):
        rasters = images_by_stem(folder)
        if not rasters or files.keys() & rasters.keys():
            return files
    return list_images(folder)
