"""The report's tables for one dataset: t-tests, confidence intervals and scores by group."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from mmrsod.scoring import significance
from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.groups import EMPTY_BIN, Groups, group_by_size
from mmrsod.scoring.score import CURVES, mean_curve, summarise
from mmrsod.scoring.tables import (
    BEST,
    LOWER_IS_BETTER,
    Cell,
    Column,
    Records,
    Row,
    Section,
    Table,
    mark_legend,
    ranked_cells,
)
from mmrsod.utils.errors import count_of

SIGNIFICANCE_LEVEL = 0.05
_GROUPS_PER_TABLE = 10


def make_sections(
    evaluation: Evaluation,
    size_bins: Sequence[float],
    groupings: Mapping[str, Groups],
    order: Sequence[str],
) -> list[Section]:
    """Build all of a dataset's tables, with the methods in the given order."""
    sections = [_t_tests(evaluation), _intervals(evaluation), _by_size(evaluation, size_bins)]
    sections += [_by_group(evaluation, kind, groups) for kind, groups in groupings.items()]
    for section in sections:
        for table in section.tables:
            table.rows.sort(key=lambda row: order.index(row.name))
    return sections


def per_image_records(evaluation: Evaluation) -> Records:
    """Return the rows of `per_image.csv`, with every computed metric, shown in tables or not."""
    metric_names = next(iter(evaluation.per_image.values()))
    records: Records = [["method", "image", "foreground", *metric_names]]
    for method, metrics in evaluation.per_image.items():
        rows = np.column_stack([evaluation.foreground_shares, *metrics.values()]).tolist()
        records += [[method, stem, *row] for stem, row in zip(evaluation.stems, rows, strict=True)]
    return _add_setting(records, evaluation)


def curve_records(evaluation: Evaluation) -> Records:
    """Return the rows of `curves.csv`: each method's mean curves at every threshold."""
    records: Records = [["method", "threshold", *CURVES]]
    for method, scores in evaluation.scores.items():
        rows = np.column_stack([mean_curve(scores, name) for name in CURVES]).tolist()
        records += [[method, threshold, *row] for threshold, row in enumerate(rows)]
    return _add_setting(records, evaluation)


def _t_tests(evaluation: Evaluation) -> Section:
    """Tabulate the corrected p-values of the first method against each of the others."""
    tests = significance.paired_tests(evaluation)
    cells: dict[str, list[Cell]] = {}
    for test in tests:
        advantage = -test.difference if test.metric in LOWER_IS_BETTER else test.difference
        sign = " (+)" if advantage > 0 else " (-)" if advantage < 0 else ""
        p = f"{test.p_holm:.3f}" if test.p_holm >= 0.001 else f"{test.p_holm:.1e}"
        mark = BEST if test.p_holm < SIGNIFICANCE_LEVEL else 0
        cells.setdefault(test.method, []).append(Cell(p + sign, mark))
    caption = "Paired t-tests need at least two methods and two images."
    if tests:
        reference = tests[0].reference
        caption = (
            f"Two-sided paired t-tests of {reference} against each method on "
            f"{describe(evaluation)}: p-values after Holm's correction for {len(tests)} tests, "
            f"in bold below {SIGNIFICANCE_LEVEL}. {reference} is better at (+) and worse at (-)."
        )
    table = _table_of_cells(evaluation, "t-tests", caption, cells)
    records: Records = [significance.PairedTest._fields, *tests]
    return Section("t_tests", [table], _add_setting(records, evaluation))


def _intervals(evaluation: Evaluation) -> Section:
    """Tabulate the confidence interval of each method's metrics."""
    cells: dict[str, list[Cell]] = {}
    records: Records = [["method", "metric", "value", "low", "high"]]
    for (method, metric), (low, high) in significance.confidence_intervals(evaluation).items():
        cells.setdefault(method, []).append(Cell(f"[{low:.4f}, {high:.4f}]"))
        records.append([method, metric, evaluation.metrics[method][metric], low, high])
    caption = "Confidence intervals need at least two images."
    if cells:
        caption = (
            f"95% percentile bootstrap intervals from {significance.RESAMPLES:,} resamples of "
            f"{describe(evaluation)}."
        )
    table = _table_of_cells(evaluation, "intervals", caption, cells)
    return Section("intervals", [table], _add_setting(records, evaluation))


def _by_size(evaluation: Evaluation, edges: Sequence[float]) -> Section:
    """Make one table for each object size bin."""
    dataset = evaluation.dataset.name
    columns = [Column(metric) for metric in evaluation.metric_names]
    records: Records = [["foreground", "images", "method", *evaluation.metric_names]]
    tables = []
    for name, stems in group_by_size(evaluation.stems, evaluation.foreground_shares, edges).items():
        scores = _score_group(evaluation, stems)
        records += [[name, len(stems), method, *row.values()] for method, row in scores.items()]
        values = {
            method: dict(zip(columns, row.values(), strict=True)) for method, row in scores.items()
        }
        title = "Empty scenes (F is 0 by definition)" if name == EMPTY_BIN else f"Foreground {name}"
        caption = f"{title}: {count_of(len(stems), 'image')} of {dataset}, {evaluation.setting}."
        label = f"{dataset}-size-{name.removesuffix('%')}"
        tables.append(_ranked_table(caption, label, columns, values))
    return Section("by_size", tables, _add_setting(records, evaluation))


def _by_group(evaluation: Evaluation, kind: str, groups: Groups) -> Section:
    """Make one table for each metric, with the groups side by side."""
    records: Records = [[kind, "images", "method", *evaluation.metric_names]]
    values: dict[str, dict[Column, float]] = {method: {} for method in evaluation.scores}
    headings = []
    for name, stems in groups.items():
        stems = stems.intersection(evaluation.stems)  # without those that were all nodata
        heading = f"{name} ({len(stems)})"
        headings.append(heading)
        for method, metrics in _score_group(evaluation, stems).items():
            records.append([name, len(stems), method, *metrics.values()])
            values[method] |= {Column(metric, heading): value for metric, value in metrics.items()}

    tables = []
    for metric in evaluation.metric_names:
        caption = (
            f"{metric.replace('_', ' ')} by {kind}, with each one's number of images, on "
            f"{describe(evaluation)}."
        )
        for part, start in enumerate(range(0, len(headings), _GROUPS_PER_TABLE), 1):
            columns = [
                Column(metric, group) for group in headings[start : start + _GROUPS_PER_TABLE]
            ]
            label = f"{evaluation.dataset.name}-{kind}-{metric}" + (f"-{part}" if part > 1 else "")
            tables.append(_ranked_table(caption, label, columns, values))
    return Section(f"by_{kind}", tables, _add_setting(records, evaluation))


def _score_group(evaluation: Evaluation, stems: Collection[str]) -> dict[str, dict[str, float]]:
    """Return each method's metrics as if these images were the whole set; nothing if empty."""
    indices = [index for index, stem in enumerate(evaluation.stems) if stem in stems]
    if not indices:
        return {}
    results = {}
    for method, scores in evaluation.scores.items():
        metrics = summarise(scores[index] for index in indices)
        results[method] = {name: metrics[name] for name in evaluation.metric_names}
    return results


def _table_of_cells(
    evaluation: Evaluation, label: str, caption: str, cells: Mapping[str, list[Cell]]
) -> Table:
    columns = [Column(metric) for metric in evaluation.metric_names]
    rows = [Row(method, row_cells) for method, row_cells in cells.items()]
    return Table(caption, f"{evaluation.dataset.name}-{label}", columns, rows)


def _ranked_table(
    caption: str, label: str, columns: list[Column], values: Mapping[str, Mapping[Column, float]]
) -> Table:
    cells = ranked_cells(columns, list(values.values()))
    rows = [Row(method, row_cells) for method, row_cells in zip(values, cells, strict=True)]
    return Table(caption + mark_legend(rows), label, columns, rows)


def describe(evaluation: Evaluation) -> str:
    """Name the dataset, its number of images and the setting, for a caption."""
    images = count_of(len(evaluation.stems), "image")
    return f"{evaluation.dataset.name} ({images}), {evaluation.setting}"


def _add_setting(records: Records, evaluation: Evaluation) -> Records:
    """Append the protocol and the size to every row."""
    header, *rows = records
    return [[*header, "protocol", "size"], *([*row, *evaluation.setting] for row in rows)]
