"""`mmrsod.evaluate`"""

import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, overload

from mmrsod.imaging.pairing import SUFFIXES, list_images
from mmrsod.imaging.released_maps import find_maps
from mmrsod.scoring.console import format_comparison
from mmrsod.scoring.folders import score_folders
from mmrsod.scoring.methods import name_methods
from mmrsod.utils.errors import UserError, some_of
from mmrsod.utils.outputs import check_file, write_json

Metrics = dict[str, float]


@overload
def evaluate(gt: str | Path, pred: str | Path, **options: Any) -> Metrics: ...  # type: ignore[overload-overlap]


@overload
def evaluate(
    gt: str | Path, pred: Sequence[str | Path] | Mapping[str, str | Path], **options: Any
) -> dict[str, Metrics]: ...


def evaluate(  # type: ignore[misc]
    gt: str | Path,
    pred: str | Path | Sequence[str | Path] | Mapping[str, str | Path],
    *,
    protocol: str = "matlab",
    size: int | None = None,
    weighted_f: bool = False,
    iou: bool = False,
    json: str | Path | None = None,
    report: str | Path | None = None,
    images: str | Path | None = None,
    bands: Sequence[int] | None = None,
    verbose: bool = False,
) -> Metrics | dict[str, Metrics]:
    """Score maps against masks. One folder gives its metrics by name; several give each method's.

    Args:
        gt: The folder of masks. Every one is scored.
        pred: A folder of maps, a list of them, or a dict of them by method name.
        protocol: `matlab`, as in most published tables, or `pysod`, as in PySODMetrics.
        size: Resize maps and masks to this side first.
        weighted_f: Add the weighted F-measure, which is slow.
        iou: Add the IoU at a threshold of 0.5.
        json: A file for the metrics.
        report: A folder for tables, plots, tests and a web page.
        images, bands: The folder of images and their bands, for the report's gallery.
        verbose: Print the table.
    """
    if images and not report:
        raise UserError("The images are only for the report's gallery.", "report")
    masks = list_images(Path(gt).expanduser())
    is_single = isinstance(pred, str | Path)
    maps = {}
    for method, folder in name_methods([pred] if isinstance(pred, str | Path) else pred).items():
        maps[method], unused = find_maps(folder, masks)
        if unused:
            names = some_of([path.name for path in unused], 3)
            print(f"{method}: no mask for {names}; not scored.", file=sys.stderr)
    gallery = _find_images(Path(images).expanduser(), masks) if images else {}
    if json:
        _check_json(Path(json).expanduser())
    if report:
        inputs = (path for paths in (masks, gallery, *maps.values()) for path in paths.values())
        _check_report_folder(report := Path(report).expanduser(), inputs)

    extras = [name for name, wanted in (("wF", weighted_f), ("IoU", iou)) if wanted]
    evaluation = score_folders(masks, maps, protocol, size, extras)
    if verbose:
        print(format_comparison(evaluation), flush=True)
    if json:
        setting = dict(protocol=protocol, size=size, images=len(evaluation.masks))
        write_json(Path(json), setting | dict(methods=evaluation.metrics))
    if report:
        print("Drawing the report...", file=sys.stderr)
        from mmrsod.scoring.report import write_report  # matplotlib is slow to import

        write_report(evaluation, Path(report), {stem: (gallery[stem], bands) for stem in gallery})
    return next(iter(evaluation.metrics.values())) if is_single else evaluation.metrics


def _find_images(folder: Path, masks: dict[str, Path]) -> dict[str, Path]:
    images = list_images(folder)
    if missing := [repr(stem) for stem in masks if stem not in images]:
        raise UserError(
            f"{folder} has no image for {some_of(missing)}. Give the images of the masks' split.",
            "images",
        )
    return images


def _check_json(path: Path) -> None:
    if path.is_dir() or path.suffix.lower() in SUFFIXES:
        raise UserError(f"{path} names a folder or an image. Give a .json file.", "json")
    check_file(path)


def _check_report_folder(folder: Path, inputs: Iterable[Path]) -> None:
    """Its plots would join the inputs' number."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise UserError(f"{folder} is a file. Give the report a folder.", "report")
    # An input may be a link to a file elsewhere.
    homes = {home for path in inputs for home in (path.parent, path.resolve().parent)}
    if any(folder.samefile(home) for home in homes if home.exists()):
        raise UserError(f"{folder} holds inputs. Give the report a folder of its own.", "report")
