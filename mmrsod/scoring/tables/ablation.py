"""The ablation table: one row for each config, with the mean and deviation over its seeds."""

import statistics
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mmrsod.scoring.protocols import Setting
from mmrsod.scoring.tables.labels import in_words
from mmrsod.scoring.tables.model import (
    Column,
    Note,
    Records,
    Row,
    Section,
    Table,
    key_to_marks,
    ranked_cells,
)


class Variant(NamedTuple):
    name: str
    dataset: str
    runs: Mapping[str, Sequence[float]]  # by metric, one value for each seed
    paper: Mapping[str, float]


def ablation_table(
    variants: Sequence[Variant],
    metrics: Sequence[str],
    seeds: Sequence[int],
    setting: Setting | None,
    changes: Sequence[str],
) -> Section:
    """`setting` is None where an evaluator other than ours scored the runs."""
    datasets = list(dict.fromkeys(variant.dataset for variant in variants))
    columns = [Column(metric, dataset) for dataset in datasets for metric in metrics]
    runs = [{Column(m, one.dataset): own for m, own in one.runs.items()} for one in variants]
    means = [{column: statistics.mean(own) for column, own in run.items()} for run in runs]
    deviations = [
        {column: statistics.stdev(own) for column, own in run.items() if len(own) > 1}
        for run in runs
    ]
    quoted = [variant for variant in variants if variant.paper.keys() & set(metrics)]
    papers = [{Column(m, one.dataset): value for m, value in one.paper.items()} for one in quoted]
    unranked = {(len(means) + row, column) for row in range(len(papers)) for column in columns}
    cells = ranked_cells(columns, means + papers, unranked)

    rows = []
    for variant, own, spread in zip(variants, cells, deviations, strict=False):
        with_deviations = [
            cell._replace(deviation=f"{spread[column]:.4f}") if column in spread else cell
            for column, cell in zip(columns, own, strict=True)
        ]
        rows.append(Row(variant.name, with_deviations, block="Trained here" if quoted else ""))
    for variant, own in zip(quoted, cells[len(means) :], strict=True):
        rows.append(Row(variant.name, own, block="As published, and not ranked"))

    numbers = in_words(list(map(str, seeds)))
    over = f"mean and standard deviation over seeds {numbers}" if seeds[1:] else f"seed {numbers}"
    caption = (
        f"{'Ablation' if variants[1:] else 'Results'} on {in_words(datasets)}, "
        f"{setting or 'by the evaluator of each config'}: {over}.{key_to_marks(rows)}"
    )
    shown = columns if datasets[1:] else [Column(column.metric) for column in columns]
    notes = [Note(f"Changed in every config: {', '.join(changes)}.")] if changes else []
    table = Table(caption, "-".join(["ablation", *datasets]), shown, rows, notes)

    headings = [f"{metric}{ending}" for metric in metrics for ending in ("", "_std")]
    records: Records = [["method", "dataset", "seeds", *headings, "protocol", "size", "source"]]
    scored_by = setting or (None, None)
    for variant, mean, spread in zip(variants, means, deviations, strict=True):
        own_columns = [Column(metric, variant.dataset) for metric in metrics]
        figures = [of.get(column) for column in own_columns for of in (mean, spread)]
        records.append([variant.name, variant.dataset, len(seeds), *figures, *scored_by, None])
    for variant in quoted:
        figures = [value for metric in metrics for value in (variant.paper.get(metric), None)]
        records.append([variant.name, variant.dataset, None, *figures, *scored_by, "Its paper"])
    return Section("table", [table], records)
