"""Tells the formats of labels apart, and pairs their files with the images."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from mmrsod.imaging.label_files import is_folder, is_mask, label_files
from mmrsod.imaging.labels.annotations import (
    NO_GEOMETRY,
    OFF_IMAGES,
    Annotated,
    AnnotatedImage,
    Annotation,
    checked_shape,
)
from mmrsod.imaging.labels.coco import list_coco_images, read_coco
from mmrsod.imaging.labels.geometry import trace
from mmrsod.imaging.labels.json_files import load_json
from mmrsod.imaging.labels.labelme import read_labelme
from mmrsod.imaging.labels.placing import has_place, place_layers
from mmrsod.imaging.labels.vector_files import Layer, read_layers
from mmrsod.imaging.mask_objects import trace_objects
from mmrsod.imaging.masks import load_ids
from mmrsod.imaging.pairing import stem_of
from mmrsod.imaging.sources import open_raster
from mmrsod.utils.errors import UserError, count_of, some_of


def labelled_stems(path: Path) -> list[str] | None:
    """The images that the labels name. None for a file that names none, such as a vector file."""
    if is_folder(path):
        return list(label_files(path))
    document = load_json(path)
    return list(list_coco_images(document, path)) if "images" in document else None


def read_annotations(
    path: Path, images: Mapping[str, Path], has_area: bool, crowds: str | None
) -> Annotated:
    """Read labels in any format, and pair them with the images."""
    if is_folder(path):
        return _read_folder(path, images)
    document = load_json(path)
    if "images" in document:
        notes = _compare_names(path, list(list_coco_images(document, path)), images)
        annotated = read_coco(document, path, images, crowds)
        return annotated._replace(notes=notes + annotated.notes)
    if "shapes" in document or is_mask(path):
        stem = _only_image_of(path, images)
        return Annotated({stem: read_paired(path, document, images[stem])}, [])
    return _read_vector_file(path, document, images, has_area)


def _read_folder(folder: Path, images: Mapping[str, Path]) -> Annotated:
    files = label_files(folder)
    notes = _compare_names(folder, list(files), images)
    if (folder / "labelme").is_dir():
        notes.append(f"{folder / 'labelme'} is not read. If you edited those, give that folder.")
    annotated = {
        stem: read_paired(path, load_json(path), images[stem])
        for stem, path in files.items()
        if stem in images
    }
    return Annotated(annotated, notes)


def _compare_names(path: Path, stems: list[str], images: Mapping[str, Path]) -> list[str]:
    absent = [stem for stem in stems if stem not in images]
    if len(absent) == len(stems):
        advice = "give the file itself, if one labels them all" if path.is_dir() else "the split"
        raise UserError(
            f"{path} labels none of the images. It has {some_of(stems, 3) or 'no image'}, and "
            f"they are {some_of(list(images), 3)}. Check their names, or {advice}."
        )
    if not absent:
        return []
    return [f"Labelled but not found: {count_of(len(absent), 'image')} ({some_of(absent)})."]


def _only_image_of(path: Path, images: Mapping[str, Path]) -> str:
    if stem_of(path) in images:
        return stem_of(path)
    if len(images) != 1:
        raise UserError(
            f"{path} labels the pixels of one image, but there are {len(images)}. Give that image "
            "alone, or a folder of labels named by the images' stems."
        )
    return next(iter(images))


def read_paired(path: Path, document: dict[str, Any], image: Path) -> AnnotatedImage:
    """A file that labels one image."""
    if "shapes" in document:
        return read_labelme(document, path, image)
    if is_mask(path):
        return _read_mask(path, image)
    layers, without_geometry = read_layers(path, document)
    annotated = _place_on(layers, image)
    if layers and not annotated.annotations:
        raise _missed(layers, image)
    return annotated._replace(unplaced=_count_unplaced(layers, without_geometry, [annotated]))


def _read_mask(path: Path, image: Path) -> AnnotatedImage:
    if path.samefile(image):
        raise UserError(
            f"{path} is given as both an image and its mask. Give a folder of masks, or the "
            "file that holds the labels."
        )
    mask = load_ids(path, image)  # on the image's grid
    shape = checked_shape(image, (mask.valid.shape[0], mask.valid.shape[1]), path)
    annotations = [
        Annotation(outline, fields={"value": value}) for value, outline in trace_objects(mask)
    ]
    if not mask.valid.all():  # nodata, the ignore index, or outside the mask's extent
        annotations.append(Annotation(trace(~mask.valid), "gap"))
    return AnnotatedImage(shape, annotations)


def _read_vector_file(
    path: Path, document: dict[str, Any], images: Mapping[str, Path], has_area: bool
) -> Annotated:
    """It covers every image that it can be placed on, including those where it has no feature."""
    layers, without_geometry = read_layers(path, document)
    if not layers:
        raise UserError(f"{path} holds no features. Save the layer's edits, or check the path.")
    if not (placed := {} if layers[0].is_in_pixels else _with_a_place(images)):
        stem = _only_image_of(path, images)
        placed = {stem: images[stem]}
    annotated = {stem: _place_on(layers, image) for stem, image in placed.items()}
    if not any(image.annotations for image in annotated.values()):
        raise _missed(layers, next(iter(placed.values())))
    notes = []
    if not has_area and (empty := [stem for stem in annotated if not annotated[stem].annotations]):
        notes.append(
            f"No feature, so taken as all background: {count_of(len(empty), 'image')} "
            f"({some_of(empty)}). If they were not labelled, give the labelled area."
        )
    return Annotated(
        annotated, notes, _count_unplaced(layers, without_geometry, annotated.values())
    )


def _count_unplaced(
    layers: list[Layer], without_geometry: int, images: Iterable[AnnotatedImage]
) -> dict[str, int]:
    placed = {annotation.key for image in images for annotation in image.annotations}
    elsewhere = sum(one.key not in placed for layer in layers for one in layer.annotations)
    return {NO_GEOMETRY: without_geometry, OFF_IMAGES: elsewhere}


def _with_a_place(images: Mapping[str, Path]) -> dict[str, Path]:
    placed = {}
    for stem, path in images.items():
        with open_raster(path) as raster:
            if has_place(raster.georeference):
                placed[stem] = path
    return placed


def _place_on(layers: list[Layer], image: Path) -> AnnotatedImage:
    with open_raster(image) as raster:
        return place_layers(layers, raster.shape, raster.georeference, str(image))


def _missed(layers: list[Layer], image: Path) -> UserError:
    layer = layers[0]
    left, bottom, right, top = layer.bounds
    with open_raster(image) as raster:
        place, (height, width) = raster.georeference, raster.shape
    where = f"has {width} x {height} pixels and no georeferencing"
    advice = "Check that they belong together, and the CRS of each."
    if place and has_place(place):
        x, y = (place.transform.c, place.transform.f) if place.transform else (None, None)
        where = "has control points" if x is None else f"begins at {x:.8g}, {y:.8g}"
        where += f" ({place.crs.to_string() if place.crs else 'no CRS':.60})"
        if not layer.is_in_pixels:
            advice += ' Labels in pixels must be a GeoJSON with "coordinates_in": "pixels".'
    return UserError(
        f"The labels miss the images. {layer.path} spans x {left:.8g} to {right:.8g} and y "
        f"{bottom:.8g} to {top:.8g} ({layer.crs.name if layer.crs else 'no CRS'}), but {image} "
        f"{where}. {advice}"
    )
