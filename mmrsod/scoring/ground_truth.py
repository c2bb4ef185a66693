"""Finds a dataset's ground truth and each method's maps of it, and loads them image by image."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mmrsod.imaging.folders import find_images, get_stem, list_images
from mmrsod.imaging.grids import Grid, get_grid, is_same_grid, resample
from mmrsod.imaging.maps import refuse_class_map
from mmrsod.imaging.masks import MaskIds, decode_mask
from mmrsod.imaging.rasters import MAX_PIXELS
from mmrsod.imaging.released_maps import SaliencyMap, find_maps, load_map
from mmrsod.imaging.sources import open_raster
from mmrsod.labels.formats import (
    VECTOR,
    find_label_files,
    is_label_folder,
    is_mask_file,
    open_label_file,
)
from mmrsod.outputs import OutputFolder
from mmrsod.scoring.named_paths import fill_placeholder
from mmrsod.utils.errors import UserError, some_of

if TYPE_CHECKING:  # slow to import, and not needed for a folder of masks
    from mmrsod.labels import LabelledImage

GroundTruth: TypeAlias = "Path | LabelledImage"  # a mask file, or one image's labels

_PLAIN_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp")  # georeferenced only by a file beside them
_POINT_RADIUS = 10  # pixels; of a labelled point's object, if no outline shows the usual size
_COVERAGE_SIZE = 512  # extents are compared on a grid of this many cells a side
_COVERAGE_TOLERANCE = 0.01  # of the area; grids of other resolutions end in other places


@dataclass(frozen=True)
class EvalDataset:
    """The files of one dataset. Each method has a map for every stem of the ground truth."""

    name: str
    ground_truth: Mapping[str, GroundTruth]  # by stem
    label_files: dict[str, Path]  # by stem; empty if one file holds all the labels
    maps: dict[str, dict[str, Path]]  # by method and stem
    images: dict[str, Path]  # by stem; empty unless they were asked for
    warnings: list[str]
    label_path: Path  # the file or folder of the labels
    classes: Sequence[str]  # those that count as objects
    unlabelled_maps: dict[str, dict[str, Path]]  # by method and stem
    picks_classes: bool = False  # whether the user chose `classes`

    @property
    def labelled_images(self) -> "list[LabelledImage]":
        """Return the ground truth that was read as objects, and not left as mask files."""
        return [image for image in self.ground_truth.values() if not isinstance(image, Path)]

    @property
    def has_one_layer(self) -> bool:
        """Return whether the labels are one vector file, and not given image by image."""
        if self.label_files:
            return False
        return open_label_file(self.label_path).format is VECTOR

    @property
    def label_kinds(self) -> set[str]:
        """Return the kinds of the labelled objects, such as "outline", "box" and "point"."""
        images = [image for image in self.labelled_images if image.objects]
        return {kind for image in images for kind in image.kinds or ["outline"]}

    def oversized_images(self) -> list[str]:
        """Return the names of the images that have too many pixels for the pixel metrics."""
        images = self.labelled_images
        return [image.path.name for image in images if math.prod(image.shape) > MAX_PIXELS]

    def file_sets(self) -> list[dict[str, Path]]:
        """Return the label files, the images and each method's maps, each by stem."""
        return [self.label_files, self.images, *self.maps.values()]


def find_dataset(
    name: str,
    gt: Path,
    methods: Mapping[str, Path],
    *,
    images: str | Path | None = None,
    classes: Sequence[str] = (),
    area: str | Path | None = None,
    crowds: str | None = None,
    objects: bool = False,
) -> EvalDataset:
    """Pair a dataset's labels with each method's maps. The arguments are those of `evaluate`."""
    folders, warnings = _find_method_folders(name, methods)
    files = find_label_files(gt) if is_label_folder(gt) else {}
    ground_truth: Mapping[str, GroundTruth] = files
    picks = bool(classes)
    are_masks = bool(files) and all(map(is_mask_file, files.values()))
    if not are_masks or classes or area or crowds or objects:
        from mmrsod.labels import read_labels
        from mmrsod.labels.reading import labelled_stems

        # Labels are placed on the first method's maps, which stand in for the images.
        first_folder, stems = next(iter(folders.values())), labelled_stems(gt)
        first_maps, others = (
            find_maps(first_folder, stems) if stems else (list_images(first_folder), [])
        )
        if files and not are_masks:  # in some formats, an image without a file has no objects
            stem, path = next(iter(first_maps.items()))
            suffix = get_stem(path)[len(stem) :]
            first_maps |= {
                get_stem(path).removesuffix(suffix): path
                for path in others
                if path.parent == first_folder and get_stem(path).endswith(suffix)
            }
        if not stems:  # labels that name their images fail on a missing map
            warnings += _warn_of_deleted_maps(first_folder)
        area = area and fill_placeholder(area, name)
        labels = read_labels(gt, first_maps, classes, area, crowds)
        ground_truth = {image.stem: image for image in labels.images}
        classes = labels.classes
        warnings += [*labels.notes, f"Annotations: {labels.counts}."]

    maps, unlabelled_maps = {}, {}
    for method, folder in folders.items():
        maps[method], unused = find_maps(folder, ground_truth)
        refuse_class_map(next(iter(maps[method].values())))
        unlabelled_maps[method] = {path.stem: path for path in unused}
        if unused:
            names = some_of([path.name for path in unused], 3)
            warnings.append(f"{method}: no mask for {names}; not scored.")

    image_files = {}
    if images:
        source = fill_placeholder(images, name)
        image_files = find_images(source)
        if missing := [repr(stem) for stem in ground_truth if stem not in image_files]:
            raise UserError(
                f"{source} has no image for {some_of(missing)}. Give the images that belong to "
                "the masks.",
                "images",
            )
    # Opening each of a benchmark's PNG masks once more would slow scoring down noticeably.
    if ground_truth is not files or _may_be_georeferenced(files.values()):
        warnings += _check_extents(ground_truth, files, maps)
    return EvalDataset(
        name, ground_truth, files, maps, image_files, warnings, gt, classes, unlabelled_maps, picks
    )


def _find_method_folders(
    dataset: str, methods: Mapping[str, Path]
) -> tuple[dict[str, Path], list[str]]:
    """Return the folders of the methods that have maps of a dataset, and warnings for the rest."""
    folders = {method: fill_placeholder(folder, dataset) for method, folder in methods.items()}
    existing = {method: folder for method, folder in folders.items() if folder.is_dir()}
    if not existing:
        paths = some_of([str(folder) for folder in folders.values()], 3)
        raise UserError(
            f"No method has maps of {dataset}: there is no {paths}. Give the dataset the name "
            "that those folders use, as NAME=LABELS.",
            "gt",
        )
    warnings = [
        f"{method} is not scored on {dataset}: there is no {folder}."
        for method, folder in folders.items()
        if method not in existing
    ]
    return existing, warnings


def _warn_of_deleted_maps(folder: Path) -> list[str]:
    """Return a warning about the inputs that `predict` still counts by their layers alone."""
    stems = []
    for record in OutputFolder(folder).input_records():
        map_name = record.settings.get("map", f"{record.key}.tif")
        layers = [folder / f"{record.key}{suffix}" for suffix in (".geojson", ".gpkg")]
        if not (folder / map_name).is_file() and any(layer.is_file() for layer in layers):
            stems.append(record.key)
    if not stems:
        return []
    return [
        f"{folder} has a layer but no map for {some_of(sorted(stems))}, so the objects there are "
        "not scored, although objects.csv counts them. Restore each map, or predict it again."
    ]


def _may_be_georeferenced(files: Iterable[Path]) -> bool:
    """Tell whether the files' folders hold anything but plain images, such as world files."""
    folders = {path.parent for path in files}
    names = (name.lower() for folder in folders for name in os.listdir(folder))
    return not all(name.endswith(_PLAIN_SUFFIXES) for name in names)


def _check_extents(
    ground_truth: Mapping[str, GroundTruth],
    label_files: Mapping[str, Path],
    maps: Mapping[str, Mapping[str, Path]],
) -> list[str]:
    """Refuse georeferenced maps of an image that cover different areas.

    All methods are scored on the same pixels, so one cropped map would change the others' scores.

    Returns:
        A warning if the maps agree, but cover only part of their masks.
    """
    partly_covered = []
    for stem, labels in ground_truth.items():
        label_grid = read_grid(labels if isinstance(labels, Path) else labels.path)
        if label_grid is None:
            continue
        # A map that is not georeferenced is taken to cover the same area as the labels.
        grids = [read_grid(paths[stem]) or label_grid for paths in maps.values()]
        file = label_files.get(stem)
        mask_grid = read_grid(file) if file and is_mask_file(file) else None
        if mask_grid:
            share = _common_coverage(grids, mask_grid)
            if share < 1 - _COVERAGE_TOLERANCE:
                partly_covered.append(f"{stem} ({share:.0%})")
        else:  # vector labels have no extent of their own
            for grid in grids:
                _common_coverage(grids, grid)
    if not partly_covered:
        return []
    return [
        f"The maps cover only part of the mask for {some_of(partly_covered)}. The rest is not "
        "scored, and objects there do not count as missed."
    ]


def _common_coverage(grids: Sequence[Grid], target: Grid) -> float:
    """Return the fraction of `target` that the grids cover. Raise if they cover different parts."""
    first, *others = (_coverage(grid, target) for grid in grids)
    for grid, covered in zip(grids[1:], others, strict=True):
        if (covered != first).mean() > _COVERAGE_TOLERANCE:
            raise UserError(
                f"The methods' maps cover different parts of {target.name}: {grids[0].name} covers "
                f"{first.mean():.0%}, and {grid.name} covers {covered.mean():.0%}. Crop them to "
                "the same area, or score each method by itself.",
                "pred",
            )
    return float(first.mean())


def _coverage(grid: Grid, target: Grid) -> NDArray[np.bool_]:
    """Return a coarse mask of the part of `target` that lies inside `grid`."""
    everywhere = np.ones((_COVERAGE_SIZE, _COVERAGE_SIZE), bool)
    if is_same_grid(grid, target):
        return everywhere
    _, covered = resample(everywhere, everywhere, _coarsen(grid), _coarsen(target))
    return covered


def _coarsen(grid: Grid) -> Grid:
    """Return a grid of the same extent whose size does not depend on the scene's."""
    from rasterio.transform import Affine, from_gcps  # slow to import

    height, width = grid.shape
    x_scale, y_scale = width / _COVERAGE_SIZE, height / _COVERAGE_SIZE
    a, b, c, d, e, f = (grid.georeference.transform or from_gcps(grid.georeference.gcps))[:6]
    transform = Affine(a * x_scale, b * y_scale, c, d * x_scale, e * y_scale, f)
    georeference = grid.georeference._replace(transform=transform, gcps=())
    return Grid(grid.name, (_COVERAGE_SIZE, _COVERAGE_SIZE), georeference)


def load_mask_and_maps(
    ground_truth: GroundTruth, map_paths: Mapping[str, Path]
) -> tuple[MaskIds, dict[str, SaliencyMap]]:
    """Load one image's mask, and its map by each method.

    If the mask is georeferenced, it and the georeferenced maps are resampled to one grid: that of
    the first method's map, or else the mask's own.
    """
    if isinstance(ground_truth, Path):
        with open_raster(ground_truth) as raster:
            mask, mask_grid = decode_mask(raster), get_grid(raster)
    else:
        mask = MaskIds(*_only_outlines(ground_truth).to_mask(), "binary")
        mask_grid = read_grid(ground_truth.path)
    first_map = next(iter(map_paths.values()))
    grid = (read_grid(first_map) or mask_grid) if mask_grid else None
    maps = {method: load_map(path, grid) for method, path in map_paths.items()}
    ids, valid = resample(mask.ids, mask.valid, mask_grid, grid)
    return mask._replace(ids=ids, valid=valid), maps


def _only_outlines(image: "LabelledImage") -> "LabelledImage":
    """Take boxes and points out of the labelled area: they do not say which pixels are objects."""
    if set(image.kinds) <= {"outline"}:
        return image
    import shapely

    from mmrsod.labels.dataset import labelled_area

    objects, is_outline = np.array(image.objects), np.array(image.kinds) == "outline"
    outlines, others = objects[is_outline], objects[~is_outline]
    # A point's object is taken to be of the usual size.
    radii = shapely.minimum_bounding_radius(outlines) if outlines.size else _POINT_RADIUS
    regions = shapely.buffer(others, np.where(shapely.area(others), 0, np.median(radii)))
    area = labelled_area(image) - (shapely.union_all(regions) - shapely.union_all(outlines))
    return image._replace(objects=list(outlines), area=area, classes=(), kinds=())


def read_grid(path: Path) -> Grid | None:
    """Return a raster file's grid, or None if it is not georeferenced."""
    with open_raster(path) as raster:
        return get_grid(raster)
