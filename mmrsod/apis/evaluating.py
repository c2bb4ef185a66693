"""`mmrsod.evaluate`"""

import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, overload

from mmrsod.imaging.label_files import is_folder, label_files
from mmrsod.imaging.pairing import SUFFIXES, find_images
from mmrsod.imaging.rasters import MAX_PIXELS
from mmrsod.scoring.console import format_comparison, format_table
from mmrsod.scoring.folders import score_folders
from mmrsod.scoring.methods import name_methods
from mmrsod.scoring.truths import Truths, find_truths
from mmrsod.utils.errors import UserError, count_of, some_of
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
    classes: Sequence[str] = (),
    area: str | Path | None = None,
    objects: bool = False,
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
    """Score maps against labels. One folder gives its metrics by name; several give each method's.

    Args:
        gt: A folder of masks, or labels in any format. Every labelled image is scored.
        pred: A folder of maps, a list of them, or a dict of them by method name.
        classes: The labels' classes that count as objects, by name or as `FIELD=VALUE`.
        area: Polygons within which the labelling is complete. Nothing else is scored.
        objects: Add the objects' precision, recall and F1 at an IoU of 0.5, and their counts.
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
    gt, is_single = Path(gt).expanduser(), isinstance(pred, str | Path)
    folders = name_methods([pred] if isinstance(pred, str | Path) else pred)
    truths = find_truths(gt, folders, classes, area, objects)
    for note in truths.notes:
        print(note, file=sys.stderr)
    gallery = _find_images(images, truths.masks) if images else {}
    if json:
        _check_json(Path(json).expanduser())
    if report:
        inputs = [path for paths in (gallery, *truths.maps.values()) for path in paths.values()]
        inputs += label_files(gt).values() if is_folder(gt) else []
        _check_report_folder(report := Path(report).expanduser(), inputs)

    metrics: dict[str, Metrics] = {method: {} for method in folders}
    setting: dict[str, object] = dict(protocol=protocol, size=size, images=len(truths.masks))
    evaluation = None
    if _pixels_can_be_scored(truths, objects, report):
        extras = [name for name, wanted in (("wF", weighted_f), ("IoU", iou)) if wanted]
        evaluation = score_folders(truths.masks, truths.maps, protocol, size, extras)
        metrics = {method: dict(values) for method, values in evaluation.metrics.items()}
        setting["images"] = len(evaluation.masks)
        if verbose:
            print(format_comparison(evaluation), flush=True)
    if objects:
        counted, setting["objects_from"] = _score_objects(truths, verbose)
        metrics = {method: values | counted[method] for method, values in metrics.items()}
    if json:
        write_json(Path(json), setting | dict(methods=metrics))
    if report and evaluation:
        print("Drawing the report...", file=sys.stderr)
        from mmrsod.scoring.report import write_report  # matplotlib is slow to import

        write_report(evaluation, Path(report), {stem: (gallery[stem], bands) for stem in gallery})
    return next(iter(metrics.values())) if is_single else metrics


def _pixels_can_be_scored(truths: Truths, objects: bool, report: str | Path | None) -> bool:
    """Raises where nothing else is asked for, or where the report needs them."""
    large = [image.path.name for image in truths.labelled if math.prod(image.shape) > MAX_PIXELS]
    if not large:
        return True
    reason = f"Pixel metrics take up to {MAX_PIXELS:,} pixels, which rules out {some_of(large)}."
    if report:
        raise UserError(f"{reason} The report needs them, so do without it.", "report")
    if not objects:
        raise UserError(f"{reason} Score the objects instead.", "objects")
    print(f"{reason} Only objects are scored.", file=sys.stderr)
    return False


def _score_objects(truths: Truths, verbose: bool) -> tuple[dict[str, Metrics], dict[str, str]]:
    """Each method's metrics and counts, and what was counted."""
    from mmrsod.scoring.delivered import count_delivered  # shapely and GDAL are slow to import

    metrics, sources = {}, {}
    for method, maps in truths.maps.items():
        counts, sources[method] = count_delivered(truths.labelled, maps)
        metrics[method] = counts.metrics() | counts._asdict()
    if verbose:
        print(f"Objects in {count_of(len(truths.labelled), 'image')}, matched at IoU 0.5")
        print(format_table(metrics))
        for method, source in sources.items():
            print(f"{method}: counted {source}.", flush=True)
    return metrics, sources


def _find_images(source: str | Path, stems: Iterable[str]) -> dict[str, Path]:
    images = find_images(source)
    if missing := [repr(stem) for stem in stems if stem not in images]:
        raise UserError(
            f"{source} has no image for {some_of(missing)}. Give the images of the masks' split.",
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
