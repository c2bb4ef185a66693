"""Reads the text files of DOTA and YOLO, each of which labels one image."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import shapely
import yaml

from mmrsod.imaging.folders import LAYOUT_NAMES, list_files
from mmrsod.labels.annotations import (
    Annotation,
    DatasetAnnotations,
    ImageAnnotations,
    as_text,
    from_corners,
    from_geometry,
    image_shape,
    with_class,
)
from mmrsod.labels.formats import LabelFile, parsing
from mmrsod.utils.errors import UserError, first_line

_MAX_OVERSHOOT = 0.5  # of the image's size; a rotated box may reach past the edge
_NAME_LISTS = ("classes.txt", "labels.txt")
_NAME_SUFFIXES = (".names", ".labels", ".yaml", ".yml")


def read_dota(file: LabelFile, image: Path) -> ImageAnnotations:
    """Read lines of four corners in pixels, a class and an optional difficulty."""
    annotations = []
    for place, words in _read_lines(file.path):
        if words[0][0].isalpha() and ":" in "".join(words):  # a header, such as gsd:0.25
            continue
        with parsing("DOTA", place):
            if len(words) < 9:
                raise ValueError("it needs eight coordinates and a class")
            difficult = words.pop() if len(words) > 9 and words[-1].isdigit() else "0"
            box = from_corners(list(map(_to_number, words[:8])), "oriented_box")
        annotations.append(with_class(box, as_text(" ".join(words[8:])), {"difficult": difficult}))
    return ImageAnnotations(image_shape(image), annotations)


def read_yolo(file: LabelFile, image: Path) -> ImageAnnotations:
    """Read lines of a class, a box or polygon in fractions of the image, and an optional score."""
    height, width = image_shape(image)
    annotations = []
    for place, (name, *words) in _read_lines(file.path):
        with parsing("YOLO or DOTA", place):
            values = np.array(list(map(_to_number, words)))
            if len(values) < 4:
                raise ValueError("it needs a class and at least four coordinates")
            if not (np.abs(values - 0.5) <= 0.5 + _MAX_OVERSHOOT).all():
                raise ValueError("YOLO's coordinates are fractions of the image, from 0 to 1")
            number = "" if name[0].isalpha() else as_text(_to_number(name))
            if number and not number.isdigit():
                raise ValueError(f"it begins with {name}, which is not a class")
        points = values[: len(values) // 2 * 2].reshape(-1, 2) * (width, height)
        if len(points) == 2:
            centre, size = points
            annotation = from_corners([centre - size / 2, centre + size / 2], "box")
        else:
            annotation = from_geometry(shapely.Polygon(points))
        annotation = annotation._replace(class_number=number)
        annotations.append(with_class(annotation, number or name, {"corners": len(points)}))
    return ImageAnnotations((height, width), annotations)


def finish_yolo(dataset: DatasetAnnotations, folder: Path) -> DatasetAnnotations:
    """Name the classes, and read the polygons as oriented boxes if all have four corners."""
    corners = {annotation.fields.get("corners") for annotation in dataset.annotations()}
    are_oriented_boxes = corners <= {2, 4}
    path, names = _find_class_names(folder)

    def finish(annotation: Annotation) -> Annotation:
        if are_oriented_boxes and annotation.kind == "outline":
            box = from_corners(shapely.get_coordinates(annotation.geometry), "oriented_box")
            annotation = annotation._replace(geometry=box.geometry, kind=box.kind)
        if not (names and (number := annotation.class_number)):
            return annotation
        if number not in names:
            raise UserError(
                f"{folder} has objects of class {number}, but {path} has no name for it. Classes "
                "are counted from 0. Add the name, or remove that file if it is another dataset's."
            )
        return with_class(annotation, names[number], annotation.fields)

    # A list in another folder may be another dataset's, so say which one was used.
    is_elsewhere = path and path.parent != folder.absolute()
    warnings = [f"The names of the classes are read from {path}."] if is_elsewhere else []
    return dataset.map(finish)._replace(warnings=[*dataset.warnings, *warnings])


def _find_class_names(folder: Path) -> tuple[Path | None, dict[str, str]]:
    """Return the nearest file that names the classes, and its names by number.

    It lies beside the labels, one folder up, or in the dataset's root, as for `labels/train`.
    """
    folder = folder.absolute()
    folders = [folder, folder.parent]
    while folders[-1].name.lower() in LAYOUT_NAMES:
        folders.append(folders[-1].parent)
    for parent in folders:
        found = [
            (path, names)
            for path in list_files(parent, (".txt", *_NAME_SUFFIXES))
            if path.name.lower() in _NAME_LISTS or path.suffix.lower() in _NAME_SUFFIXES
            if (names := _read_class_names(path))
        ]
        for path, names in found:
            if names != found[0][1]:
                raise UserError(
                    f"{found[0][0]} and {path.name} name different classes. Keep only one, or put "
                    f"the right one into {folder}."
                )
        if found:
            return found[0]
    return None, {}


def _read_class_names(path: Path) -> dict[str, str]:
    """Read one name from each line, or the `names` of a YAML file."""
    text = _read_text(path)
    names: object = text.strip().splitlines()
    if path.suffix.lower() in (".yaml", ".yml"):
        if "names" not in text:
            return {}
        try:
            document = yaml.load(text, yaml.BaseLoader)  # builds only strings, lists and dicts
        except (yaml.YAMLError, RecursionError) as error:
            raise UserError(f"{path} is not YAML ({first_line(error)}). Correct it.") from error
        names = document.get("names") if isinstance(document, dict) else None
    if not isinstance(names, list | dict):
        return {}
    pairs = names.items() if isinstance(names, dict) else enumerate(names)
    return {str(number): as_text(name) for number, name in pairs if name and isinstance(name, str)}


def _read_text(path: Path) -> str:
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    return text.replace("\N{ZERO WIDTH NO-BREAK SPACE}", "").rstrip("\x1a")  # of joined files


def _read_lines(path: Path) -> Iterator[tuple[str, list[str]]]:
    """Yield the place and the words of each line that is neither blank nor a comment."""
    for number, line in enumerate(_read_text(path).splitlines(), 1):
        words = [word for each in line.split() if (word := each.strip(","))]
        if len(words) == 1:
            words = list(filter(None, words[0].split(",")))
        if words and not words[0].startswith("#"):
            yield f"{path}, line {number},", words


def _to_number(word: str) -> float:
    return float(word.replace(",", "."))  # some tools write their locale's decimal comma
