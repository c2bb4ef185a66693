"""Finds what `eval` scores against, and each method's map of it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from mmrsod.imaging.label_files import is_folder, is_mask, label_files
from mmrsod.imaging.masks import Mask, load_mask
from mmrsod.imaging.pairing import list_images
from mmrsod.imaging.released_maps import find_maps
from mmrsod.utils.errors import some_of

if TYPE_CHECKING:  # slow to import, and a folder of masks does without it
    from mmrsod.imaging.labels import LabelledImage

Truth: TypeAlias = "Path | LabelledImage"


class Truths(NamedTuple):
    masks: Mapping[str, Truth]  # by stem
    labelled: "list[LabelledImage]"  # empty where the masks are read as they are
    maps: dict[str, dict[str, Path]]  # by method and stem
    notes: list[str]


def load_truth(truth: Truth) -> Mask:
    return load_mask(truth) if isinstance(truth, Path) else truth.to_mask()


def find_truths(
    gt: Path,
    folders: Mapping[str, Path],
    classes: Sequence[str],
    area: str | Path | None,
    as_objects: bool,
) -> Truths:
    """Labels are placed on the first method's maps, which stand in for the images."""
    files = label_files(gt) if is_folder(gt) else {}
    masks: Mapping[str, Truth] = files
    labelled: list[LabelledImage] = []
    notes: list[str] = []
    if not files or not all(map(is_mask, files.values())) or classes or area or as_objects:
        from mmrsod.imaging.labels import read_labels
        from mmrsod.imaging.labels.formats import labelled_stems

        first, stems = next(iter(folders.values())), labelled_stems(gt)
        images = find_maps(first, stems)[0] if stems else list_images(first)
        labelled, notes, _ = read_labels(gt, images, classes, area)
        masks = {image.stem: image for image in labelled}
    maps = {}
    for method, folder in folders.items():
        maps[method], unused = find_maps(folder, masks)
        if unused:
            names = some_of([path.name for path in unused], 3)
            notes.append(f"{method}: no mask for {names}; not scored.")
    return Truths(masks, labelled, maps, notes)
