"""Completes the labels of tiles that `predict` joined, when its layers are given as labels.

`predict` lists each object in the layer of one tile only. Without this step, the object's part in
a neighbouring tile would be background there.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

import shapely

from mmrsod.geo.geometry import image_box
from mmrsod.imaging.sources import open_raster
from mmrsod.labels.annotations import ImageAnnotations
from mmrsod.labels.formats import VECTOR, open_label_file
from mmrsod.labels.vector_layers import Layer, read_layers
from mmrsod.labels.vectors import reproject_to_pixels
from mmrsod.outputs import OutputFolder, Record
from mmrsod.utils.errors import some_of


def add_objects_of_joined_tiles(
    folder: Path,
    files: Mapping[str, Path],
    images: Mapping[str, Path],
    by_stem: dict[str, ImageAnnotations],
) -> list[str]:
    """Add to each image in `by_stem` the features that reach into it from its mosaic's layers.

    Only the folder's records tell the tiles of one mosaic from other dates of the same ground.

    Returns:
        A warning if layers seem to be those of joined tiles, but the records are missing.
    """
    records = {record.key: record for record in OutputFolder(folder).input_records()}
    for group in _find_groups(records):
        if group.isdisjoint(by_stem):
            continue
        layers = _read_together([files[stem] for stem in sorted(group & files.keys())])
        for stem in group & by_stem.keys():
            own = by_stem[stem].annotations
            if open_label_file(files[stem]).format is not VECTOR:
                continue  # a mask or a LabelMe file labels its whole image
            with open_raster(images[stem]) as raster:
                found = reproject_to_pixels(layers, raster.shape, raster.georeference, stem)
            own_keys = {annotation.key for annotation in own}
            others = [each for each in found.annotations if each.key not in own_keys]
            by_stem[stem] = by_stem[stem]._replace(annotations=[*own, *others])

    stems = [stem for stem in by_stem if stem not in records and _reaches_past_edge(by_stem[stem])]
    if not stems:
        return []
    return [
        f"Predicted objects reach past the edge of {some_of(stems)}, and are background in the "
        "neighbouring images. Give the folder that predict wrote, or its all_objects file."
    ]


def _find_groups(records: Mapping[str, Record]) -> Iterator[set[str]]:
    """Yield the stems of each mosaic."""
    links: dict[str, set[str]] = {}
    for stem, record in records.items():
        for other, digest in record.settings.get("joined", {}).items():
            if other in records and _is_still_joined(record, records[other], digest):
                links.setdefault(stem, set()).add(other)
                links.setdefault(other, set()).add(stem)
    while links:
        group, to_visit = set(), [next(iter(links))]
        while to_visit:
            group.add(stem := to_visit.pop())
            to_visit += links.pop(stem, ())
        yield group


def _is_still_joined(record: Record, other: Record, digest: str) -> bool:
    """Return whether a stored link holds, by the rule of `predict.joining._stored_links`."""
    return (
        digest == (other.provenance.get("input") or other.provenance.get("map", ""))
        and record.provenance.get("model") == other.provenance.get("model")
        and "never" not in (record.settings.get("join"), other.settings.get("join"))
    )


def _read_together(paths: list[Path]) -> list[Layer]:
    """Read the files' layers in map coordinates as one for each CRS, which is quick to search."""
    by_crs: dict[object, list[Layer]] = {}
    for file in map(open_label_file, paths):
        for layer in read_layers(file)[0] if file.format is VECTOR else ():
            if not layer.is_in_pixels:
                by_crs.setdefault(layer.crs, []).append(layer)
    merged = []
    for layers in by_crs.values():
        annotations = [annotation for layer in layers for annotation in layer.annotations]
        index = shapely.STRtree([annotation.geometry for annotation in annotations])
        bounds = tuple(shapely.total_bounds(index.geometries))
        merged.append(layers[0]._replace(annotations=annotations, index=index, bounds=bounds))
    return merged


def _reaches_past_edge(image: ImageAnnotations) -> bool:
    """Return whether an object that `predict` wrote lies partly outside the image."""
    box = image_box(image.shape).buffer(0.1)  # a layer's coordinates are rounded
    predicted = (each for each in image.annotations if "mean_probability" in each.fields)
    return not all(box.covers(each.geometry) for each in predicted)
