"""Finds what `eval` scores against, and each method's map of it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from mmrsod.imaging.grids import Grid, grid_of, resample
from mmrsod.imaging.label_files import is_folder, is_mask, label_files
from mmrsod.imaging.masks import MaskIds, ids_of
from mmrsod.imaging.pairing import list_images
from mmrsod.imaging.released_maps import SaliencyMap, find_maps, load_map
from mmrsod.imaging.sources import open_raster
from mmrsod.utils.errors import some_of

if TYPE_CHECKING:  # slow to import, and a folder of masks does without it
    from mmrsod.imaging.labels import LabelledImage

Truth: TypeAlias = "Path | LabelledImage"


class Truths(NamedTuple):
    masks: Mapping[str, Truth]  # by stem
    labelled: "list[LabelledImage]"  # empty where the masks are read as they are
    maps: dict[str, dict[str, Path]]  # by method and stem
    notes: list[str]


def load_with_maps(
    truth: Truth, paths: Mapping[str, Path]
) -> tuple[MaskIds, dict[str, SaliencyMap]]:
    """Return a mask and each method's map of it.

    Those that are georeferenced are resampled to the first method's grid, or else the mask's.
    """
    if isinstance(truth, Path):
        with open_raster(truth) as raster:
            mask, mask_grid = ids_of(raster), grid_of(raster)
    else:
        mask, mask_grid = MaskIds(*truth.to_mask(), "binary"), _grid_of_file(truth.path)
    grid = mask_grid and (_grid_of_file(next(iter(paths.values()))) or mask_grid)
    maps = {method: load_map(path, grid) for method, path in paths.items()}
    ids, valid = resample(mask.ids, mask.valid, mask_grid, grid)
    return mask._replace(ids=ids, valid=valid), maps


def _grid_of_file(path: Path) -> Grid | None:
    with open_raster(path) as raster:
        return grid_of(raster)


def find_truths(
    gt: Path,
    folders: Mapping[str, Path],
    classes: Sequence[str],
    area: str | Path | None,
    as_objects: bool,
    crowds: str | None = None,
) -> Truths:
    """Labels are placed on the first method's maps, which stand in for the images."""
    files = label_files(gt) if is_folder(gt) else {}
    masks: Mapping[str, Truth] = files
    labelled: list[LabelledImage] = []
    notes: list[str] = []
    are_masks = files and all(map(is_mask, files.values()))
    if not are_masks or classes or area or crowds or as_objects:
        from mmrsod.imaging.labels import read_labels
        from mmrsod.imaging.labels.formats import labelled_stems

        first, stems = next(iter(folders.values())), labelled_stems(gt)
        images = find_maps(first, stems)[0] if stems else list_images(first)
        found = read_labels(gt, images, classes, area, crowds)
        labelled, notes = found.images, [*found.notes, f"Annotations: {found.counts}."]
        masks = {image.stem: image for image in labelled}
    maps = {}
    for method, folder in folders.items():
        maps[method], unused = find_maps(folder, masks)
        if unused:
            names = some_of([path.name for path in unused], 3)
            notes.append(f"{method}: no mask for {names}; not scored.")
    return Truths(masks, labelled, maps, notes)
