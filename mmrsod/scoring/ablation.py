"""The tables of `reproduce`: several configs' means over seeds, and one config seed by seed."""

import statistics
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mmrsod.scoring.protocols import Setting
from mmrsod.scoring.tables import (
    USUAL_METRICS,
    Column,
    Note,
    Records,
    Row,
    Section,
    Table,
    join_with_and,
    mark_legend,
    ranked_cells,
)
from mmrsod.utils.columns import format_columns


class Variant(NamedTuple):
    """One config's results."""

    name: str
    dataset: str
    runs: Mapping[str, Sequence[float]]  # by metric, one value for each seed
    paper: Mapping[str, float]  # by metric; empty if nothing comparable is published

    def means(self) -> dict[str, float]:
        """Return each metric's mean over the seeds."""
        return {metric: statistics.mean(values) for metric, values in self.runs.items()}

    def stds(self) -> dict[str, float]:
        """Return each metric's sample standard deviation, or nothing for a single seed."""
        runs = self.runs.items()
        return {metric: statistics.stdev(values) for metric, values in runs if len(values) > 1}


def ablation_table(
    variants: Sequence[Variant],
    metrics: Sequence[str],
    seeds: Sequence[int],
    setting: Setting | None,
    changes: Sequence[str],
) -> Section:
    """Tabulate each config's mean and standard deviation, followed by the papers' rows.

    Args:
        variants: One for each row.
        metrics: The columns, or nothing for the default ones.
        seeds: The seeds of the runs.
        setting: How the runs were scored; None if that was not by `SODMetric`.
        changes: How the runs differ from their configs, for a footnote.
    """
    metrics = metrics or _default_metrics(variants)
    datasets = list(dict.fromkeys(variant.dataset for variant in variants))
    columns = [Column(metric, dataset) for dataset in datasets for metric in metrics]
    published = [variant for variant in variants if variant.paper.keys() & set(metrics)]

    rows = []
    means = [_by_column(variant.means(), variant.dataset) for variant in variants]
    for variant, cells in zip(variants, ranked_cells(columns, means), strict=True):
        stds = _by_column(variant.stds(), variant.dataset)
        cells = [
            cell._replace(std=f"{stds[column]:.4f}") if column in stds else cell
            for column, cell in zip(columns, cells, strict=True)
        ]
        rows.append(Row(variant.name, cells, block="Trained here" if published else ""))
    for variant in published:
        (cells,) = ranked_cells(columns, [_by_column(variant.paper, variant.dataset)])  # no marks
        rows.append(Row(variant.name, cells, block="As published, and not ranked"))

    subject = "Ablation" if len(variants) > 1 else "Results"
    runs = "mean and standard deviation over seeds" if len(seeds) > 1 else "seed"
    caption = (
        f"{subject} on {join_with_and(datasets)}, {setting or 'by the evaluator of each config'}: "
        f"{runs} {join_with_and([str(seed) for seed in seeds])}.{mark_legend(rows)}"
    )
    headings = columns if len(datasets) > 1 else [Column(metric) for metric in metrics]
    notes = [Note(f"Changed in every config: {', '.join(changes)}.")] if changes else []
    table = Table(caption, "-".join(["ablation", *datasets]), headings, rows, notes)
    return Section("table", [table], _csv_records(variants, published, metrics, seeds, setting))


def _default_metrics(variants: Sequence[Variant]) -> list[str]:
    """Return the usual metrics and those in the papers, or else all that the evaluator gave."""
    scored = list(dict.fromkeys(metric for variant in variants for metric in variant.runs))
    published = [metric for variant in variants for metric in variant.paper]
    preferred = dict.fromkeys([*USUAL_METRICS, *published])
    return [metric for metric in preferred if metric in scored] or scored


def _by_column(values: Mapping[str, float], dataset: str) -> dict[Column, float]:
    return {Column(metric, dataset): value for metric, value in values.items()}


def _csv_records(
    variants: Sequence[Variant],
    published: Sequence[Variant],
    metrics: Sequence[str],
    seeds: Sequence[int],
    setting: Setting | None,
) -> Records:
    headings = [heading for metric in metrics for heading in (metric, f"{metric}_std")]
    records: Records = [["method", "dataset", "seeds", *headings, "protocol", "size", "source"]]
    protocol, size = setting or (None, None)
    for variant in variants:
        means, stds = variant.means(), variant.stds()
        values = [value for metric in metrics for value in (means.get(metric), stds.get(metric))]
        records.append([variant.name, variant.dataset, len(seeds), *values, protocol, size, None])
    for variant in published:
        values = [value for metric in metrics for value in (variant.paper.get(metric), None)]
        records.append([variant.name, variant.dataset, None, *values, protocol, size, "Its paper"])
    return records


def format_seeds(variant: Variant, seeds: Sequence[int]) -> str:
    """Format one config's results for a terminal: the paper's, each seed's, and the difference."""
    means = variant.means()
    rows = {"Paper": variant.paper} if variant.paper else {}
    for index, seed in enumerate(seeds):
        rows[f"Ours, seed {seed}"] = {name: values[index] for name, values in variant.runs.items()}
    if len(seeds) > 1:
        rows["Ours, mean"] = means
        rows["Standard deviation"] = variant.stds()
    if variant.paper:
        rows["Ours minus paper"] = {
            name: means[name] - value for name, value in variant.paper.items() if name in means
        }
    grid = [["", *means]]
    for label, row in rows.items():
        grid.append([label, *(f"{row[name]:.4f}" if name in row else "-" for name in means)])
    return format_columns(grid)
