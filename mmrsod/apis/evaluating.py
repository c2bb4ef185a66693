"""`mmrsod.evaluate`"""

import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, overload

from mmrsod.apis import eval_inputs
from mmrsod.imaging.label_files import check_label_paths
from mmrsod.imaging.rasters import MAX_PIXELS
from mmrsod.scoring.console import format_comparison, format_table, remarks_on
from mmrsod.scoring.costs import read_costs
from mmrsod.scoring.folders import Evaluation, score_folders
from mmrsod.scoring.methods import name_methods
from mmrsod.scoring.named_paths import NamedPaths, check_has_placeholder, name_datasets
from mmrsod.scoring.object_sizes import EDGES, check_edges
from mmrsod.scoring.score import EXTRAS
from mmrsod.scoring.tables.comparison import main_table
from mmrsod.scoring.tables.formats import to_text
from mmrsod.scoring.tables.labels import COSTS
from mmrsod.scoring.truths import Truths
from mmrsod.utils.errors import UserError, count_of, some_of
from mmrsod.utils.progress import escaping_stdout

Metrics = dict[str, float]


@overload
def evaluate(gt: str | Path, pred: str | Path, **options: Any) -> Metrics: ...  # type: ignore[overload-overlap]


@overload
def evaluate(gt: str | Path, pred: NamedPaths, **options: Any) -> dict[str, Metrics]: ...


@overload
def evaluate(gt: NamedPaths, pred: str | Path | NamedPaths, **options: Any) -> dict[str, Any]: ...


@escaping_stdout()
def evaluate(  # type: ignore[misc]
    gt: str | Path | NamedPaths,
    pred: str | Path | NamedPaths,
    *,
    classes: Sequence[str] = (),
    area: str | Path | None = None,
    crowds: str | None = None,
    objects: bool = False,
    protocol: str = "matlab",
    size: int | None = None,
    metrics: Sequence[str] = (),
    weighted_f: bool = False,
    iou: bool = False,
    boundary_iou: bool = False,
    published: bool | Sequence[str] = False,
    rows: str | Path | Sequence[str | Path] = (),
    costs: str | Path | NamedPaths = (),
    json: str | Path | None = None,
    report: str | Path | None = None,
    images: str | Path | None = None,
    bands: Sequence[int] | None = None,
    show: Sequence[str] = (),
    size_bins: Sequence[float] = (),
    groups: str | Path | None = None,
    verbose: bool = False,
) -> dict[str, Any]:
    """Score maps against labels. One folder gives its metrics by name; several give each method's.

    A list or a dict as `gt` gives that for each dataset. `{dataset}` in `pred`, `area`, `images`
    and `groups` stands for the dataset's name.

    Args:
        gt: A folder of masks, or labels in any format; or a list of them, or a dict by dataset.
        pred: A folder of maps, a list of them, or a dict of them by method name.
        classes: The labels' classes that count as objects, by name or as `FIELD=VALUE`.
        area: Polygons within which the labelling is complete. Nothing else is scored.
        crowds: What COCO's `iscrowd=1` marks, where the file does not tell: `objects` or `ignore`.
        objects: Add the objects' precision, recall and F1 at an IoU of 0.5, and their counts.
        protocol: `matlab`, as in most published tables, or `pysod`, as in PySODMetrics.
        size: Resize maps and masks to this side first.
        metrics: The tables' columns. The eight metrics are always returned.
        weighted_f: Add the weighted F-measure, which is slow.
        iou, boundary_iou: Add the IoU or the boundary IoU, at a threshold of 0.5.
        published: Add the literature's rows to the table: all, or those named.
        rows: CSV files of further rows for it.
        costs: The JSON files of `bench`, by method name, for its cost columns.
        json: A file for the metrics.
        report: A folder for tables, plots, tests and a web page.
        images, bands: The folder of images and their bands, for the report's figures.
        show: The stems for its qualitative figure.
        size_bins: The edges of its size bins, in percent of the image.
        groups: A CSV file of images and their groups, for a table by group.
        verbose: Print the table.
    """
    listed = gt if isinstance(gt, list | tuple) else [gt]
    for one in gt.values() if isinstance(gt, Mapping) else listed:
        check_label_paths(gt=one, area=area)
    for_report = dict(images=images, show=show, size_bins=size_bins, groups=groups)
    if not report and (unused := [name for name, value in for_report.items() if value]):
        raise UserError("That is only for the report.", unused[0], "report")
    check_edges(size_bins or EDGES)
    labels = name_datasets(_listed(gt))
    methods = name_methods(_listed(pred), labels)
    if images:
        check_has_placeholder(images, labels, "images")
    datasets = [
        eval_inputs.find_dataset(name, path, methods, classes, area, crowds, images, objects)
        for name, path in labels.items()
    ]
    shown = eval_inputs.find_shown(datasets, _listed(show)) if report else {}
    groupings = {one.name: eval_inputs.find_groupings(one, groups) for one in datasets if report}
    literature, own_rows = eval_inputs.find_quoted(_listed(published), _listed(rows), list(labels))
    measured = read_costs(_listed(costs), methods)
    extras = [name for name, on in zip(EXTRAS, (weighted_f, iou, boundary_iou), strict=True) if on]
    columns = eval_inputs.find_columns(
        _listed(metrics), extras, len(labels) > 1, literature, own_rows, bool(measured)
    )
    if published is True:
        literature = eval_inputs.with_a_metric(literature, columns)
    if json:
        eval_inputs.check_json(Path(json).expanduser())
    if report:
        eval_inputs.check_report_folder(report := Path(report).expanduser(), datasets)
    scorable = [one for one in datasets if _pixels_can_be_scored(one.truths, objects, report)]

    evaluations = {one.name: _score_pixels(one, protocol, size, columns) for one in scorable}
    table = None
    if evaluations:
        quoted = literature + own_rows
        table = main_table(list(evaluations.values()), list(methods), columns, quoted, measured)
        is_plain = len(labels) == 1 and not quoted and not COSTS.keys() & set(columns)
        if verbose and is_plain:
            print(format_comparison(*evaluations.values()), flush=True)
        elif verbose:
            _print_wide(list(evaluations.values()), to_text(table.tables[0]))
    results = {
        one.name: _complete(one, evaluations.get(one.name), objects, verbose, len(labels) > 1)
        for one in datasets
    }
    if json:
        _write_json(Path(json), dict(protocol=protocol, size=size), results)
    if report and table:
        print("Drawing the report...", file=sys.stderr)
        from mmrsod.scoring.report import DatasetReport, write_report  # matplotlib is slow

        parts = [
            DatasetReport(
                evaluations[one.name],
                {stem: (path, bands) for stem, path in one.images.items()},
                size_bins or EDGES,
                groupings[one.name],
                shown[one.name],
            )
            for one in datasets
        ]
        write_report(Path(report), table, parts, list(methods))

    by_dataset = {
        name: next(iter(result.metrics.values())) if _is_one(pred) else result.metrics
        for name, result in results.items()
    }
    return next(iter(by_dataset.values())) if _is_one(gt) else by_dataset


class _Result(NamedTuple):
    metrics: dict[str, Metrics]  # by method
    facts: dict[str, object]  # on what they were scored


def _is_one(value: object) -> bool:
    return isinstance(value, str | Path)


def _listed(value: Any) -> Any:
    """One name or path may stand where several can."""
    return [value] if _is_one(value) else value


def _score_pixels(
    dataset: eval_inputs.Dataset, protocol: str, size: int | None, columns: Sequence[str]
) -> Evaluation:
    extras = [name for name in columns if name in EXTRAS]
    evaluation = score_folders(dataset.truths.masks, dataset.truths.maps, protocol, size, extras)
    chosen = [name for name in columns if name not in COSTS]
    return replace(evaluation, dataset=dataset.name, chosen=chosen)


def _print_wide(evaluations: Sequence[Evaluation], table: str) -> None:
    for evaluation in evaluations:
        images = count_of(len(evaluation.masks), "image")
        print(f"{evaluation.dataset}: {images}, {evaluation.setting}")
        for remark in remarks_on(evaluation):
            print(f"  {remark}")
    print(table, flush=True)


def _complete(
    dataset: eval_inputs.Dataset,
    evaluation: Evaluation | None,
    objects: bool,
    verbose: bool,
    is_one_of_several: bool,
) -> _Result:
    """Adds the objects' metrics, if they are asked for."""
    metrics = {m: dict(evaluation.metrics[m]) if evaluation else {} for m in dataset.folders}
    facts: dict[str, object] = dict(images=len((evaluation or dataset.truths).masks))
    if objects:
        if verbose and is_one_of_several:
            print(f"{dataset.name}:")
        counted, facts["objects_from"] = _score_objects(dataset.truths, verbose)
        metrics = {method: values | counted[method] for method, values in metrics.items()}
    return _Result(metrics, facts)


def _write_json(path: Path, setting: Mapping[str, object], results: Mapping[str, _Result]) -> None:
    from mmrsod.utils.outputs import write_json  # its lock is slow to import

    records = {name: facts | dict(methods=metrics) for name, (metrics, facts) in results.items()}
    body = dict(datasets=records) if len(records) > 1 else next(iter(records.values()))
    write_json(path, {**setting, **body})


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
