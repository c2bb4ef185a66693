"""`mmrsod.evaluate`: scores folders of saliency maps, tabulates them and writes a report."""

import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, overload

from mmrsod.apis.dataset_scores import DatasetScores, Metrics, score_dataset
from mmrsod.imaging.folders import SUFFIXES
from mmrsod.imaging.rasters import MAX_PIXELS
from mmrsod.labels.in_memory import Geometries, accepts_geometries
from mmrsod.outputs import check_file, write_files, write_json
from mmrsod.scoring.ground_truth import EvalDataset, find_dataset
from mmrsod.scoring.groups import (
    SIZE_BIN_EDGES,
    Groups,
    StemFinder,
    check_bin_edges,
    group_by_attribute,
    group_by_subfolder,
    read_groups,
)
from mmrsod.scoring.main_table import main_table, plan_table
from mmrsod.scoring.named_paths import (
    PLACEHOLDER,
    NamedPaths,
    check_has_placeholder,
    fill_placeholder,
    name_datasets,
    name_methods,
    to_file_name,
)
from mmrsod.scoring.protocols import Setting
from mmrsod.scoring.score import EXTRAS
from mmrsod.scoring.table_formats import section_files
from mmrsod.scoring.tables import Table
from mmrsod.utils.errors import UserError, some_of

_MAX_SHOWN_IMAGES = 24


@overload
def evaluate(gt: str | Path, pred: str | Path, **options: Any) -> Metrics: ...  # type: ignore[overload-overlap]


@overload
def evaluate(gt: str | Path, pred: NamedPaths, **options: Any) -> dict[str, Metrics]: ...


@overload
def evaluate(gt: NamedPaths, pred: str | Path | NamedPaths, **options: Any) -> dict[str, Any]: ...


@accepts_geometries("gt", "area")  # type: ignore[misc]
def evaluate(
    gt: str | Path | NamedPaths | Geometries,
    pred: str | Path | NamedPaths,
    *,
    classes: Sequence[str] = (),
    area: str | Path | Geometries | None = None,
    crowds: str | None = None,
    objects: bool = False,
    distance: float | None = None,
    matches: str | Path | None = None,
    protocol: str = "matlab",
    size: int | None = None,
    metrics: Sequence[str] = (),
    weighted_f: bool = False,
    iou: bool = False,
    boundary_iou: bool = False,
    published: bool | Sequence[str] = False,
    rows: str | Path | Sequence[str | Path] = (),
    costs: str | Path | NamedPaths = (),
    order: str | Sequence[str] = (),
    json: str | Path | None = None,
    report: str | Path | None = None,
    images: str | Path | None = None,
    bands: Sequence[int] | None = None,
    show: Sequence[str] = (),
    show_methods: Sequence[str] = (),
    style: str | Path | None = None,
    size_bins: Sequence[float] = (),
    groups: str | Path | None = None,
    use_processes: bool = False,
    on_scores: Callable[[list[DatasetScores], Table | None], None] | None = None,
) -> dict[str, Any]:
    """Score saliency maps against ground truth, and optionally write a comparison report.

    `{dataset}` in `pred`, `area`, `images` and `groups` stands for each dataset's name. Warnings
    about the inputs go to stderr.

    Args:
        gt: A folder of masks, or labels in any format; or a list of them, or a dict by dataset.
            A GeoDataFrame or shapely geometries stand for a vector file, here and in `area`.
        pred: A folder of maps; or a list of them, or a dict by method.
        classes: The labels' classes that count as objects, by name or as `FIELD=VALUE`.
        area: Polygons within which the labels are complete. Nothing outside them is scored.
        crowds: What COCO's `iscrowd=1` means, if the file does not tell: `objects` or `ignore`.
        objects: Add the objects' precision, recall and F1, their counts, and the count error in
            total (`count_error`) and as a mean over images (`count_MAE`). Outlines and boxes match
            at an IoU of 0.5. If both sides have several classes, `per_class` has these by class.
            Labels that are boxes or points need it, and give no pixel metrics.
        distance: How far from a labelled point its prediction may be: in metres if the maps are
            georeferenced, and else in pixels. The default is 10 pixels. It implies `objects`.
        matches: A .gpkg or .geojson file to write the true, false and missed objects to. It
            implies `objects`.
        protocol: `matlab`, as in most published tables, or `pysod`, as in PySODMetrics.
        size: Resize maps and masks to `size` x `size` first.
        metrics: The tables' columns. The eight standard metrics are always returned.
        weighted_f: Add the weighted F-measure, which is slow.
        iou: Add the IoU at a threshold of 0.5.
        boundary_iou: Add the boundary IoU at a threshold of 0.5.
        published: Add rows from the literature to the table: all of them, or those of the named
            methods and sources (`dcpnet-paper`, `rdnet-paper`, `leaderboard`).
        rows: CSV files with further rows for the table, or with methods' groups and BibTeX keys.
        costs: The JSON files of `bench`, by method, for the table's cost columns.
        order: The methods that come first in the table, or one column to sort it by. The first
            method in `pred` is last unless it is named.
        json: A file to write the metrics to.
        report: A folder to write tables, plots, significance tests and a web page to.
        images: The folder of images, for the report's figures.
        bands: The bands of those images to show.
        show: The stems of the images in the report's qualitative figure.
        show_methods: The methods in that figure, in order. By default it has all of them.
        style: A matplotlib style file for all the figures, or the name of a built-in style.
        size_bins: The edges of the report's object size bins, in percent of the image.
        groups: A CSV file of images and their groups, for a table by group in the report.
        use_processes: On Linux, score in forked processes, which is faster than threads. Forking
            is unsafe in a program that holds locks or has started CUDA.
        on_scores: Called with each dataset's scores and the main table, before any file is written.

    Returns:
        The metrics by name. If `pred` is a list or a dict, those are in a dict by method. If `gt`
        is a list or a dict, that in turn is in a dict by dataset.
    """
    # Check every input first, so that no mistake shows only after minutes of scoring.
    report_options: dict[str, object] = dict(images=images, size_bins=size_bins, groups=groups)
    report_options |= dict(show=show, show_methods=show_methods, style=style)
    if not report and (given := [name for name, value in report_options.items() if value]):
        raise UserError("That option is only for the report.", given[0], "report")
    size_bins = size_bins or SIZE_BIN_EDGES
    check_bin_edges(size_bins)
    if distance is not None and not 0 < distance < math.inf:
        raise UserError(f"The distance must be above 0, not {distance}.", "distance")
    objects = objects or bool(matches or distance)
    label_options = dict(classes=classes, area=area, crowds=crowds, objects=objects)
    datasets, methods = _find_datasets(gt, pred, images, label_options)
    extras = [name for name, on in zip(EXTRAS, (weighted_f, iou, boundary_iou), strict=True) if on]
    setting = Setting(protocol, size)
    plan = plan_table(
        [dataset.name for dataset in datasets],
        methods,
        metrics=_as_list(metrics),
        extras=extras,
        published=_as_list(published),
        row_files=_as_list(rows),
        cost_files=_as_list(costs),
        setting=setting,
        order=_as_list(order),
    )
    _warn(plan.warnings)
    if json:
        _check_json_path(Path(json).expanduser())
    if matches:
        from mmrsod.scoring.match_layer import check_match_layer, write_match_layer

        check_match_layer(Path(matches).expanduser())
    if report:
        from mmrsod.scoring.report import Report  # matplotlib is slow to import

        shown = _find_shown_stems(datasets, _as_list(show))
        groupings = {dataset.name: _find_groupings(dataset, groups) for dataset in datasets}
        _check_report_folder(Path(report).expanduser(), datasets)
        writer = Report(methods, size_bins, groupings, shown, _as_list(show_methods), bands, style)
    if distance and not any("point" in dataset.label_kinds for dataset in datasets):
        raise UserError("The distance is for labels that are points, and none is.", "distance")
    has_pixel_metrics = [_check_pixel_metrics(dataset, objects) for dataset in datasets]

    # Score.
    scores = [
        score_dataset(
            dataset,
            setting,
            plan.metric_names if has_pixels else None,
            objects=objects,
            distance=distance,
            per_file=bool(report),
            use_processes=use_processes,
        )
        for dataset, has_pixels in zip(datasets, has_pixel_metrics, strict=True)
    ]

    # Tabulate.
    evaluations = [score.pixels for score in scores if score.pixels]
    table = main_table(evaluations, plan) if evaluations else None
    if on_scores:
        on_scores(scores, table.tables[0] if table else None)

    # Report.
    if json:
        _write_json(Path(json), setting, scores)
    if matches:
        by_method = [(one.dataset.name, *item) for one in scores for item in one.objects.items()]
        _, *others = write_match_layer(Path(matches).expanduser(), by_method)
        _warn(f"The objects of the images without a CRS are in {path}." for path in others)
    object_tables = None
    if report and objects:
        from mmrsod.scoring.object_scores import object_section

        object_tables = object_section({score.dataset.name: score.objects for score in scores})
        if not table:  # the rest of the report is about pixels
            write_files(Path(report).expanduser(), "/report", section_files(object_tables))
    if report and table:
        writer.write(Path(report).expanduser(), evaluations, table, object_tables)

    results: dict[str, Any] = {score.dataset.name: score.metrics() for score in scores}
    if _is_single(pred):
        results = {name: result[methods[0]] for name, result in results.items()}
    return results[datasets[0].name] if _is_single(gt) else results


def _is_single(value: object) -> bool:
    return isinstance(value, str | Path)


def _as_list(value: Any) -> Any:
    """Wrap a single name or path in a list, and return anything else as it is."""
    return [value] if _is_single(value) else value


def _warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(warning, file=sys.stderr)


def _find_datasets(
    gt: str | Path | NamedPaths,
    pred: str | Path | NamedPaths,
    images: str | Path | None,
    label_options: Mapping[str, Any],
) -> tuple[list[EvalDataset], list[str]]:
    """Return the files of each dataset, and the names of the methods."""
    labels = name_datasets(_as_list(gt))
    methods = name_methods(_as_list(pred), labels)
    if images:
        check_has_placeholder(images, labels, "images")
    datasets = []
    for name, path in labels.items():
        datasets.append(find_dataset(name, path, methods, images=images, **label_options))
        _warn(datasets[-1].warnings)
    return datasets, list(methods)


def _find_shown_stems(
    datasets: Sequence[EvalDataset], names: Sequence[str]
) -> dict[str, list[str]]:
    """Look up the images of the qualitative figure. Return their stems by dataset."""
    if len(names) > _MAX_SHOWN_IMAGES:
        raise UserError(f"A page holds up to {_MAX_SHOWN_IMAGES} images, not {len(names)}.", "show")
    finders = {dataset.name: StemFinder(dataset.ground_truth) for dataset in datasets}
    shown: dict[str, list[str]] = {dataset: [] for dataset in finders}
    for name in dict.fromkeys(names):
        stems = {dataset: finder.find(name, "show") for dataset, finder in finders.items()}
        if not any(stems.values()):
            examples = some_of(list(datasets[0].ground_truth), 3)
            raise UserError(f"No image has the stem {name!r}. The stems are {examples}.", "show")
        for dataset, stem in stems.items():
            if stem:
                shown[dataset].append(stem)
    return shown


def _find_groupings(dataset: EvalDataset, csv_file: str | Path | None) -> dict[str, Groups]:
    """Return the ways to group this dataset's images: by attribute, subfolder or CSV file."""
    stems = dataset.ground_truth
    groupings = {
        "attribute": group_by_attribute(stems),
        "subfolder": group_by_subfolder(stems, dataset.file_sets()),
    }
    if csv_file:
        path = fill_placeholder(csv_file, dataset.name)
        if path.exists() or PLACEHOLDER not in str(csv_file):  # not every dataset needs a file
            groupings["group"], unknown = read_groups(path, dataset.name, stems)
            if unknown:
                _warn([f"{path}: {dataset.name} has no image {some_of(unknown)}."])
        if not groupings.get("group"):
            _warn([f"{path} gives no groups for {dataset.name}."])
    return {kind: groups for kind, groups in groupings.items() if groups}


def _check_json_path(path: Path) -> None:
    if path.is_dir() or path.suffix.lower() in SUFFIXES:
        raise UserError(f"{path} names a folder or an image. Give a .json file.", "json")
    check_file(path)


def _check_report_folder(report: Path, datasets: Sequence[EvalDataset]) -> None:
    """Refuse a folder that holds inputs: the next run would take its plots for masks or maps."""
    if not report.exists():
        return
    input_folders: set[Path] = set()
    for dataset in datasets:
        for files in dataset.file_sets():
            folders = {path.parent for path in files.values()}
            input_folders |= folders
            input_folders |= {path.resolve().parent for path in files.values()}  # may be links
            if len(folders) > 1:  # one subfolder per class
                input_folders |= {folder.parent for folder in folders}
    outputs = [report]
    if len(datasets) > 1:
        outputs += [report / to_file_name(dataset.name) for dataset in datasets]
    for output in filter(Path.exists, outputs):
        if not output.is_dir():
            raise UserError(f"{output} is a file. Give the report a folder.", "report")
        if any(output.samefile(folder) for folder in input_folders if folder.exists()):
            raise UserError(f"{output} holds inputs. Give the report its own folder.", "report")


def _check_pixel_metrics(dataset: EvalDataset, objects: bool) -> bool:
    """Return whether a dataset can have pixel metrics. If not, refuse it unless objects will do."""
    if oversized := dataset.oversized_images():
        names = some_of(oversized)
        cause = f"Pixel metrics take up to {MAX_PIXELS:,} pixels, which rules out {names}."
    elif dataset.label_kinds and "outline" not in dataset.label_kinds:
        kinds = "points" if "point" in dataset.label_kinds else "boxes"
        cause = f"Pixel metrics need outlines or masks, but {dataset.label_path} has {kinds}."
    else:
        return True
    if not objects:
        raise UserError(f"{cause} Score the objects instead.", "objects")
    _warn([f"{cause} Only objects are scored."])
    return False


def _write_json(path: Path, setting: Setting, scores: Sequence[DatasetScores]) -> None:
    records = {}
    for score in scores:
        stems = score.pixels.stems if score.pixels else score.dataset.ground_truth
        record: dict[str, object] = {"images": len(stems)}
        if objects := score.objects.items():
            record["objects_from"] = {method: each.source for method, each in objects}
            record["objects_matched"] = {method: each.rule for method, each in objects}
            record["objects_per_image"] = {method: each.per_image() for method, each in objects}
        records[score.dataset.name] = record | {"methods": score.metrics()}
    body = {"datasets": records} if len(records) > 1 else next(iter(records.values()))
    write_json(path, {**setting._asdict(), **body})
