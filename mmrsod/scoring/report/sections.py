"""What the report's tables for one dataset hold: tests, intervals and groups."""

from collections.abc import Mapping, Sequence

import numpy as np

from mmrsod.scoring import comparisons
from mmrsod.scoring.comparisons import GroupScores
from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.groups import Groups
from mmrsod.scoring.object_sizes import EMPTY
from mmrsod.scoring.report.dataset import DatasetReport
from mmrsod.scoring.score import CURVES, mean_curve
from mmrsod.scoring.tables.labels import LOWER_IS_BETTER
from mmrsod.scoring.tables.model import (
    BEST,
    Cell,
    Column,
    Records,
    Row,
    Section,
    Table,
    key_to_marks,
    ranked_cells,
)
from mmrsod.utils.errors import count_of

SIGNIFICANCE = 0.05
_GROUPS_PER_TABLE = 10


def sections_of(report: DatasetReport) -> list[Section]:
    evaluation = report.evaluation
    sections = [
        _t_tests(evaluation),
        _intervals(evaluation),
        _by_size(evaluation, report.size_bins),
    ]
    sections += [_by_group(evaluation, kind, groups) for kind, groups in report.groupings.items()]
    return [one._replace(records=_with_setting(one.records, evaluation)) for one in sections]


def _with_setting(records: Records, evaluation: Evaluation) -> Records:
    header, *rows = records
    return [[*header, "protocol", "size"], *([*row, *evaluation.setting] for row in rows)]


def _data(evaluation: Evaluation) -> str:
    images = count_of(len(evaluation.masks), "image")
    return f"{evaluation.dataset} ({images}), {evaluation.setting}"


def _of_metrics(
    evaluation: Evaluation, name: str, caption: str, cells: Mapping[str, list[Cell]]
) -> Table:
    columns = list(map(Column, evaluation.metric_names))
    rows = [Row(method, own) for method, own in cells.items()]
    return Table(caption, f"{evaluation.dataset}-{name}", columns, rows)


def _ranked(
    caption: str, label: str, columns: list[Column], figures: Mapping[str, Mapping[Column, float]]
) -> Table:
    rows = list(map(Row, figures, ranked_cells(columns, list(figures.values()))))
    return Table(caption + key_to_marks(rows), label, columns, rows)


def _t_tests(evaluation: Evaluation) -> Section:
    tests = comparisons.paired_tests(evaluation)
    cells: dict[str, list[Cell]] = {}
    for test in tests:
        lead = -test.difference if test.metric in LOWER_IS_BETTER else test.difference
        sign = " (+)" if lead > 0 else " (-)" if lead < 0 else ""
        p = f"{test.p_holm:.3f}" if test.p_holm >= 0.001 else f"{test.p_holm:.1e}"
        mark = BEST if test.p_holm < SIGNIFICANCE else 0
        cells.setdefault(test.method, []).append(Cell(p + sign, mark))
    caption = "Paired t-tests need at least two methods and two images."
    if tests:
        reference = tests[0].reference
        caption = (
            f"Two-sided paired t-tests of {reference} against each method on "
            f"{_data(evaluation)}: p-values after Holm's "
            f"correction for {len(tests)} tests, in bold below {SIGNIFICANCE}. "
            f"{reference} is better at (+) and worse at (-)."
        )
    records: Records = [comparisons.PairedTest._fields, *tests]
    return Section("t_tests", [_of_metrics(evaluation, "t-tests", caption, cells)], records)


def _intervals(evaluation: Evaluation) -> Section:
    cells: dict[str, list[Cell]] = {}
    records: Records = [["method", "metric", "value", "low", "high"]]
    for (method, metric), (low, high) in comparisons.confidence_intervals(evaluation).items():
        cells.setdefault(method, []).append(Cell(f"[{low:.4f}, {high:.4f}]"))
        records.append([method, metric, evaluation.metrics[method][metric], low, high])
    caption = "Confidence intervals need at least two images."
    if cells:
        caption = (
            f"95% percentile bootstrap intervals from {comparisons.RESAMPLES:,} resamples of "
            f"{_data(evaluation)}."
        )
    return Section("intervals", [_of_metrics(evaluation, "intervals", caption, cells)], records)


def _by_size(evaluation: Evaluation, edges: Sequence[float]) -> Section:
    """One table for each bin."""
    bins, tables = comparisons.by_object_size(evaluation, edges), []
    columns = list(map(Column, evaluation.metric_names))
    for name, count, metrics in bins:
        subject = "Empty scenes (F is 0 by definition)" if name == EMPTY else f"Foreground {name}"
        caption = (
            f"{subject}: {count_of(count, 'image')} of {evaluation.dataset}, {evaluation.setting}."
        )
        figures = {method: {c: own[c.metric] for c in columns} for method, own in metrics.items()}
        label = f"{evaluation.dataset}-size-{name.removesuffix('%')}"
        tables.append(_ranked(caption, label, columns, figures))
    return Section("by_size", tables, _group_records(evaluation, "foreground", bins))


def _by_group(evaluation: Evaluation, kind: str, groups: Groups) -> Section:
    """One table for each metric, with the groups side by side."""
    scored = [comparisons.score_group(evaluation, name, stems) for name, stems in groups.items()]
    tables = []
    for metric in evaluation.metric_names:
        for part, start in enumerate(range(0, len(scored), _GROUPS_PER_TABLE), 1):
            shown = {
                Column(metric, f"{group.name} ({group.images})"): group.metrics
                for group in scored[start : start + _GROUPS_PER_TABLE]
            }
            figures = {
                method: {column: own[method][metric] for column, own in shown.items() if own}
                for method in evaluation.scores
            }
            caption = (
                f"{metric.replace('_', ' ')} by {kind}, with each one's number of images, on "
                f"{_data(evaluation)}."
            )
            label = f"{evaluation.dataset}-{kind}-{metric}" + (f"-{part}" if start else "")
            tables.append(_ranked(caption, label, list(shown), figures))
    return Section(f"by_{kind}", tables, _group_records(evaluation, kind, scored))


def _group_records(evaluation: Evaluation, heading: str, groups: list[GroupScores]) -> Records:
    records: Records = [[heading, "images", "method", *evaluation.metric_names]]
    for name, count, metrics in groups:
        for method, values in metrics.items():
            records.append([name, count, method, *map(values.get, evaluation.metric_names)])
    return records


def per_image_records(evaluation: Evaluation) -> Records:
    """With every metric that was scored, chosen or not."""
    records: Records = [["method", "image", "foreground", *next(iter(evaluation.columns.values()))]]
    for method, columns in evaluation.columns.items():
        rows = np.column_stack([evaluation.shares, *columns.values()]).tolist()
        records += [[method, stem, *row] for stem, row in zip(evaluation.masks, rows, strict=True)]
    return _with_setting(records, evaluation)


def curve_records(evaluation: Evaluation) -> Records:
    records: Records = [["method", "threshold", *CURVES]]
    for method, scores in evaluation.scores.items():
        rows = np.column_stack([mean_curve(scores, name) for name in CURVES]).tolist()
        records += [[method, threshold, *row] for threshold, row in enumerate(rows)]
    return _with_setting(records, evaluation)
