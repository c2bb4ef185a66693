"""The main table of `eval`: scored and published methods, with the datasets side by side."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from mmrsod.imaging.folders import BENCHMARKS, match_benchmark
from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.literature import (
    RDNET_SETTING,
    SOURCES,
    bibliography,
    known_methods,
    literature_rows,
    named_sources,
)
from mmrsod.scoring.named_paths import NamedPaths, parse_named_paths
from mmrsod.scoring.protocols import Setting
from mmrsod.scoring.published_rows import ResultRow, method_key, read_rows
from mmrsod.scoring.score import EXTRAS, METRICS
from mmrsod.scoring.table_rows import (
    PROTOCOL_DEPENDENT_METRIC,
    MethodRow,
    is_comparable,
    merge_rows,
    order_rows,
    parse_order,
)
from mmrsod.scoring.tables import (
    COSTS,
    DETAILS,
    USUAL_METRICS,
    Cell,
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

_ALL_METRICS = (*METRICS, *EXTRAS)
_UNKNOWN_SOURCE = "other sources"
_COST_REMARKS = {
    "GMAC": "Published FLOPs are listed under GMAC, at each source's own input size.",
    "speed": "Published speeds are on each source's own hardware.",
}


class Costs(NamedTuple):
    """What `mmrsod bench` measured for one method."""

    values: dict[str, float]  # by the names in `COSTS`
    conditions: str  # the input size, runtime and hardware, for the caption


@dataclass(frozen=True)
class TablePlan:
    """Everything in the main table but the scores. It is read and checked before any scoring."""

    rows: Sequence[MethodRow]
    metric_names: Sequence[str]
    other_columns: Sequence[str]  # details and costs
    first: Sequence[str]  # the rows that the user put in order
    sort_by: str
    costs: Mapping[str, Costs]  # by method
    warnings: Sequence[str]


def plan_table(
    datasets: Sequence[str],
    methods: Sequence[str],
    *,
    metrics: Sequence[str],
    extras: Sequence[str],
    published: bool | Sequence[str],
    row_files: Sequence[str | Path],
    cost_files: NamedPaths,
    setting: Setting,
    order: Sequence[str] = (),
) -> TablePlan:
    """Read the quoted rows and the costs, and choose the rows and columns. See `evaluate`."""
    user_rows, warnings = [], []
    for path in row_files:
        file_rows, file_warnings = read_rows(Path(path).expanduser(), datasets)
        user_rows += file_rows
        warnings += file_warnings
    names = () if isinstance(published, bool) else published
    literature = literature_rows(names, datasets) if published else []
    costs = _read_costs(cost_files, methods)

    chosen = parse_column_names(metrics, (*_ALL_METRICS, *COSTS, *DETAILS))
    metric_names = [name for name in chosen if name in _ALL_METRICS]
    metric_names = metric_names or _default_metrics(datasets, setting, published, user_rows)
    metric_names = list(dict.fromkeys([*metric_names, *extras]))

    rows = merge_rows(methods, user_rows, literature, setting, metric_names)
    requested = {method_key(name) for name in (*names, *(row.name for row in user_rows))}
    with_metrics = {method_key(row.name) for row in literature if row.has_metrics}
    left_out = []
    for row in list(rows):
        key = method_key(row.name)
        shown = {name for name, _ in row.values if name in metric_names}
        # Unless it was asked for, a row that cannot be ranked must not be mostly dashes too.
        is_ranked = any(is_comparable(name, row.setting, setting) for name in shown)
        is_welcome = is_ranked or key in requested or names
        if not row.is_scored and len(shown) < (1 if is_welcome else len(metric_names) / 2):
            rows.remove(row)
            left_out += [row.name] if key in requested | with_metrics else []
    if left_out:
        warnings.append(
            f"No row for {some_of(left_out, 12)}: too few of the table's metrics are known."
        )
    usual, count = Counter(row.setting for row in rows).most_common(1)[0]
    if count > 1 and not all(is_comparable(name, usual, setting) for name in metric_names):
        what = f"their {PROTOCOL_DEPENDENT_METRIC}" if usual.size == setting.size else "them"
        warnings.append(f"{count} rows are under the {usual}. Score that way to rank {what}.")
    rows = [
        row.with_measured("", costs[row.name].values) if row.name in costs else row for row in rows
    ]

    # The user's own details and costs are always shown, and published costs if most rows have them.
    others = {name for row in user_rows for name in row.details} | set(chosen)
    if not any(name in COSTS for name in chosen):
        others |= {name for one in costs.values() for name in one.values}
    if not chosen:
        others |= {name for row in user_rows for name, _ in row.values}
        quoted = [row for row in rows if row.sources]
        for cost in ("params", "GMAC") if published else ():
            if 2 * sum(Column(cost) in row.sources for row in quoted) >= max(len(quoted), 1):
                others.add(cost)
    in_order = dict.fromkeys([*chosen, *DETAILS, *COSTS])
    other_columns = [name for kind in (DETAILS, COSTS) for name in in_order if name in kind]
    other_columns = [name for name in other_columns if name in others]
    first, sort_by = parse_order(order, rows, metric_names)
    return TablePlan(rows, metric_names, other_columns, first, sort_by, costs, warnings)


def _default_metrics(
    datasets: Sequence[str],
    setting: Setting,
    published: bool | Sequence[str],
    user_rows: Sequence[ResultRow],
) -> list[str]:
    """Return the metrics that the quoted sources print, or else as many as fit a page."""
    if isinstance(published, bool):
        sources = [SOURCES["rdnet-paper"]] if published and setting == RDNET_SETTING else []
    else:
        sources = named_sources(published)
    in_files = {name for row in user_rows for name, _ in row.values}
    own = [name for name in _ALL_METRICS if name in in_files]
    usual = USUAL_METRICS if len(datasets) > 1 or published or own else METRICS
    return [*([name for source in sources for name in source.metrics] or usual), *own]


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

    A quoted value is ranked only if it is comparable, and is of the same number of images.
    """
    setting = evaluations[0].setting
    datasets = [evaluation.dataset.name for evaluation in evaluations]
    columns = [Column(name) for name in plan.other_columns]
    columns += [Column(name, dataset) for dataset in datasets for name in plan.metric_names]
    methods = [_with_scores(row, evaluations) for row in plan.rows]
    methods = order_rows(methods, plan.first, plan.sort_by, datasets[0])

    partial = [evaluation.dataset.name for evaluation in evaluations if _is_partial(evaluation)]
    unranked = [
        {
            column
            for column in row.sources
            if column.group
            and (column.group in partial or not is_comparable(column.metric, row.setting, setting))
        }
        for row in methods
    ]
    pairs = {(index, column) for index, row in enumerate(unranked) for column in row}
    cells = ranked_cells(columns, [row.values for row in methods], pairs)
    other_settings = dict.fromkeys(row.setting for row in methods if row.setting != setting)
    keys = {other: _footnote_key(index) for index, other in enumerate(other_settings)}

    has_groups = any(row.group for row in methods)
    rows = []
    for method, row_cells, row_unranked in zip(methods, cells, unranked, strict=True):
        for index, name in enumerate(plan.other_columns):
            if name in DETAILS:
                row_cells[index] = Cell(method.details.get(name, ""))
        block = method.group or ("Proposed method" if method.is_ours else "Other methods")
        rows.append(
            Row(
                method.name,
                row_cells,
                note=keys.get(method.setting, ""),
                block=block if has_groups else "",
                cite=_cite_keys(method),
                is_ours=method.is_ours,
                is_scored=method.is_scored,
                values=method.values,
                sources=method.sources,
                unranked=row_unranked,
            )
        )

    notes = _source_notes(methods, columns) + _cost_notes(methods, columns, plan.costs)
    if partial := [name for name in partial if any(c.group == name for _, c in pairs)]:
        notes.append(
            Note(
                f"Quoted results on {join_with_and(partial)} are not ranked: they are of the whole "
                "test split, which has another number of images."
            )
        )
    for other, key in keys.items():
        notes.append(Note(_describe_other_setting(other, setting, plan.metric_names), key))

    sizes = [f"{one.dataset.name} ({count_of(len(one.stems), 'image')})" for one in evaluations]
    caption = f"Comparison on {join_with_and(sizes)}, {setting}.{mark_legend(rows)}"
    # The caption names a single dataset, so its headings need not.
    headings = columns if len(datasets) > 1 else [Column(column.metric) for column in columns]
    table = Table(caption, "-".join(datasets), headings, rows, notes)
    cited = {key for row in rows for key in row.cite} | {key for one in notes for key in one.cite}
    bibtex = bibliography(cited, [row.name for row in rows if not row.cite])
    return Section("table", [table], _csv_records(methods, columns, headings), bibtex)


def _describe_other_setting(other: Setting, setting: Setting, metrics: Sequence[str]) -> str:
    """Say which of these metrics are ranked in a row that has another setting than the table."""
    unranked = [name for name in metrics if not is_comparable(name, other, setting)]
    if len(unranked) == len(metrics):
        return f"Under the {other}, and so not ranked."
    if not unranked:
        return f"Under the {other}, and ranked, since the protocols agree on these metrics."
    names = join_with_and(unranked).replace("_", " ")
    return f"Under the {other}, and ranked except in {names}, on which the protocols differ."


def _with_scores(row: MethodRow, evaluations: Sequence[Evaluation]) -> MethodRow:
    for evaluation in evaluations:
        if row.is_scored and row.name in evaluation.metrics:
            row = row.with_measured(evaluation.dataset.name, evaluation.metrics[row.name])
    return row


def _cite_keys(row: MethodRow) -> list[str]:
    return row.details["cite"].split(",") if "cite" in row.details else []


def _is_partial(evaluation: Evaluation) -> bool:
    """Tell whether a benchmark was scored on another number of images than its test split has."""
    benchmark = match_benchmark(evaluation.dataset.name)
    return benchmark is not None and len(evaluation.stems) != BENCHMARKS[benchmark]["test"]


def _footnote_key(index: int) -> str:
    """Return a to z, then aa, bb and so on."""
    rounds, letter = divmod(index, len(ascii_lowercase))
    return ascii_lowercase[letter] * (rounds + 1)


def _sources_of(rows: Iterable[MethodRow], columns: Sequence[Column]) -> list[str]:
    """Return the sources of the quoted values in these columns, the unknown one last."""
    sources = (row.sources[column] for row in rows for column in columns if column in row.sources)
    return sorted(dict.fromkeys(sources), key=lambda source: not source)


def _quoted_from(subject: str, sources: Sequence[str], rows: Sequence[MethodRow]) -> Note:
    """Return the sentence that credits the sources. A user's key for a paper replaces ours."""
    titles = [source.removesuffix(".") or _UNKNOWN_SOURCE for source in sources]
    known = known_methods()
    own_keys = {known.get(method_key(row.name), {}).get("cite"): _cite_keys(row) for row in rows}
    keys_by_title = {source.title: source.cite for source in SOURCES.values()}
    ours = [key for source in sources for key in keys_by_title.get(source, ())]
    cite = [key for default in ours for key in own_keys.get(default, [default])]
    return Note(f"{subject} quoted from {join_with_and(titles)}.", cite=cite)


def _source_notes(rows: Sequence[MethodRow], columns: Sequence[Column]) -> list[Note]:
    """Say which metrics are quoted, by naming either those or the scored ones."""
    columns = [column for column in columns if column.group]
    scored, quoted = [], []
    for row in rows:
        shown = [column for column in columns if column in row.values]
        own = list(dict.fromkeys(column.group for column in shown if column not in row.sources))
        rest = list(dict.fromkeys(column.group for column in shown if column in row.sources))
        if own:
            scored.append(f"{row.name} (on {join_with_and(own)})" if rest else row.name)
        if rest:
            quoted.append(f"{row.name} (on {join_with_and(rest)})" if own else row.name)
    if not quoted:
        return []
    subject = f"Except for {join_with_and(scored)}, results are"
    if len(quoted) <= len(scored):
        subject = f"Results of {join_with_and(quoted)} are"
    return [_quoted_from(subject, _sources_of(rows, columns), rows)]


def _cost_notes(
    rows: Sequence[MethodRow], columns: Sequence[Column], measured: Mapping[str, Costs]
) -> list[Note]:
    """Say how the costs were measured, and where the others come from."""
    cost_columns = [column for column in columns if column.metric in COSTS]
    methods_by_conditions: dict[str, list[str]] = {}
    for method, costs in measured.items() if cost_columns else ():
        methods_by_conditions.setdefault(costs.conditions, []).append(method)
    notes = [
        Note(f"Costs of {join_with_and(methods)}: {conditions}.")
        for conditions, methods in methods_by_conditions.items()
    ]
    sources = _sources_of(rows, cost_columns)
    credited = _sources_of(rows, [column for column in columns if column.group])
    if set(sources) - {"", *credited}:
        notes.append(_quoted_from("Other costs are" if notes else "Costs are", sources, rows))
    for column in cost_columns:
        if column.metric in _COST_REMARKS and any(_sources_of(rows, [column])):
            notes.append(Note(_COST_REMARKS[column.metric]))
    return notes


def _csv_records(
    rows: Sequence[MethodRow], columns: list[Column], headings: list[Column]
) -> Records:
    """Return the rows of `table.csv`, which `read_rows` can read back."""
    names = [f"{group}_{metric}" if group else metric for metric, group in headings]
    metric_columns = [column for column in columns if column.group]
    details = [name for name in ("group", "cite") if any(name in row.details for row in rows)]
    records: Records = [["method", *names, *details, "protocol", "size", "source"]]
    for row in rows:
        cells = [row.values.get(column, row.details.get(column.metric)) for column in columns]
        source = " and ".join(filter(None, _sources_of([row], metric_columns)))
        records.append([row.name, *cells, *map(row.details.get, details), *row.setting, source])
    return records if _sources_of(rows, columns) else [record[:-1] for record in records]
