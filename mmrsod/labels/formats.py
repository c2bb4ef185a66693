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
_SUMMARY_TABLES = ("objects.csv", "zones.csv")
# GeoJSON and GeoPackage files both hold their tag as plain text, near the start.
_TRACED_TAG = re.compile(SOFTWARE_TAG.encode() + rb" \([^)]*\bmap [0-9a-f]+")
_TAG_WITHIN_BYTES = 2**22
_START_BYTES = 2048  # of a text file, which tell its format
_NUMBER = r"[-+]?(\d+([.,]\d+|\.)?|\.\d+)([eE][-+]?\d+)?"
# A header, or four corners followed by a class's name, or by its number and a difficulty.
_DOTA_START = (
    r"(?i:imagesource|gsd|acquisition dates) *:"
    rf"|(#.*\n\s*)*({_NUMBER}[ \t,]+){{8}}"
    r"([^-+\d\s.,]|\d+[^\d\s.,eE]|\d+[ \t,]+[012][ \t]*(\r|\n|$))"
)


class LabelFormat(NamedTuple):
    """A file format of labels. It needs `read_one`, `read_many` or both.

    Functions are given as "module:function", so that their libraries load only when they are used.

    Attributes:
        name: The name in messages.
        suffixes: The suffixes of its files, in lower case.
        json_key: For JSON, the top-level key that tells this format from the others.
        pattern: For other text, a regular expression that the start of the file matches.
        read_one: Reads a file that labels one image, given alone or in a folder of such files:
            `(file: LabelFile, image: Path) -> ImageAnnotations`.
        read_many: Reads a file that labels several images, which it gets by stem:
            `(file: LabelFile, images: Mapping[str, Path]) -> DatasetAnnotations`.
        list_stems: For such a file that names its images: `(file: LabelFile) -> list[str]`.
        finish: Decides what no single file tells, once all files of `read_one` are read:
            `(dataset: DatasetAnnotations, folder: Path) -> DatasetAnnotations`.
    """

    name: str
    suffixes: Collection[str]
    json_key: str | None = None
    pattern: str | None = None
    read_one: str | None = None
    read_many: str | None = None
    list_stems: str | None = None
    finish: str | None = None


MASK = LabelFormat(
    "mask",
    SUFFIXES,
    read_one="mmrsod.labels.masks:read_mask_labels",
    finish="mmrsod.labels.masks:finish_masks",
)
YOLO = LabelFormat(
    "YOLO",
    [".txt"],
    pattern=rf"(#.*\n\s*)*\S+?([ \t,]+{_NUMBER}){{4}}",
    read_one="mmrsod.labels.text_files:read_yolo",
    finish="mmrsod.labels.text_files:finish_yolo",
)
CSV = LabelFormat(
    "CSV",
    [".csv"],
    pattern=r"(?is).*?\b(x_?min|min_?x|x1?|left|lon|long|longitude|lng|easting|geom\w*|wkt)\b",
    read_one="mmrsod.labels.csv_labels:read_csv_for_image",
    read_many="mmrsod.labels.csv_labels:read_csv_labels",
    list_stems="mmrsod.labels.csv_labels:list_csv_stems",
)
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
    LabelFormat(
        "Pascal VOC", [".xml"], pattern=r"(?s).*?<annotation", read_one="mmrsod.labels.voc:read_voc"
    ),
    LabelFormat(
        "DOTA", [".txt"], pattern=_DOTA_START, read_one="mmrsod.labels.text_files:read_dota"
    ),
    YOLO,
    CSV,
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
    if suffix in (".yaml", ".yml"):
        raise UserError(f"{path} holds no labels. For YOLO, give the folder of .txt files.")
    if suffix not in _JSON_SUFFIXES:
        # The reader of a text format says what is wrong with a file that matches no pattern.
        label_format = recognise_format(path) or {".txt": YOLO, ".csv": CSV}.get(suffix, VECTOR)
        return LabelFile(path, label_format, {}, classes, crowds)

    document = _load_json(path)
    json_formats = [label_format for label_format in FORMATS if label_format.json_key]
    for label_format in json_formats:
        if isinstance(document, dict) and label_format.json_key in document:
            return LabelFile(path, label_format, document, classes, crowds)
    names = ", ".join(label_format.name for label_format in json_formats)
    raise UserError(f"{path} is in none of these formats: {names}. Export the labels as one.")


def recognise_format(path: Path) -> LabelFormat | None:
    """Return the format of a file that is not JSON, by its suffix and, for text, its start."""
    entries = [entry for entry in FORMATS if path.suffix.lower() in entry.suffixes]
    start = ""
    if any(entry.pattern for entry in entries) and path.is_file():
        with path.open("rb") as file:  # any encoding will do, since the patterns are ASCII
            start = file.read(_START_BYTES).replace(b"\0", b"").decode("latin-1")
    start = start.lstrip("\xef\xbb\xbf\xff\xfe \t\r\n")
    return next((entry for entry in entries if re.match(entry.pattern or "", start)), None)


def _load_json(path: Path) -> object:
    try:
        return json.loads(path.read_bytes())
    except RecursionError as error:
        raise UserError(f"{path} is nested too deeply to be labels. Export it again.") from error
    except ValueError as error:
        message = f"{path} is not JSON ({first_line(error)}). Save it again, in UTF-8."
        raise UserError(message) from error


@contextmanager
def parsing(format_name: str, path: Path | str) -> Iterator[None]:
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


def find_label_files(folder: Path, stems: Collection[str] = ()) -> dict[str, Path]:
    """Return a folder's label files by stem: its annotation files, or else its masks.

    A raster beside an annotation file of the same stem is the labelled image or a predicted map,
    unless `mmrsod objects` traced that file from it. Then the raster is a mask, and is the label.
    `stems` are those of the images, if they are known.
    """
    files = find_annotation_files(folder)
    files = _find_text_files(folder, stems, bool(files)) | files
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
    """Return a folder's vector and JSON files, by stem."""
    suffixes = {suffix for entry in FORMATS if entry.json_key for suffix in entry.suffixes}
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


def _find_text_files(folder: Path, stems: Collection[str], has_others: bool) -> dict[str, Path]:
    """Return a folder's label files in the formats that have a pattern, by stem.

    Their suffixes are also those of notes, lists of classes and sidecars. So a file counts if it
    looks like labels or, among such files, if it is empty or has an image's stem.
    """
    rasters = images_by_stem(folder)
    files: dict[str, Path] = {}
    for suffix in dict.fromkeys(
        each for entry in FORMATS if entry.pattern for each in entry.suffixes
    ):
        paths = _list_folder(folder, [suffix])
        by_stem = {
            stem: path
            for stem, path in zip(get_stems(paths), paths, strict=True)
            if stem in rasters or not (rasters or path.name in _SUMMARY_TABLES)
        }
        known = {stem for stem, path in by_stem.items() if recognise_format(path)}
        if known or not (rasters or has_others or files):
            for stem, path in by_stem.items():
                if stem in known or stem in stems or not path.stat().st_size:
                    files.setdefault(stem, path)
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
