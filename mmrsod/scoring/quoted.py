"""Rows of the main table that are quoted, not scored: the literature's, and a user's own."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mmrsod.imaging.layouts import BENCHMARKS, benchmark_named
from mmrsod.scoring.protocols import PROTOCOLS, Setting
from mmrsod.scoring.tables.labels import COSTS, SYMBOLS
from mmrsod.scoring.tables.model import Column
from mmrsod.utils.errors import UserError, some_of
from mmrsod.utils.spreadsheets import Line, Sheet, as_key, read_sheet

LITERATURE = Path(__file__).with_name("literature.csv")
_SOURCES = {  # by the short names in that file
    "tables": "From the tables at github.com/MathLee/FreMaNet and github.com/MathLee/IPDiff",
    "DCPNet": "Dual-Stream Feature Collaboration Perception Network, 2024, Tables 1, 2 and 5",
    "RDNet": "Wan, Cong, Zhou et al., arXiv 2603.12215, Tables I, III and IV",
}
_NAME_HEADINGS = {"method", "methods", "model", "name"}
_TEXT_HEADINGS = ("dataset", "protocol", "size", "source")
_SUMMARY_ROWS = {"total", "sum", "mean", "average"}
_SPELLINGS = {
    "S": "sm sa sα salpha smeasure",  # noqa: RUF001
    "MAE": "m",
    **{
        f"{letter}_{kind}": " ".join(
            f"{kind}{name} {name}{kind}" for name in map(letter.lower().__add__, endings)
        )
        for letter, endings in (("F", ["", "m", "β", "beta"]), ("E", ["", "m", "ξ", "xi"]))
        for kind in ("max", "mean", "adp")
    },
    "wF": "wfm fw fβw weightedf",
    "bIoU": "boundaryiou",
    "params": "paramsm mparams param paramm parameters parametersm",
    "GMAC": "gmacs macs macsg gflops flops flopsg",
    "speed": "fps speedfps imagess",
}
_COLUMN_NAMES = {as_key(name): name for name in (*SYMBOLS, *COSTS)} | {
    spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings.split()
}
_UNITS = dict(params="m", GMAC="g", speed="fps")
_HIGHEST_SCORE = 1.001  # E divides by N - 1
_HIGHEST_COST = 100_000


class Quoted(NamedTuple):
    name: str
    figures: dict[Column, float]  # a metric's group is the dataset; a cost has none
    setting: Setting
    source: str


def literature(names: Sequence[str], datasets: Sequence[str]) -> list[Quoted]:
    """The rows named, or else all that have a figure for these datasets."""
    benchmarks = [name for name in datasets if benchmark_named(name)]
    if not benchmarks:
        raise UserError(
            f"Figures are published for {', '.join(BENCHMARKS)}, but the data is named "
            f"{', '.join(datasets)}. If it is one of those, name it so, as in EORSSD=LABELS.",
            "gt",
        )
    everything = {as_key(row.name): row for row in read_rows(LITERATURE, list(BENCHMARKS))[0]}
    if unknown := [name for name in names if as_key(name) not in everything]:
        known = ", ".join(row.name for row in everything.values())
        raise UserError(f"No row is published for {unknown[0]}. There are {known}.", "published")
    rows = {as_key(row.name): row for row in read_rows(LITERATURE, benchmarks)[0]}
    if absent := [name for name in names if as_key(name) not in rows]:
        message = f"{absent[0]} has no published figure for {', '.join(benchmarks)}."
        raise UserError(message, "published")
    chosen = [rows[key] for key in dict.fromkeys(map(as_key, names)) or rows]
    return [row._replace(source=_SOURCES[row.source]) for row in chosen]


def read_rows(path: Path, datasets: Sequence[str]) -> tuple[list[Quoted], list[str]]:
    """A sheet's rows that have a metric on any of `datasets`, and notes on what is passed over."""
    sheet = read_sheet(path, _NAME_HEADINGS, "rows")
    headings, lines = _headings(sheet, datasets)
    texts = {
        key: number
        for number, (_, text) in enumerate(headings)
        if (key := as_key(text)) in _TEXT_HEADINGS
    }
    columns = {
        number: column
        for number, (above, text) in enumerate(headings)
        if (column := _column_of(above, text, datasets))
    }
    _check_columns(path, list(columns.values()), datasets, has_dataset="dataset" in texts)
    sheet = sheet.with_decimal_mark(cells[number] for _, cells in lines for number in columns)

    rows: dict[tuple[str, Setting, str], Quoted] = {}
    for line in lines:
        name = line.cells[sheet.key_column]
        if as_key(name) in _SUMMARY_ROWS | _NAME_HEADINGS:
            continue
        facts = {key: line.cells[number] for key, number in texts.items()}
        dataset = _dataset_named(facts["dataset"], datasets) if "dataset" in facts else datasets[0]
        figures = {}
        for number, (metric, group) in columns.items():
            group = "" if metric in COSTS else group or dataset
            value = _figure(sheet, line, number, metric)
            if value is not None and (group or metric in COSTS):
                figures[Column(metric, group)] = value
        if figures:
            _add(rows, _row(sheet, line, facts, figures), sheet, line)

    kept = [row for row in rows.values() if any(column.group for column in row.figures)]
    used = {sheet.key_column, *texts.values(), *columns}
    passed_over = {
        "columns": [f"{a} {b}".strip() for n, (a, b) in enumerate(headings) if b and n not in used],
        "rows": [
            name
            for name in dict.fromkeys(cells[sheet.key_column] for _, cells in lines)
            if name and name not in {row.name for row in kept}
        ],
    }
    if not kept:
        raise UserError(f"{path} has no row with a metric for {', '.join(datasets)}.", "rows")
    return kept, [
        f"{path}: not using the {kind} {some_of(names, 8)}."
        for kind, names in passed_over.items()
        if names
    ]


def _headings(sheet: Sheet, datasets: Sequence[str]) -> tuple[list[tuple[str, str]], list[Line]]:
    """Each column's heading, with any merged cell above it as in a paper; and the other lines."""
    header, *lines = sheet.from_header
    upper, lower = [""] * len(header.cells), header.cells
    if lines and any(as_key(cell) in _COLUMN_NAMES for cell in lines[0].cells if len(cell) < 20):
        if as_key(lines[0].cells[sheet.key_column]) in {"", "metric", "metrics"}:
            upper, lower = header.cells, lines.pop(0).cells
    elif sheet.before_header:
        above = sheet.before_header[-1].cells
        if any(_dataset_named(cell, [*datasets, *BENCHMARKS]) for cell in above):
            upper = above
    headings, spanning = [], ""
    for above, text in zip(upper, lower, strict=True):
        if text:
            spanning = above or spanning
        headings.append((spanning, text) if text else ("", above))
    return headings, lines


def _dataset_named(name: str, datasets: Sequence[str]) -> str:
    key = as_key(benchmark_named(name) or name)
    return next((one for one in datasets if as_key(benchmark_named(one) or one) == key), "")


def _column_of(above: str, heading: str, datasets: Sequence[str]) -> Column | None:
    """A metric's group stays empty where the heading does not say which dataset it is of."""
    key = as_key(heading)
    if (name := _COLUMN_NAMES.get(key)) and (name in COSTS or not above):
        return Column(name)
    if name:
        return Column(name, group) if (group := _dataset_named(above, datasets)) else None
    for cut in range(1, len(key)):
        for dataset, metric in (key[:cut], key[cut:]), (key[cut:], key[:cut]):
            if _COLUMN_NAMES.get(metric) in SYMBOLS and (
                group := _dataset_named(dataset, datasets)
            ):
                return Column(_COLUMN_NAMES[metric], group)
    return None


def _check_columns(
    path: Path, columns: list[Column], datasets: Sequence[str], has_dataset: bool
) -> None:
    metrics = [column for column in columns if column.metric in SYMBOLS]
    example = f"{datasets[0]}_S"
    if not metrics:
        message = f"{path} has no metric for {', '.join(datasets)}. Head a column as {example}."
        raise UserError(message, "rows")
    if datasets[1:] and not has_dataset and (bare := [m for m, group in metrics if not group]):
        raise UserError(
            f"{path} does not say which dataset its {bare[0]} is of. Head the columns as "
            f"{example}, or add a column named dataset.",
            "rows",
        )
    if twice := [column for column in columns if columns.count(column) > 1]:
        name = f"{twice[0].group} {twice[0].metric}".strip()
        raise UserError(f"{path} has two columns for {name}. Keep one.", "rows")


def _figure(sheet: Sheet, line: Line, number: int, name: str) -> float | None:
    text = line.cells[number]
    if name in COSTS:
        value = sheet.number(re.sub(f"(?i){_UNITS[name]}$", "", text), line)
        limit, advice = _HIGHEST_COST, "Give parameters in millions, and operations in billions."
    else:
        value = sheet.number(text, line)
        limit, advice = _HIGHEST_SCORE, "Give metrics from 0 to 1, or with a % sign."
    if value is not None and not 0 <= value <= limit:
        raise sheet.error(line, f"{name} cannot be {text}. {advice}")
    return value


def _row(sheet: Sheet, line: Line, facts: dict[str, str], figures: dict[Column, float]) -> Quoted:
    if not (name := line.cells[sheet.key_column]):
        raise sheet.error(line, "these figures have no method. Name it on every row.")
    protocol, source = facts.get("protocol", "").lower(), facts.get("source") or sheet.path.name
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
