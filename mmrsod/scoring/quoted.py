"""Reads the rows of the main table that are quoted, not scored, from a spreadsheet."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mmrsod.scoring.headings import check_columns, column_of, dataset_named, split_headings
from mmrsod.scoring.protocols import PROTOCOLS, Setting
from mmrsod.scoring.tables.labels import COSTS
from mmrsod.scoring.tables.model import Column
from mmrsod.utils.errors import UserError, some_of
from mmrsod.utils.spreadsheets import Line, Sheet, as_key, read_sheet

_NAME_HEADINGS = ("method", "methods", "model", "name")
_TEXT_HEADINGS = ("dataset", "protocol", "size", "source")
_SUMMARY_ROWS = {"total", "sum", "mean", "average"}
_UNITS = dict(params="m", GMAC="g", speed="fps")
_HIGHEST_SCORE = 1.001  # E divides by N - 1
_HIGHEST_COST = 1e5


class Quoted(NamedTuple):
    name: str
    figures: dict[Column, float]  # a metric's group is the dataset; a cost has none
    setting: Setting
    source: str


def read_rows(path: Path, datasets: Sequence[str]) -> tuple[list[Quoted], list[str]]:
    """A sheet's rows that have a metric on any of `datasets`, and notes on what is passed over."""
    sheet = read_sheet(path, _NAME_HEADINGS, "rows")
    headings, lines = split_headings(sheet, datasets)
    keys = [as_key(text) for _, text in headings]
    texts = {key: keys.index(key) for key in _TEXT_HEADINGS if key in keys}
    if "protocol" not in texts:  # by itself, a size is more likely that of the network's input
        texts.pop("size", None)
    found = (column_of(above, text, datasets) for above, text in headings)
    columns = {number: column for number, column in enumerate(found) if column}
    check_columns(path, list(columns.values()), datasets, has_dataset="dataset" in texts)
    sheet = sheet.with_decimal_mark(cells[number] for _, cells in lines for number in columns)
    in_percent = {number for number in columns if "%" in "".join(headings[number])}

    rows: dict[tuple[str, Setting, str], Quoted] = {}
    for line in filter(lambda line: _may_be_a_method(sheet, line), lines):
        facts = {key: line.cells[number] for key, number in texts.items()}
        if figures := _figures(sheet, line, columns, in_percent, facts.get("dataset"), datasets):
            _add(rows, _row(sheet, line, facts, figures), sheet, line)
    kept = [row for row in rows.values() if any(column.group for column in row.figures)]
    if not kept:
        raise UserError(f"{path} has no row with a metric for {', '.join(datasets)}.", "rows")

    used = {sheet.key_column, *texts.values(), *columns}
    names = dict.fromkeys(cells[sheet.key_column] for _, cells in lines)
    passed_over = dict(
        columns=[f"{a} {b}".strip() for n, (a, b) in enumerate(headings) if b and n not in used],
        rows=[name for name in names if name and name not in {row.name for row in kept}],
    )
    notes = [f"not using the {kind} {some_of(own, 8)}" for kind, own in passed_over.items() if own]
    return kept, [f"{path}: {note}." for note in notes]


def _may_be_a_method(sheet: Sheet, line: Line) -> bool:
    """Not a sum, a repeated header or a line of units."""
    if name := line.cells[sheet.key_column]:
        return as_key(name) not in (*_SUMMARY_ROWS, *_NAME_HEADINGS)
    return any(map(str.isdigit, "".join(line.cells)))


def _figures(
    sheet: Sheet,
    line: Line,
    columns: dict[int, Column],
    in_percent: set[int],
    named_dataset: str | None,
    datasets: Sequence[str],
) -> dict[Column, float]:
    """`named_dataset` is the line's own, if the sheet has a column for that."""
    dataset = datasets[0] if named_dataset is None else dataset_named(named_dataset, datasets)
    figures = {}
    for number, (metric, group) in columns.items():
        if (value := _figure(sheet, line, number, metric, number in in_percent)) is None:
            continue
        if metric in COSTS:
            figures[Column(metric)] = value
        elif group or dataset:
            figures[Column(metric, group or dataset)] = value
        elif not named_dataset:
            raise sheet.error(line, "these figures have no dataset. Name it on every row.")
    return figures


def _figure(sheet: Sheet, line: Line, number: int, name: str, is_percentage: bool) -> float | None:
    text = line.cells[number]
    if name in COSTS:
        value = sheet.number(re.sub(f"(?i){_UNITS[name]}$", "", text), line)
        limit, advice = _HIGHEST_COST, "Give parameters in millions, and operations in billions."
    else:
        value = sheet.number(text.removesuffix("%") + "%" if is_percentage else text, line)
        limit, advice = _HIGHEST_SCORE, "Give metrics from 0 to 1, or with a % sign."
    if value is not None and not 0 <= value <= limit:
        raise sheet.error(line, f"{name} cannot be {text}. {advice}")
    return value


def _row(sheet: Sheet, line: Line, facts: dict[str, str], figures: dict[Column, float]) -> Quoted:
    if not (name := line.cells[sheet.key_column]):
        raise sheet.error(line, "these figures have no method. Name it on every row.")
    protocol, source = as_key(facts.get("protocol", "")), facts.get("source") or sheet.path.name
    if protocol not in ("", *PROTOCOLS):
        raise sheet.error(line, f"there is no protocol {protocol!r}. Use {' or '.join(PROTOCOLS)}.")
    if not protocol:
        source = f"{source.removesuffix('.')}; taken to be under the {Setting().protocol} protocol"
    size = sheet.number(facts.get("size", ""), line)
    setting = Setting(protocol or Setting().protocol, round(size) if size else None)
    return Quoted(name, figures, setting, source)


def _add(
    rows: dict[tuple[str, Setting, str], Quoted], row: Quoted, sheet: Sheet, line: Line
) -> None:
    """A method may have one line for each dataset."""
    earlier = rows.setdefault((row.name, row.setting, row.source), row)
    for column, value in row.figures.items():
        if earlier.figures.setdefault(column, value) != value:
            raise sheet.error(line, f"{row.name} has a second {column.metric}. Keep one row.")
