"""Finds a dataset's ground truth and each method's maps of it, and loads them image by image."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from mmrsod.imaging.folders import find_images, list_images
from mmrsod.imaging.grids import Grid, get_grid, resample
from mmrsod.imaging.masks import MaskIds, decode_mask
from mmrsod.imaging.rasters import MAX_PIXELS
from mmrsod.imaging.released_maps import SaliencyMap, find_maps, load_map
from mmrsod.imaging.sources import open_raster
from mmrsod.labels.formats import find_label_files, is_label_folder, is_mask_file
from mmrsod.scoring.named_paths import fill_placeholder
from mmrsod.utils.errors import UserError, some_of

if TYPE_CHECKING:  # slow to import, and not needed for a folder of masks
    from mmrsod.labels import LabelledImage

GroundTruth: TypeAlias = "Path | LabelledImage"  # a mask file, or one image's labels


@dataclass(frozen=True)
class EvalDataset:
    """The files of one dataset. Each method has a map for every stem of the ground truth."""

    name: str
    ground_truth: Mapping[str, GroundTruth]  # by stem
    label_files: dict[str, Path]  # by stem; empty if one file holds all the labels
    maps: dict[str, dict[str, Path]]  # by method and stem
    images: dict[str, Path]  # by stem; empty unless they were asked for
    warnings: list[str]

    @property
    def labelled_images(self) -> "list[LabelledImage]":
        """Return the ground truth that was read as objects, and not left as mask files."""
        return [image for image in self.ground_truth.values() if not isinstance(image, Path)]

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
    are_masks = bool(files) and all(map(is_mask_file, files.values()))
    if not are_masks or classes or area or crowds or objects:
        from mmrsod.labels import read_labels
        from mmrsod.labels.reading import labelled_stems

        # Labels are placed on the first method's maps, which stand in for the images.
        first_folder, stems = next(iter(folders.values())), labelled_stems(gt)
        first_maps = find_maps(first_folder, stems)[0] if stems else list_images(first_folder)
        area = area and fill_placeholder(area, name)
        labels = read_labels(gt, first_maps, classes, area, crowds)
        ground_truth = {image.stem: image for image in labels.images}
        warnings += [*labels.notes, f"Annotations: {labels.counts}."]

    maps = {}
    for method, folder in folders.items():
        maps[method], unused = find_maps(folder, ground_truth)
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
    return EvalDataset(name, ground_truth, files, maps, image_files, warnings)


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
        mask = MaskIds(*ground_truth.to_mask(), "binary")
        mask_grid = read_grid(ground_truth.path)
    first_map = next(iter(map_paths.values()))
    grid = (read_grid(first_map) or mask_grid) if mask_grid else None
    maps = {method: load_map(path, grid) for method, path in map_paths.items()}
    ids, valid = resample(mask.ids, mask.valid, mask_grid, grid)
    return mask._replace(ids=ids, valid=valid), maps


def read_grid(path: Path) -> Grid | None:
    """Return a raster file's grid, or None if it is not georeferenced."""
    with open_raster(path) as raster:
        return get_grid(raster)
