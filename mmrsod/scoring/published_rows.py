"""Reads a user's CSV file of quoted results, and of the methods' groups and citations."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mmrsod.imaging.folders import BENCHMARKS, match_benchmark
from mmrsod.scoring.protocols import PROTOCOLS, Setting
from mmrsod.scoring.tables import COSTS, TEX_SYMBOLS, Column
from mmrsod.utils.csv_files import (
    CsvFile,
    detect_decimal_mark,
    is_missing,
    normalize_heading,
    parse_number,
    read_csv,
)
from mmrsod.utils.errors import UserError, some_of

# Headings are compared after `_heading_key`, so `Fβ max ↑` and `F_max` are both `fmax`.
_COLUMN_BY_HEADING = {
    **{normalize_heading(name): name for name in (*TEX_SYMBOLS, *COSTS)},
    **{f"{kind}{m.lower()}": f"{m}_{kind}" for m in "FE" for kind in ("max", "mean", "adp")},
    **dict.fromkeys(["sm", "smeasure"], "S"),
    "m": "MAE",
    "fw": "wF",
    **dict.fromkeys(["paramsm", "parameters", "parametersm"], "params"),
    **dict.fromkeys(["gmacs", "gflops", "flops", "flopsg"], "GMAC"),
    **dict.fromkeys(["fps", "speedfps", "imagess"], "speed"),
}
_METHOD_HEADINGS = ("method", "methods", "model", "name")
_DETAIL_BY_HEADING = {
    **{name: name for name in ("year", "backbone", "group")},
    **dict.fromkeys(["citation", "reference", "publication", "venue"], "citation"),
    **dict.fromkeys(["cite", "citekey", "citationkey", "bibkey", "bibtexkey"], "cite"),
}
_TEXT_BY_HEADING = {name: name for name in ("dataset", "protocol", "size", "source")}
_TEXT_BY_HEADING |= _DETAIL_BY_HEADING
_CITE_KEY = re.compile(r"[A-Za-z0-9][A-Za-z0-9_:./+-]*")  # nothing that LaTeX would interpret
_SUMMARY_ROWS = ("total", "sum", "mean", "average")
_COST_UNITS = dict(params="m", GMAC="g", speed="fps")  # which may follow a number, as in 4.1M
_MAX_METRIC = 1.001  # the E-measure divides by N - 1, so it can exceed 1
_MAX_COST = 1e5


class ResultRow(NamedTuple):
    """One method's metrics and costs in one source."""

    name: str
    values: dict[Column, float]  # a metric's group is its dataset; a cost has no group
    setting: Setting
    source: str  # where they were published, if that is known
    details: dict[str, str]  # year, backbone, citation, group, and BibTeX keys under "cite"

    @property
    def has_metrics(self) -> bool:
        """Tell whether the row has more than costs."""
        return any(column.metric not in COSTS for column in self.values)


def method_key(name: str) -> str:
    """Return what all spellings of a method's name share. `PA-KRN` is `pakrn`, but not `PAKRN+`."""
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", "", name.casefold())


def read_rows(path: Path, datasets: Sequence[str]) -> tuple[list[ResultRow], list[str]]:
    """Read a user's CSV file of results.

    Returns:
        The rows that have a metric for any of `datasets`, a cost or a detail, and warnings that
        name the columns and rows that are not used.
    """
    file = read_csv(path, _METHOD_HEADINGS, "rows")
    headings, body = _join_header_rows(file, datasets)
    columns = {
        index: column
        for index, (above, heading) in enumerate(headings)
        if (column := _parse_heading(heading, datasets, above))
    }
    keys = [normalize_heading(heading) for _, heading in headings]
    text_columns: dict[str, int] = {}
    for index, key in enumerate(keys):
        if key in _TEXT_BY_HEADING:
            text_columns.setdefault(_TEXT_BY_HEADING[key], index)
    if "protocol" not in text_columns:  # then a size is more likely the network's input size
        text_columns.pop("size", None)
    _check_columns(path, list(columns.values()), datasets, text_columns)
    decimal_mark = detect_decimal_mark(cells[index] for cells in body.values() for index in columns)
    percent_columns = {index for index in columns if "%" in "".join(headings[index])}

    rows: dict[tuple[str, Setting, str], ResultRow] = {}
    without_protocol = []
    for line, cells in body.items():
        name = cells[file.key_column]
        if not _may_be_a_method(name, cells):
            continue
        texts = {key: cells[index] for key, index in text_columns.items()}
        try:
            numbers = [
                (column, _parse_value(cells[i], column.metric, decimal_mark, i in percent_columns))
                for i, column in columns.items()
            ]
            values = _assign_datasets(numbers, texts.get("dataset"), datasets)
            details = _parse_details(texts)
            if values or details:
                _merge_row(rows, _make_row(name, values, details, texts))
            if any(dataset for _, dataset in values) and not texts.get("protocol"):
                without_protocol.append(name)
        except ValueError as error:
            raise file.error(line, str(error)) from error
    kept = list(rows.values())
    if not kept:
        raise UserError(f"{path} has no row with a metric for {', '.join(datasets)}.", "rows")

    used_columns = {file.key_column, *text_columns.values(), *columns}
    unused_columns = [
        f"{above} {heading}".strip()
        for index, (above, heading) in enumerate(headings)
        if heading and index not in used_columns
    ]
    kept_keys = {method_key(row.name) for row in kept}
    all_names = dict.fromkeys(cells[file.key_column] for cells in body.values())
    unused_rows = [name for name in all_names if name and method_key(name) not in kept_keys]
    warnings = [
        f"{path}: not using the {kind} {some_of(unused, 8)}."
        for kind, unused in (("columns", unused_columns), ("rows", unused_rows))
        if unused
    ]
    if without_protocol:
        warnings.append(
            f"{path}: assuming the {Setting()} for {some_of([*dict.fromkeys(without_protocol)])}. "
            "A column named protocol can say otherwise."
        )
    return kept, warnings


def _join_header_rows(
    file: CsvFile, datasets: Sequence[str]
) -> tuple[list[tuple[str, str]], dict[int, list[str]]]:
    """Pair each heading with the merged cell above it, in which papers name the dataset.

    Returns:
        The merged cell (or an empty string) and heading of each column, and the rows below them.
    """

    def has_metrics(cells: list[str]) -> bool:
        columns = (_parse_heading(cell, datasets) for cell in cells)
        return any(column.metric not in COSTS for column in columns if column)

    body = dict(file.rows)
    upper, lower = [""] * len(file.headings), file.headings
    first_line, first_row = next(iter(body.items()), (0, file.headings))
    is_nameless = normalize_heading(first_row[file.key_column]) in ("", "metric", "metrics")
    if is_nameless and has_metrics(first_row) and not has_metrics(file.headings):
        upper, lower = file.headings, body.pop(first_line)  # "Method" is in the upper row
    elif any(_match_dataset(cell, [*datasets, *BENCHMARKS]) for cell in file.above_header):
        upper = file.above_header

    headings, merged_cell = [], ""
    for above, heading in zip(upper, lower, strict=True):
        if heading:
            merged_cell = above or merged_cell  # its text is saved only in its first column
            headings.append((merged_cell, heading))
        else:
            headings.append(("", above))
    return headings, body


def _heading_key(heading: str) -> str:
    """Normalize a heading, and drop the Greek subscripts of the papers' notation."""
    return re.sub(
        "(?<=s)\N{GREEK SMALL LETTER ALPHA}|(?<=f)β|(?<=e)ξ", "", normalize_heading(heading)
    )


def _match_dataset(name: str, datasets: Sequence[str]) -> str:
    """Return the dataset that `name` spells in any case and punctuation, or an empty string."""
    key = _heading_key(match_benchmark(name) or name)
    matches = (one for one in datasets if _heading_key(match_benchmark(one) or one) == key)
    return next(matches, "")


def _parse_heading(heading: str, datasets: Sequence[str], above: str = "") -> Column | None:
    """Return the column that a heading stands for, or None if it is unknown or another dataset's.

    A metric's dataset is before it, after it, or in the cell `above`. Otherwise its group is empty.
    """
    key = _heading_key(heading)
    if name := _COLUMN_BY_HEADING.get(key):
        if name in COSTS or not above:
            return Column(name)
        dataset = _match_dataset(above, datasets)
        return Column(name, dataset) if dataset else None
    for spelling, name in _COLUMN_BY_HEADING.items():
        for rest in key.removesuffix(spelling), key.removeprefix(spelling):
            if rest != key and name not in COSTS and (dataset := _match_dataset(rest, datasets)):
                return Column(name, dataset)
    return None


def _check_columns(
    path: Path, columns: list[Column], datasets: Sequence[str], text_columns: Collection[str]
) -> None:
    """Refuse a header with nothing to use, a metric of no clear dataset, or a column twice."""
    metrics = [column for column in columns if column.metric not in COSTS]
    example = f"{datasets[0]}_S"
    if not columns and not any(name in text_columns for name in _DETAIL_BY_HEADING.values()):
        message = f"{path} has no metric for {', '.join(datasets)}. Name a column like {example}."
        raise UserError(message, "rows")
    if "dataset" not in text_columns:
        without_dataset = [metric for metric, dataset in metrics if not dataset]
        if without_dataset and len(datasets) > 1:
            raise UserError(
                f"{path} does not say which dataset its {without_dataset[0]} belongs to. Name the "
                f"columns like {example}, or add a column named dataset.",
                "rows",
            )
        costs = [column for column in columns if column.metric in COSTS]
        columns = costs + [Column(metric, dataset or datasets[0]) for metric, dataset in metrics]
    if repeated := [column for column in columns if columns.count(column) > 1]:
        name = f"{repeated[0].group} {repeated[0].metric}".strip()
        raise UserError(f"{path} has two columns for {name}. Keep one.", "rows")


def _may_be_a_method(name: str, cells: list[str]) -> bool:
    """Tell a row of results from a total, a second header or a row of units."""
    if name:
        return normalize_heading(name) not in (*_SUMMARY_ROWS, *_METHOD_HEADINGS)
    return any(map(str.isdigit, "".join(cells)))


# The functions below raise ValueError, to which `read_rows` adds the file and the line.


def _parse_value(text: str, name: str, decimal_mark: str, is_percentage: bool) -> float | None:
    """Parse a cell of the metric or cost `name`, and check that it is in range."""
    if name in COSTS:
        number = re.sub(f"{_COST_UNITS[name]}$", "", text, flags=re.IGNORECASE)
        maximum, remedy = _MAX_COST, "Give parameters in millions, and operations in billions."
    else:
        number = text.removesuffix("%") + "%" if is_percentage else text
        maximum, remedy = _MAX_METRIC, "Give metrics from 0 to 1, or with a % sign."
    value = parse_number(number, decimal_mark)
    if value is not None and not 0 <= value <= maximum:
        raise ValueError(f"{name} cannot be {text}. {remedy}")
    return value


def _assign_datasets(
    numbers: Sequence[tuple[Column, float | None]],
    dataset_cell: str | None,
    datasets: Sequence[str],
) -> dict[Column, float]:
    """Give each metric of a row its dataset, and drop empty cells and other datasets' metrics.

    `dataset_cell` is None if the file has no dataset column.
    """
    row_dataset = datasets[0] if dataset_cell is None else _match_dataset(dataset_cell, datasets)
    values = {}
    for (name, column_dataset), value in numbers:
        if value is None:
            continue
        if name in COSTS:
            values[Column(name)] = value
        elif dataset := column_dataset or row_dataset:
            values[Column(name, dataset)] = value
        elif not dataset_cell:
            raise ValueError("this row has no dataset. Name it on every row.")
    return values


def _parse_details(texts: Mapping[str, str]) -> dict[str, str]:
    """Return a row's year, backbone, citation, group and BibTeX keys, without the empty ones."""
    details = {
        name: text
        for name, text in texts.items()
        if name in _DETAIL_BY_HEADING.values() and not is_missing(text)
    }
    if "year" in details:  # pandas saves a column with gaps as floats
        details["year"] = re.sub(r"^(\d{4})[.,]0+$", r"\1", details["year"])
    if "cite" in details:
        keys = re.split(r" ?[,;] ?", re.sub(r"^~?\\cite[pt]?{ ?(.*?) ?}$", r"\1", details["cite"]))
        if not all(map(_CITE_KEY.fullmatch, keys)):
            raise ValueError(
                f"{details['cite']!r} is not a BibTeX key, such as li2022corrnet. A key has only "
                "letters, digits and _ : . / + -. Put text in a column named citation."
            )
        details["cite"] = ",".join(keys)
    return details


def _make_row(
    name: str, values: dict[Column, float], details: dict[str, str], texts: Mapping[str, str]
) -> ResultRow:
    """Add the protocol, size and source from a row's text cells to its values."""
    if not name:
        raise ValueError("this row has no method. Name it on every row.")
    protocol = normalize_heading(texts.get("protocol", "")) or Setting().protocol
    if protocol not in PROTOCOLS:
        raise ValueError(f"there is no protocol {protocol!r}. Use {' or '.join(PROTOCOLS)}.")
    size = parse_number(texts.get("size", ""))
    setting = Setting(protocol, round(size) if size else None)
    return ResultRow(name, values, setting, texts.get("source", ""), details)


def _merge_row(rows: dict[tuple[str, Setting, str], ResultRow], row: ResultRow) -> None:
    """Add a row, or its values to the method's earlier row: a file may have one per dataset."""
    earlier = rows.setdefault((method_key(row.name), row.setting, row.source), row)
    for column, value in row.values.items():
        if earlier.values.setdefault(column, value) != value:
            raise ValueError(f"{row.name} has a second {column.metric}. Keep one row.")
    for name, text in row.details.items():
        if earlier.details.setdefault(name, text) != text:
            raise ValueError(f"{row.name} has a second {name}. Keep one.")
