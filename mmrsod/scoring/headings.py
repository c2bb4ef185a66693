"""Tells from a spreadsheet's headings which metric, of which dataset, each column holds."""

from collections.abc import Sequence
from pathlib import Path

from mmrsod.imaging.layouts import BENCHMARKS, benchmark_named
from mmrsod.scoring.tables.labels import COSTS, SYMBOLS
from mmrsod.scoring.tables.model import Column
from mmrsod.utils.errors import UserError
from mmrsod.utils.spreadsheets import Line, Sheet, as_key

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
_LONGEST_HEADING = 200


def split_headings(
    sheet: Sheet, datasets: Sequence[str]
) -> tuple[list[tuple[str, str]], list[Line]]:
    """Each column's heading, with any merged cell above it as in a paper; and the other lines."""
    header, *lines = sheet.from_header
    upper, lower = [""] * len(header.cells), header.cells
    is_nameless = lines and as_key(lines[0].cells[sheet.key_column]) in ("", "metric", "metrics")
    if is_nameless and _has_metrics(lines[0], datasets) and not _has_metrics(header, datasets):
        upper, lower = header.cells, lines.pop(0).cells
    elif sheet.before_header:
        previous = sheet.before_header[-1].cells
        if any(dataset_named(cell, [*datasets, *BENCHMARKS]) for cell in previous):
            upper = previous
    headings, spanning = [], ""
    for above, text in zip(upper, lower, strict=True):
        if text:
            spanning = above or spanning
        headings.append((spanning, text) if text else ("", above))
    return headings, lines


def _has_metrics(line: Line, datasets: Sequence[str]) -> bool:
    columns = (column_of("", cell, datasets) for cell in line.cells)
    return any(column.metric in SYMBOLS for column in columns if column)


def dataset_named(name: str, datasets: Sequence[str]) -> str:
    key = as_key(benchmark_named(name) or name)
    return next((one for one in datasets if as_key(benchmark_named(one) or one) == key), "")


def column_of(above: str, heading: str, datasets: Sequence[str]) -> Column | None:
    """A metric's group stays empty where the heading does not say which dataset it is of."""
    key = as_key(heading)
    if (name := _COLUMN_NAMES.get(key)) and (name in COSTS or not above):
        return Column(name)
    if name:
        return Column(name, group) if (group := dataset_named(above, datasets)) else None
    for cut in range(1, min(len(key), _LONGEST_HEADING)):
        for dataset, metric in (key[:cut], key[cut:]), (key[cut:], key[:cut]):
            if _COLUMN_NAMES.get(metric) in SYMBOLS and (group := dataset_named(dataset, datasets)):
                return Column(_COLUMN_NAMES[metric], group)
    return None


def check_columns(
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
    if not has_dataset:  # so a metric with no dataset is of the only one
        costs = [column for column in columns if column.metric in COSTS]
        columns = costs + [Column(metric, group or datasets[0]) for metric, group in metrics]
    if twice := [column for column in columns if columns.count(column) > 1]:
        name = f"{twice[0].group} {twice[0].metric}".strip()
        raise UserError(f"{path} has two columns for {name}. Keep one.", "rows")
