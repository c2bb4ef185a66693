"""Lists the label formats, and finds and opens their files.

To add a format, write one reader function, such as `read_dota` in text_files.py, and add one entry
to `FORMATS`.

The helpers are in annotations.py. Pairing files with images, picking classes, clipping and counting
are the same for all formats, and happen in reading.py.
"""

import json
import re
import zipfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from mmrsod.imaging.folders import (
    SUFFIXES,
    get_stems,
    images_by_stem,
    list_class_files,
    list_files,
    list_images,
)
from mmrsod.imaging.maps import SOFTWARE_TAG, is_written_by_mmrsod
from mmrsod.outputs import OutputFolder
from mmrsod.utils.errors import UserError, first_line
from mmrsod.utils.files import digest_of_file, digest_of_location

CROWDS = ("objects", "ignore")  # what COCO's iscrowd=1 may stand for
_JSON_SUFFIXES = (".json", ".geojson")
_SUMMARY_STEMS = ("all_objects", "objects.coco")  # predict's files for a whole run
# GeoJSON and GeoPackage files both hold their tag as plain text, near the start.
_TRACED_TAG = re.compile(SOFTWARE_TAG.encode() + rb" \([^)]*\bmap [0-9a-f]+")
_TAG_WITHIN_BYTES = 2**22


class LabelFormat(NamedTuple):
    """A file format of labels. It needs `read_one`, `read_many` or both.

    Functions are given as "module:function", so that their libraries load only when they are used.

    Attributes:
        name: The name in messages.
        suffixes: The suffixes of its files, in lower case.
        json_key: For JSON, the top-level key that tells this format from the others.
        read_one: Reads a file that labels one image, given alone or in a folder of such files:
            `(file: LabelFile, image: Path) -> ImageAnnotations`.
        read_many: Reads a file that labels several images, which it gets by stem:
            `(file: LabelFile, images: Mapping[str, Path]) -> DatasetAnnotations`.
        list_stems: For such a file that names its images: `(file: LabelFile) -> list[str]`.
    """

    name: str
    suffixes: Collection[str]
    json_key: str | None = None
    read_one: str | None = None
    read_many: str | None = None
    list_stems: str | None = None


MASK = LabelFormat("mask", SUFFIXES, read_one="mmrsod.labels.masks:read_mask_labels")
# Also the format of a file with an unknown suffix, since GDAL reads many more.
VECTOR = LabelFormat(
    "GeoJSON",
    [".geojson", ".json", ".gpkg", ".shp", ".fgb", ".kml", ".gml"],
    json_key="type",
    read_one="mmrsod.labels.vectors:read_vectors_for_image",
    read_many="mmrsod.labels.vectors:read_vectors",
)
# The first entry that matches a file is its format.
FORMATS = [
    LabelFormat(
        "COCO",
        [".json"],
        json_key="images",
        read_many="mmrsod.labels.coco:read_coco",
        list_stems="mmrsod.labels.coco:list_coco_stems",
    ),
    LabelFormat(
        "LabelMe", [".json"], json_key="shapes", read_one="mmrsod.labels.labelme:read_labelme"
    ),
    LabelFormat("DOTA", [".txt"], read_one="mmrsod.labels.text_files:read_dota"),
    MASK,
    VECTOR,
]


class LabelFile(NamedTuple):
    """A label file whose format is known, with the user's options that a reader may need."""

    path: Path
    format: LabelFormat
    document: dict[str, Any]  # the parsed JSON; empty for other files
    classes: Sequence[str] = ()  # as given to `read_labels`, which does the picking
    crowds: str | None = None


def open_label_file(
    path: Path, classes: Sequence[str] = (), crowds: str | None = None
) -> LabelFile:
    """Identify a file's format, and parse the file if it is JSON."""
    if not path.exists():
        raise UserError(f"{path} does not exist. Check the path.")
    suffix = path.suffix.lower()
    if suffix not in _JSON_SUFFIXES:
        label_format = next((entry for entry in FORMATS if suffix in entry.suffixes), VECTOR)
        return LabelFile(path, label_format, {}, classes, crowds)

    document = _load_json(path)
    json_formats = [label_format for label_format in FORMATS if label_format.json_key]
    for label_format in json_formats:
        if isinstance(document, dict) and label_format.json_key in document:
            return LabelFile(path, label_format, document, classes, crowds)
    names = ", ".join(label_format.name for label_format in json_formats)
    raise UserError(f"{path} is in none of these formats: {names}. Export the labels as one.")


def _load_json(path: Path) -> object:
    try:
        return json.loads(path.read_bytes())
    except RecursionError as error:
        raise UserError(f"{path} is nested too deeply to be labels. Export it again.") from error
    except ValueError as error:
        message = f"{path} is not JSON ({first_line(error)}). Save it again, in UTF-8."
        raise UserError(message) from error


@contextmanager
def parsing(format_name: str, path: Path) -> Iterator[None]:
    """Turn the errors that a malformed file causes in a reader into a UserError that names it."""
    try:
        yield
    except (
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        reason = f"{error} is missing" if isinstance(error, KeyError) else first_line(error)
        message = f"{path} is not valid {format_name} ({reason}). Export it again."
        raise UserError(message) from error


def is_label_folder(path: Path) -> bool:
    """Return whether the path is a folder of label files. A geodatabase is one vector file."""
    return path.is_dir() and path.suffix.lower() != ".gdb"


def is_mask_file(path: Path) -> bool:
    """Return whether a label file is a raster mask."""
    return path.suffix.lower() in MASK.suffixes


def find_label_files(folder: Path) -> dict[str, Path]:
    """Return a folder's label files by stem: its annotation files, or else its masks.

    A raster beside an annotation file of the same stem is the labelled image or a predicted map,
    unless `mmrsod objects` traced that file from it. Then the raster is a mask, and is the label.
    """
    files = find_annotation_files(folder)
    if not files:
        return list_images(folder)
    rasters = images_by_stem(folder)
    if not rasters:
        return files
    shared_stems = [stem for stem in files if stem in rasters]
    masks = {
        stem: raster
        for stem in shared_stems
        for raster in rasters[stem]
        if _was_traced_from(files[stem], raster)
    }
    return list_images(folder) if len(masks) == len(shared_stems) else files | masks


def _was_traced_from(outlines: Path, raster: Path) -> bool:
    """Return whether `mmrsod objects` made the outlines from this raster, which is not our own map.

    Raises UserError if so, but the outlines may have been edited since.
    """
    if outlines.suffix not in (".geojson", ".gpkg"):
        return False
    record = OutputFolder(outlines.parent).read_record(outlines.stem)
    written_digest = record.digests.get(outlines.name)
    # Only outlines traced from an edited map, or another program's raster, have a digest of it.
    if written_digest:
        is_traced = "map" in record.provenance
    else:
        with outlines.open("rb") as file:
            is_traced = bool(_TRACED_TAG.search(file.read(_TAG_WITHIN_BYTES)))
    if not is_traced or is_written_by_mmrsod(raster):
        return False

    if written_digest == digest_of_file(outlines) and (
        record.origin == digest_of_location(raster)
        or digest_of_file(raster).startswith(record.provenance["map"])
    ):
        return True
    raise UserError(
        f"{outlines} was written by mmrsod objects, but may no longer match {raster.name} beside "
        "it. Move the one that is not the label out of the folder."
    )


def find_annotation_files(folder: Path) -> dict[str, Path]:
    """Return a folder's label files other than masks, by stem."""
    suffixes = {suffix for entry in FORMATS if entry is not MASK for suffix in entry.suffixes}
    paths = [path for path in _list_folder(folder, suffixes) if path.stem not in _SUMMARY_STEMS]
    files: dict[str, Path] = {}
    for stem, path in zip(get_stems(paths), paths, strict=True):
        if stem in files:
            raise UserError(f"{files[stem]} and {path.name} have the same stem. Keep only one.")
        files[stem] = path
    archives = [path for path in _list_folder(folder, [".zip"]) if zipped_shapefiles(path)]
    for stem, path in zip(get_stems(archives), archives, strict=True):
        files.setdefault(stem.removesuffix(".shp"), path)  # beside another file, it is a backup
    return files


def _list_folder(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """Return the folder's own files, or else those of its class subfolders."""
    return list_files(folder, suffixes) or list_class_files(folder, suffixes)


def zipped_shapefiles(path: Path) -> list[str]:
    """Return the names of the .shp files in a zip archive, or nothing for any other file."""
    if path.suffix.lower() != ".zip":
        return []
    try:
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if name.lower().endswith(".shp")]
    except (zipfile.BadZipFile, OSError):
        return []
    return [name for name in names if not Path(name).name.startswith("._")]  # macOS adds those
