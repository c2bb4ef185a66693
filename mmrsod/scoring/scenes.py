"""Joins the labels of georeferenced files that touch or overlap, so that each object counts once.

A scene is one image, or a group of files that `predict` counts as one.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from rasterio import windows
from rasterio.transform import Affine
from shapely.affinity import translate

from mmrsod.geo.geometry import as_polygons, clip, image_box
from mmrsod.geo.mosaics import open_mosaic, read_footprint, shift_window, window_on
from mmrsod.imaging.grids import is_same_grid
from mmrsod.imaging.rasters import MAX_PIXELS, Georeference
from mmrsod.imaging.sources import open_raster
from mmrsod.labels.annotations import Annotation, ImageAnnotations
from mmrsod.labels.counts import SortedAnnotations
from mmrsod.labels.dataset import LabelledImage, labelled_area
from mmrsod.labels.formats import VECTOR, open_label_file
from mmrsod.labels.vector_layers import Layer, read_layers
from mmrsod.labels.vectors import reproject_to_pixels
from mmrsod.scoring.ground_truth import EvalDataset, read_grid


class Tile(NamedTuple):
    """One file of a scene. `box` is the rectangle that it covers in the scene's pixels."""

    image: LabelledImage
    box: shapely.Geometry

    def to_scene(self, geometry: shapely.Geometry) -> shapely.Geometry:
        """Convert a geometry from this file's pixels to the scene's."""
        return translate(geometry, *self.box.bounds[:2])

    def from_scene(self, geometry: shapely.Geometry) -> shapely.Geometry:
        """Convert a geometry from the scene's pixels to this file's."""
        left, top, _, _ = self.box.bounds
        return translate(geometry, -left, -top)


class Scene(NamedTuple):
    """The labels of one image, or of several joined files.

    Attributes:
        labels: The objects and the labelled area, in the scene's pixels.
        tiles: The labelled files.
        neighbours: Files without labels, whose predicted objects may reach into the others.
        extent: The region to which the true objects are clipped.
        georeference: That of the joined files' common grid. None for a single image.
    """

    labels: LabelledImage
    tiles: list[Tile]
    neighbours: list[Tile]
    extent: shapely.Geometry
    georeference: Georeference | None = None

    def reproject(self, layers: list[Layer]) -> ImageAnnotations:
        """Return the features of layers in map coordinates, in the joined files' pixels."""
        return reproject_to_pixels(layers, self.labels.shape, self.georeference, self.labels.stem)


def find_scenes(dataset: EvalDataset, groups: Sequence[Sequence[Path]]) -> list[Scene]:
    """Return a dataset's scenes. `groups` says which of the first method's maps are joined."""
    images = {image.path: image for image in dataset.labelled_images}
    shared_layers = lru_cache(maxsize=1)(read_map_layers)  # one file may label every scene
    scenes = []
    for group in groups:
        if len(group) == 1 or images.keys().isdisjoint(group):
            continue
        scene = _place_tiles(group, images)
        layers = None if dataset.label_files else shared_layers(dataset.label_path)
        scenes.append(_join_labels(scene, dataset, layers))
    joined = {tile.image.path for scene in scenes for tile in scene.tiles}
    for path, image in images.items():
        if path not in joined:
            box = image_box(image.shape)
            scenes.append(Scene(image, [Tile(image, box)], [], box))
    return scenes


def read_map_layers(path: Path) -> list[Layer] | None:
    """Return the layers of a vector file in map coordinates, or None for any other labels."""
    file = open_label_file(path)
    if file.format is not VECTOR or file.document.get("coordinates_in") == "pixels":
        return None
    return read_layers(file)[0]


def _place_tiles(paths: Sequence[Path], images: Mapping[Path, LabelledImage]) -> Scene:
    """Return the scene that these maps form, as yet without objects."""
    footprints = []
    for path in paths:
        with open_raster(path) as raster:
            footprint, georeference = read_footprint(raster), raster.georeference
        assert footprint
        assert georeference
        footprints.append(footprint)
    places = [window for each in footprints if (window := window_on(footprints[0], each))]
    whole = windows.union(*places)
    tiles, unlabelled = [], []
    for path, place in zip(paths, places, strict=True):
        (top, bottom), (left, right) = shift_window(
            place, -whole.col_off, -whole.row_off
        ).toranges()
        box = shapely.box(left, top, right, bottom)
        if path in images:
            tiles.append(Tile(images[path], box))
        else:
            image = LabelledImage(path.stem, path, (place.height, place.width), [])
            unlabelled.append(Tile(image, box))

    extent = shapely.union_all([tile.box for tile in tiles])
    area = as_polygons(shapely.union_all([t.to_scene(labelled_area(t.image)) for t in tiles]))
    first = tiles[0].image
    name = f"{first.stem} (+{len(tiles) - 1} joined)" if len(tiles) > 1 else first.stem
    labels = LabelledImage(name, first.path, (whole.height, whole.width), [], area)
    neighbours = [tile for tile in unlabelled if extent.intersects(tile.box)]
    transform = windows.transform(whole, Affine(*footprints[0].transform))
    assert georeference
    return Scene(labels, tiles, neighbours, extent, Georeference(georeference.crs, transform))


def _join_labels(scene: Scene, dataset: EvalDataset, shared_layers: list[Layer] | None) -> Scene:
    """Add the true objects to a scene, each once and whole."""

    def objects_of(layers: list[Layer]) -> list[Annotation]:
        labels = SortedAnnotations(scene.reproject(layers), dataset.classes)
        return [
            Annotation(geometry, labels.picked[position].kind, labels.classes[position])
            for position, geometry in labels.objects.items()
        ]

    if shared_layers:  # which also cover the files outside the labelled area
        boxes = [tile.box for tile in scene.neighbours]
        scene = scene._replace(extent=shapely.union_all([scene.extent, *boxes]))
        objects = objects_of(shared_layers)
    else:
        by_tile = []
        for tile in scene.tiles:
            file = dataset.label_files.get(tile.image.stem)
            if layers := file and read_map_layers(file):  # its objects may reach past its edge
                by_tile.append(objects_of(layers))
            else:
                image = tile.image
                geometries = map(tile.to_scene, image.objects)
                by_tile.append(list(map(Annotation, geometries, image.kinds, image.classes)))  # type: ignore[arg-type]
        objects = _join_pieces(by_tile, [tile.box for tile in scene.tiles])
    objects = [each._replace(geometry=clip(each.geometry, scene.extent)) for each in objects]
    objects = [each for each in objects if not each.geometry.is_empty]
    labels = scene.labels._replace(
        objects=[each.geometry for each in objects],
        classes=[each.class_name for each in objects],
        kinds=[each.kind for each in objects],
    )
    return scene._replace(labels=labels)


def _join_pieces(
    by_tile: Sequence[list[Annotation]], boxes: Sequence[shapely.Geometry]
) -> list[Annotation]:
    """Join the labels that neighbouring files have of the same object.

    They are those that mostly coincide in the files' overlap, or along their common edge. Objects
    that merely touch each other stay separate.
    """
    pieces = [piece for labels in by_tile for piece in labels]
    starts = np.cumsum([0, *map(len, by_tile)])
    indexes = [shapely.STRtree([piece.geometry for piece in labels]) for labels in by_tile]
    grown = shapely.buffer(boxes, 0.5, join_style="mitre")
    groups = [{number} for number in range(len(pieces))]

    def within(tile: int, seam: shapely.Geometry) -> dict[int, shapely.Geometry]:
        numbers = starts[tile] + indexes[tile].query(seam, "intersects")
        return {int(number): pieces[number].geometry.buffer(0.5) & seam for number in numbers}

    for tile, other in shapely.STRtree(grown).query(grown, "intersects").T:
        if tile == other:
            continue
        seam = grown[tile] & grown[other]
        if seam.area <= 1:  # they share only a corner
            continue
        candidates = within(other, seam)
        index, numbers = shapely.STRtree(list(candidates.values())), list(candidates)
        for number, piece in within(tile, seam).items():
            near = index.query(piece)
            common = shapely.area(shapely.intersection(piece, index.geometries[near]))
            if near.size and common.max() > piece.area / 2:
                group = groups[number] | groups[numbers[near[common.argmax()]]]
                for member in group:
                    groups[member] = group
    return [
        _merge([pieces[member] for member in sorted(group)])
        for number, group in enumerate(groups)
        if number == min(group)
    ]


def _merge(pieces: Sequence[Annotation]) -> Annotation:
    """Return the whole object of which these are the pieces, or the repeated points."""
    areas = [piece for piece in pieces if piece.geometry.area]
    if len(areas) < 2:
        return (areas or pieces)[0]
    union = shapely.union_all([piece.geometry for piece in areas])
    return areas[0]._replace(geometry=union.envelope if areas[0].kind == "box" else union)


@contextmanager
def as_mosaics(dataset: EvalDataset, scenes: Sequence[Scene]) -> Iterator[EvalDataset]:
    """Yield the dataset with each scene as one image, for the pixel metrics.

    A scene stays in separate files if it is too large, or if the methods' maps differ in grid.
    """
    ground_truth: dict[str, LabelledImage] = {}
    maps: dict[str, dict[str, Path]] = {method: {} for method in dataset.maps}
    with ExitStack() as stack:
        for scene in scenes:
            images = [tile.image for tile in scene.tiles]
            if not _can_mosaic(scene, dataset):
                ground_truth |= {image.stem: image for image in images}
                for method, paths in dataset.maps.items():
                    maps[method] |= {image.stem: paths[image.stem] for image in images}
                continue
            name = scene.labels.stem
            for method, paths in dataset.maps.items():
                mosaic = stack.enter_context(open_mosaic([paths[image.stem] for image in images]))
                maps[method][name] = mosaic.path
            # The mosaic leaves out the files without labels.
            box = shapely.union_all([tile.box for tile in scene.tiles]).envelope
            left, top, right, bottom = map(int, box.bounds)
            *objects, area = (
                translate(geometry, -left, -top)
                for geometry in (*scene.labels.objects, scene.labels.area)
            )
            shape = bottom - top, right - left
            ground_truth[name] = scene.labels._replace(
                path=mosaic.path, shape=shape, objects=objects, area=area
            )
        yield replace(dataset, ground_truth=ground_truth, maps=maps)


def _can_mosaic(scene: Scene, dataset: EvalDataset) -> bool:
    if len(scene.tiles) == 1:
        return False
    if shapely.union_all([tile.box for tile in scene.tiles]).envelope.area > MAX_PIXELS:
        return False
    for paths in dataset.maps.values():
        encodings = set()
        for tile in scene.tiles:
            path = paths[tile.image.stem]
            grid, label_grid = read_grid(path), read_grid(tile.image.path)
            if not (grid and label_grid and is_same_grid(grid, label_grid)):
                return False
            with open_raster(path) as raster:
                if not read_footprint(raster):
                    return False
                encodings.add(tuple((band.dtype, band.scale) for band in raster.bands))
        if len(encodings) > 1:
            return False
    return True
