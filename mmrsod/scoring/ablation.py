"""The tables of `reproduce`: several configs' means over seeds, and one config seed by seed."""

import statistics
from collections.abc import Callable, Mapping, Sequence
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

    name: str  # of its row, which it shares with the same method on other datasets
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


def ablation_tables(
    variants: Sequence[Variant],
    metrics: Sequence[str],
    seeds: Sequence[int],
    setting: Setting | None,
    changes: Sequence[str],
) -> list[Section]:
    """Tabulate each method's mean and standard deviation, and apart from them the papers' rows.

    Args:
        variants: One for each config.
        metrics: The columns, or nothing for the default ones.
        seeds: The seeds of the runs.
        setting: How the runs were scored; None if that was not by `SODMetric`.
        changes: How the runs differ from their configs, for the caption.
    """
    metrics = metrics or _default_metrics(variants)
    datasets = list(dict.fromkeys(variant.dataset for variant in variants))
    columns = [Column(metric, dataset) for dataset in datasets for metric in metrics]
    published = [variant for variant in variants if variant.paper.keys() & set(metrics)]

    means = _by_method(variants, Variant.means)
    stds = _by_method(variants, Variant.stds)
    rows = []
    for name, cells in zip(means, ranked_cells(columns, list(means.values())), strict=True):
        cells = [
            cell._replace(std=f"{stds[name][column]:.4f}") if column in stds[name] else cell
            for column, cell in zip(columns, cells, strict=True)
        ]
        rows.append(Row(name, cells))

    subject = "Ablation" if len(rows) > 1 else "Results"
    runs = "mean and standard deviation over seeds" if len(seeds) > 1 else "seed"
    caption = (
        f"{subject} on {join_with_and(datasets)}, {setting or 'by the evaluator of each config'}: "
        f"{runs} {join_with_and([str(seed) for seed in seeds])}.{mark_legend(rows)}"
    )
    headings = columns if len(datasets) > 1 else [Column(metric) for metric in metrics]
    notes = [Note(f"Changed in every config: {', '.join(changes)}.")] if changes else []
    table = Table(caption, "-".join(["ablation", *datasets]), headings, rows, notes)
    sections = [
        Section("table", [table], _csv_records(variants, published, metrics, seeds, setting))
    ]
    if published:
        papers = _by_method(published, lambda variant: variant.paper)
        known = [column for column in columns if any(column in row for row in papers.values())]
        rows = [Row(name, ranked_cells(known, [values])[0]) for name, values in papers.items()]
        headings = [headings[columns.index(column)] for column in known]
        datasets = list(dict.fromkeys(column.group for column in known))
        caption = f"Published results on {join_with_and(datasets)}, {setting}."
        table = Table(caption, "-".join(["published", *datasets]), headings, rows)
        records = _csv_records([], published, metrics, seeds, setting)
        sections.append(Section("published", [table], records))
    return sections


def _default_metrics(variants: Sequence[Variant]) -> list[str]:
    """Return the usual metrics and those in the papers, or else all that the evaluator gave."""
    scored = list(dict.fromkeys(metric for variant in variants for metric in variant.runs))
    published = [metric for variant in variants for metric in variant.paper]
    preferred = dict.fromkeys([*USUAL_METRICS, *published])
    return [metric for metric in preferred if metric in scored] or scored


def _by_method(
    variants: Sequence[Variant], values_of: Callable[[Variant], Mapping[str, float]]
) -> dict[str, dict[Column, float]]:
    """Collect each method's values on all its datasets."""
    rows: dict[str, dict[Column, float]] = {variant.name: {} for variant in variants}
    for variant in variants:
        for metric, value in values_of(variant).items():
            rows[variant.name][Column(metric, variant.dataset)] = value
    return rows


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
