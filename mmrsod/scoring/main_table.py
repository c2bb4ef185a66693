"""The main table of `eval`: scored and published methods, with the datasets side by side."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from mmrsod.imaging.folders import BENCHMARKS, match_benchmark
from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.named_paths import NamedPaths, parse_named_paths
from mmrsod.scoring.protocols import Setting
from mmrsod.scoring.published_rows import ResultRow, literature_rows, read_rows
from mmrsod.scoring.score import EXTRAS, METRICS
from mmrsod.scoring.tables import (
    COSTS,
    USUAL_METRICS,
    Column,
    Note,
    Records,
    Row,
    Section,
    Table,
    join_with_and,
    mark_legend,
    parse_column_names,
    ranked_cells,
)
from mmrsod.utils.errors import UserError, count_of, some_of

_ALL_COLUMNS = (*METRICS, *EXTRAS, *COSTS)


class Costs(NamedTuple):
    """What `mmrsod bench` measured for one method."""

    values: dict[str, float]  # by the names in `COSTS`
    conditions: str  # the input size, runtime and hardware, for a footnote


@dataclass(frozen=True)
class TablePlan:
    """Everything in the main table but the scores. It is read and checked before any scoring."""

    methods: Sequence[str]  # the scored rows
    columns: Sequence[str]  # metrics and costs
    published: Sequence[ResultRow] = ()
    costs: Mapping[str, Costs] = field(default_factory=dict)  # by method
    warnings: Sequence[str] = ()

    @property
    def metric_names(self) -> list[str]:
        """Return the columns that are not costs."""
        return [name for name in self.columns if name not in COSTS]


def plan_table(
    datasets: Sequence[str],
    methods: Sequence[str],
    *,
    metrics: Sequence[str],
    extras: Sequence[str],
    published: bool | Sequence[str],
    row_files: Sequence[str | Path],
    cost_files: NamedPaths,
    setting: Setting | None = None,
) -> TablePlan:
    """Read the published rows and the costs, and choose the columns. See `evaluate`."""
    user_rows, literature, warnings = [], [], []
    for path in row_files:
        rows, file_warnings = read_rows(Path(path).expanduser(), datasets)
        user_rows += rows
        warnings += file_warnings
    if published:
        replaced = {row.name.casefold() for row in user_rows}
        literature = literature_rows(() if published is True else published, datasets)
        literature = [row for row in literature if row.name.casefold() not in replaced]
    costs = _read_costs(cost_files, methods)

    if chosen := parse_column_names(metrics, _ALL_COLUMNS):
        needs_costs = costs and not any(name in COSTS for name in chosen)
        columns = [*chosen, *extras, *(COSTS if needs_costs else ())]
    else:
        available = {name for row in user_rows for name, _ in row.values}
        available |= {name for row in literature for name, _ in row.values if name in COSTS}
        available |= set(COSTS if costs else ())
        defaults = USUAL_METRICS if len(datasets) > 1 or literature or user_rows else METRICS
        columns = [*defaults, *extras, *(name for name in _ALL_COLUMNS if name in available)]

    if published is True:  # leave out the rows that would be all dashes
        shown = set(columns) - set(COSTS)
        empty = [row for row in literature if not any(name in shown for name, _ in row.values)]
        literature = [row for row in literature if row not in empty]
        if empty:
            names = some_of([row.name for row in empty])
            warnings.append(f"None of these metrics is published for {names}, so they have no row.")
    return TablePlan(methods, list(dict.fromkeys(columns)), literature + user_rows, costs, warnings)


def _read_costs(arguments: NamedPaths, methods: Sequence[str]) -> dict[str, Costs]:
    """Read `NAME=FILE` arguments. A file without a name belongs to the first method."""
    costs = {}
    for name, path in parse_named_paths(arguments, os.path.isfile):
        name = name or methods[0]
        if not os.path.isfile(path):
            raise UserError(f"{path} is not a file. Give FILE or NAME=FILE.", "costs")
        if name not in methods:
            message = f"No method is named {name!r}. The methods are {', '.join(methods)}."
            raise UserError(message, "costs")
        if name in costs:
            raise UserError(f"{name} has two files of costs. Give each as NAME=FILE.", "costs")
        try:
            costs[name] = _parse_bench_json(path.read_bytes())
        except (
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            ArithmeticError,
            RecursionError,
        ) as error:
            message = f"{path} does not hold what bench measured. Give the file of bench --json."
            raise UserError(message, "costs") from error
    return costs


def _parse_bench_json(content: bytes) -> Costs:
    bench = json.loads(content)
    height, width = bench["size"]
    gmac = sum(float(gmac) for _, gmac in bench["modules"].values())
    values = dict(params=bench["parameters"] / 1e6, GMAC=gmac)
    conditions = f"at {width} x {height}"
    if bench["inference"]:
        # The first runtime is plain PyTorch, as in papers, unless an exported graph was timed.
        runtime, timing = next(iter(bench["inference"].items()))
        values["speed"] = 1000 / timing["latency_ms"]
        conditions += f"; one image at a time in the {runtime} runtime, on {bench['hardware']}"
    return Costs(values, conditions)


def main_table(evaluations: Sequence[Evaluation], plan: TablePlan) -> Section:
    """Fill the planned table with the scores of each dataset.

    A published value is ranked only if it is comparable: same setting, same number of images, and
    not a second row of a method that was scored here.
    """
    setting = evaluations[0].setting
    datasets = [evaluation.dataset.name for evaluation in evaluations]
    columns = [Column(name) for name in plan.columns if name in COSTS]
    columns += [Column(name, dataset) for dataset in datasets for name in plan.metric_names]

    scored = [_scored_row(method, evaluations, plan) for method in plan.methods]
    settings = list(dict.fromkeys([setting, *(row.setting for row in plan.published)]))
    published = sorted(plan.published, key=lambda row: settings.index(row.setting))
    entries = scored + published

    partial_datasets = [one.dataset.name for one in evaluations if published and _is_partial(one)]
    scored_cells = {(row.name.casefold(), column) for row in scored for column in row.values}
    incomparable, repeated = set(), set()
    for index, row in enumerate(published, len(scored)):
        for column in columns:
            is_scored_too = (row.name.casefold(), column) in scored_cells
            if row.setting != setting or column.group in partial_datasets:
                incomparable.add((index, column))
            elif is_scored_too and column.metric not in COSTS and column in row.values:
                repeated.add((index, column))
    cells = ranked_cells(columns, [entry.values for entry in entries], incomparable | repeated)

    sources = dict.fromkeys(row.source for row in published)
    keys = {source: _footnote_key(index) for index, source in enumerate(sources)}
    rows = []
    for entry, row_cells in zip(entries, cells, strict=True):
        block = _block_title(entry, setting) if published else ""
        rows.append(Row(entry.name, row_cells, keys.get(entry.source, ""), block))

    notes = [Note(source.removesuffix(".") + ".", key) for source, key in keys.items()]
    if partial_datasets:
        notes.append(
            Note(
                f"Published figures for {join_with_and(partial_datasets)} are not ranked: they "
                "are of the whole test split, which has another number of images."
            )
        )
    if repeated:
        notes.append(Note("A method that was scored here is ranked by that row alone."))
    notes += _cost_notes(plan)

    sizes = [f"{one.dataset.name} ({count_of(len(one.stems), 'image')})" for one in evaluations]
    caption = f"Comparison on {join_with_and(sizes)}, {setting}.{mark_legend(rows)}"
    # The caption names a single dataset, so its headings need not.
    headings = columns if len(datasets) > 1 else [Column(column.metric) for column in columns]
    table = Table(caption, "-".join(datasets), headings, rows, notes)
    return Section("table", [table], _csv_records(entries, columns, headings))


def _scored_row(method: str, evaluations: Sequence[Evaluation], plan: TablePlan) -> ResultRow:
    """Collect a scored method's metrics on all the datasets, and its costs."""
    values = {
        Column(metric, evaluation.dataset.name): value
        for evaluation in evaluations
        for metric, value in evaluation.metrics.get(method, {}).items()
    }
    if method in plan.costs:
        values |= {Column(name): value for name, value in plan.costs[method].values.items()}
    return ResultRow(method, values, evaluations[0].setting, source="")


def _is_partial(evaluation: Evaluation) -> bool:
    """Tell whether a benchmark was scored on another number of images than its test split has."""
    benchmark = match_benchmark(evaluation.dataset.name)
    return benchmark is not None and len(evaluation.stems) != BENCHMARKS[benchmark]["test"]


def _footnote_key(index: int) -> str:
    """Return a to z, then aa, bb and so on."""
    rounds, letter = divmod(index, len(ascii_lowercase))
    return ascii_lowercase[letter] * (rounds + 1)


def _block_title(row: ResultRow, setting: Setting) -> str:
    if not row.source:
        return "Scored here"
    if row.setting == setting:
        return "As published"
    return f"As published under the {row.setting}, and so not ranked"


def _cost_notes(plan: TablePlan) -> list[Note]:
    """Return the footnote that says how the costs were measured, if any are shown."""
    cost_columns = [Column(name) for name in plan.columns if name in COSTS]
    if not cost_columns:
        return []
    sentences = []
    if any(column in row.values for row in plan.published for column in cost_columns):
        sentences.append("Published costs are each source's own, with its FLOPs under GMAC.")
    methods_by_conditions: dict[str, list[str]] = {}
    for method, costs in plan.costs.items():
        methods_by_conditions.setdefault(costs.conditions, []).append(method)
    for conditions, methods in methods_by_conditions.items():
        sentences.append(f"Costs of {join_with_and(methods)}: {conditions}.")
    return [Note(" ".join(sentences))] if sentences else []


def _csv_records(
    rows: Sequence[ResultRow], columns: list[Column], headings: list[Column]
) -> Records:
    """Return the rows of `table.csv`, which `read_rows` can read back."""
    names = [f"{group}_{metric}" if group else metric for metric, group in headings]
    records: Records = [["method", *names, "protocol", "size", "source"]]
    for name, values, setting, source in rows:
        records.append([name, *map(values.get, columns), *setting, source])
    has_sources = any(row.source for row in rows)
    return records if has_sources else [record[:-1] for record in records]
