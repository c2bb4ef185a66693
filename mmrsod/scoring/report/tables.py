"""What the report's tables hold, whatever their format."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mmrsod.scoring import comparisons
from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.report.labels import LOWER_IS_BETTER
from mmrsod.scoring.score import CURVES, mean_curve

BEST, SECOND = 1, 2
SIGNIFICANCE = 0.05
Records = list[Sequence[str | float]]  # a header, then rows at full precision


class Cell(NamedTuple):
    text: str
    mark: int = 0


class Table(NamedTuple):
    """One row per method, one column per metric. Without rows, only the caption is shown."""

    caption: str
    metrics: list[str]
    rows: dict[str, list[Cell]]


class Section(NamedTuple):
    name: str
    tables: list[Table]
    records: Records


def sections(evaluation: Evaluation) -> list[Section]:
    return [build(evaluation) for build in (_comparison, _t_tests, _intervals, _by_size)]


def _ranked(subject: str, evaluation: Evaluation, metrics: dict[str, dict[str, float]]) -> Table:
    rows: dict[str, list[Cell]] = {method: [] for method in metrics}
    for metric in evaluation.metric_names:
        # Ranked as printed, so that equal figures look equal.
        shown = {method: f"{values[metric]:.4f}" for method, values in metrics.items()}
        order = sorted(set(shown.values()), key=float, reverse=metric not in LOWER_IS_BETTER)
        marks = dict(zip(order, (BEST, SECOND), strict=False)) if len(order) > 1 else {}
        for method, text in shown.items():
            rows[method].append(Cell(text, marks.get(text, 0)))
    key = " Best in bold, second underlined." if len(rows) > 1 else ""
    return Table(f"{subject}, {evaluation.setting}.{key}", evaluation.metric_names, rows)


def _images(count: int) -> str:
    return f"{count} image{'s' * (count != 1)}"


def _comparison(evaluation: Evaluation) -> Section:
    table = _ranked(_images(len(evaluation.masks)), evaluation, evaluation.metrics)
    records: Records = [["method", *evaluation.metric_names]]
    records += [[method, *metrics.values()] for method, metrics in evaluation.metrics.items()]
    return Section("table", [table], records)


def _t_tests(evaluation: Evaluation) -> Section:
    tests = comparisons.paired_tests(evaluation)
    rows: dict[str, list[Cell]] = {}
    for test in tests:
        lead = -test.difference if test.metric in LOWER_IS_BETTER else test.difference
        sign = " (+)" if lead > 0 else " (-)" if lead < 0 else ""
        p = f"{test.p_holm:.3f}" if test.p_holm >= 0.001 else f"{test.p_holm:.1e}"
        mark = BEST if test.p_holm < SIGNIFICANCE else 0
        rows.setdefault(test.method, []).append(Cell(p + sign, mark))
    caption = "Paired t-tests need at least two methods and two images."
    if tests:
        reference = tests[0].reference
        caption = (
            f"Two-sided paired t-tests of {reference} against each method on "
            f"{_images(len(evaluation.masks))}, {evaluation.setting}: p-values after Holm's "
            f"correction for {len(tests)} tests, in bold below {SIGNIFICANCE}. "
            f"{reference} is better at (+) and worse at (-)."
        )
    records: Records = [comparisons.PairedTest._fields, *tests]
    return Section("t_tests", [Table(caption, evaluation.metric_names, rows)], records)


def _intervals(evaluation: Evaluation) -> Section:
    rows: dict[str, list[Cell]] = {}
    records: Records = [["method", "metric", "value", "low", "high"]]
    for (method, metric), (low, high) in comparisons.confidence_intervals(evaluation).items():
        rows.setdefault(method, []).append(Cell(f"[{low:.4f}, {high:.4f}]"))
        records.append([method, metric, evaluation.metrics[method][metric], low, high])
    caption = "Confidence intervals need at least two images."
    if rows:
        caption = (
            f"95% percentile bootstrap intervals from {comparisons.RESAMPLES:,} resamples of "
            f"{_images(len(evaluation.masks))}, {evaluation.setting}."
        )
    table = Table(caption, evaluation.metric_names, rows)
    return Section("intervals", [table], records)


def _by_size(evaluation: Evaluation) -> Section:
    tables = []
    records: Records = [["foreground", "images", "method", *evaluation.metric_names]]
    for name, count, metrics in comparisons.by_object_size(evaluation):
        subject = "Empty scenes (F is 0 by definition)" if name == "empty" else f"Foreground {name}"
        tables.append(_ranked(f"{subject}: {_images(count)}", evaluation, metrics))
        records += [[name, count, method, *values.values()] for method, values in metrics.items()]
    return Section("by_size", tables, records)


def per_image_records(evaluation: Evaluation) -> Records:
    records: Records = [["method", "image", "foreground", *evaluation.metric_names]]
    for method, columns in evaluation.columns.items():
        rows = np.column_stack([evaluation.shares, *columns.values()]).tolist()
        records += [[method, stem, *row] for stem, row in zip(evaluation.masks, rows, strict=True)]
    return records


def curve_records(evaluation: Evaluation) -> Records:
    records: Records = [["method", "threshold", *CURVES]]
    for method, scores in evaluation.scores.items():
        rows = np.column_stack([mean_curve(scores, name) for name in CURVES]).tolist()
        records += [[method, threshold, *row] for threshold, row in enumerate(rows)]
    return records
