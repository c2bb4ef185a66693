"""The main table: methods scored here and rows quoted from elsewhere, on datasets side by side."""

from collections.abc import Mapping, Sequence
from string import ascii_lowercase
from typing import NamedTuple

from mmrsod.imaging.layouts import BENCHMARKS, benchmark_named
from mmrsod.scoring.costs import Costs
from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.protocols import Setting
from mmrsod.scoring.quoted import Quoted
from mmrsod.scoring.tables.labels import COSTS, in_words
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
from mmrsod.utils.errors import count_of


class _Entry(NamedTuple):
    name: str
    figures: dict[Column, float]
    setting: Setting
    source: str = ""  # none for what was scored here


def main_table(
    evaluations: Sequence[Evaluation],
    methods: Sequence[str],
    chosen: Sequence[str],
    quoted: Sequence[Quoted],
    costs: Mapping[str, Costs],
) -> Section:
    """`chosen` names the metrics and costs to show."""
    setting, datasets = evaluations[0].setting, [one.dataset for one in evaluations]
    columns = [Column(name) for name in chosen if name in COSTS]
    columns += [Column(name, group) for group in datasets for name in chosen if name not in COSTS]
    entries = [_scored(method, evaluations, costs) for method in methods]
    settings = list(dict.fromkeys([setting, *(row.setting for row in quoted)]))
    for row in sorted(quoted, key=lambda row: settings.index(row.setting)):
        entries.append(_Entry(row.name, row.figures, row.setting, row.source))

    partial = [one.dataset for one in evaluations if quoted and _is_another_split(one)]
    unranked = {
        (number, column)
        for number, entry in enumerate(entries)
        for column in columns
        if entry.source and (entry.setting != setting or column.group in partial)
    }
    repeated = _scored_here_too(entries, columns) - unranked
    cells = ranked_cells(columns, [entry.figures for entry in entries], unranked | repeated)
    sources = dict.fromkeys(entry.source for entry in entries if entry.source)
    keys = {source: _note_key(number) for number, source in enumerate(sources)}
    rows = [
        Row(entry.name, own, keys.get(entry.source, ""), _block(entry, setting) if quoted else "")
        for entry, own in zip(entries, cells, strict=True)
    ]
    notes = [Note(source.removesuffix(".") + ".", key) for source, key in keys.items()]
    if partial:
        notes.append(
            Note(
                f"Published figures for {in_words(partial)} are not ranked: they are of the whole "
                "test split, which has another number of images."
            )
        )
    if repeated:
        notes.append(Note("A method that was scored here is ranked by that row alone."))
    notes += _cost_notes(columns, quoted, costs)

    data = [f"{one.dataset} ({count_of(len(one.masks), 'image')})" for one in evaluations]
    caption = f"Comparison on {in_words(data)}, {setting}.{key_to_marks(rows)}"
    shown = columns if len(datasets) > 1 else [Column(column.metric) for column in columns]
    table = Table(caption, "-".join(datasets), shown, rows, notes)
    return Section("table", [table], _records(entries, columns, shown))


def _scored(method: str, evaluations: Sequence[Evaluation], costs: Mapping[str, Costs]) -> _Entry:
    figures = {
        Column(metric, evaluation.dataset): value
        for evaluation in evaluations
        for metric, value in evaluation.metrics.get(method, {}).items()
    }
    if method in costs:
        figures |= {Column(name): value for name, value in costs[method].figures.items()}
    return _Entry(method, figures, evaluations[0].setting)


def _scored_here_too(entries: Sequence[_Entry], columns: list[Column]) -> set[tuple[int, Column]]:
    """Quoted metrics, by row number and column. Ranked, they could give one method two places."""
    scored = {
        (entry.name.casefold(), column)
        for entry in entries
        for column in columns
        if not entry.source and column.group and column in entry.figures
    }
    return {
        (number, column)
        for number, entry in enumerate(entries)
        for column in entry.figures
        if entry.source and (entry.name.casefold(), column) in scored
    }


def _is_another_split(evaluation: Evaluation) -> bool:
    benchmark = benchmark_named(evaluation.dataset)
    return benchmark is not None and len(evaluation.masks) != BENCHMARKS[benchmark]["test"]


def _note_key(number: int) -> str:
    """a to z, then aa, bb and so on."""
    rounds, letter = divmod(number, len(ascii_lowercase))
    return ascii_lowercase[letter] * (rounds + 1)


def _block(entry: _Entry, setting: Setting) -> str:
    if not entry.source:
        return "Scored here"
    if entry.setting == setting:
        return "As published"
    return f"As published under the {entry.setting}, and so not ranked"


def _cost_notes(
    columns: Sequence[Column], quoted: Sequence[Quoted], costs: Mapping[str, Costs]
) -> list[Note]:
    shown = [column for column in columns if column.metric in COSTS]
    sentences = []
    if any(column in row.figures for row in quoted for column in shown):
        sentences.append("Published costs are each source's own, with its FLOPs under GMAC.")
    by_conditions: dict[str, list[str]] = {}
    for method, measured in costs.items() if shown else ():
        by_conditions.setdefault(measured.conditions, []).append(method)
    for conditions, methods in by_conditions.items():
        sentences.append(f"Costs of {in_words(methods)}: {conditions}.")
    return [Note(" ".join(sentences))] if sentences else []


def _records(entries: Sequence[_Entry], columns: list[Column], shown: list[Column]) -> Records:
    """In the form in which `quoted.py` reads rows."""
    headings = [f"{group}_{metric}" if group else metric for metric, group in shown]
    records: Records = [["method", *headings, "protocol", "size", "source"]]
    for name, figures, setting, source in entries:
        records.append([name, *map(figures.get, columns), *setting, source])
    has_sources = any(entry.source for entry in entries)
    return records if has_sources else [record[:-1] for record in records]
