"""Reads CSV files as spreadsheets save them, and keeps names plain text in those that we write."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from mmrsod.utils.errors import UserError

_FORMULA_STARTS = ("=", "+", "-", "@")
_GAPS = {
    "",
    "-",
    "--",
    "\N{EN DASH}",
    "\N{EM DASH}",
    "/",
    "n/a",
    "#n/a",
    "na",
    "nan",
    "null",
    "none",
}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?", re.ASCII)
_MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[1-9]\d{0,2}([., ])\d{3}(\1\d{3})*(?!\1)[.,]\d+")  # as 1,480.9 is
_MOST_BYTES = 2**24


def as_cell(value: str | float | None) -> str | float | None:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if is_formula else value


def as_key(heading: str) -> str:
    """Its letters and digits, so that `F max ↑` and `f_max` are one heading."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading)).lower()


class Line(NamedTuple):
    number: int
    cells: list[str]  # trimmed, and as many in every line


class Sheet(NamedTuple):
    """Its lines that are not blank."""

    path: Path
    option: str  # the argument that named it
    before_header: list[Line]
    from_header: list[Line]
    key_column: int  # the one by whose heading the header was found
    decimal_mark: str = "."

    def with_decimal_mark(self, numbers: Iterable[str]) -> "Sheet":
        has_commas = any("," in text and not _MAY_BE_THOUSANDS.match(text) for text in numbers)
        return self._replace(decimal_mark="," if has_commas else ".")

    def number(self, text: str, line: Line) -> float | None:
        """None for a gap."""
        text = unicodedata.normalize("NFKC", text)
        digits = text.lower().removesuffix("%").strip()
        if digits in _GAPS:
            return None
        if grouped := _GROUPED.fullmatch(digits):
            digits = digits.replace(grouped[1], "")
        if not _NUMBER.fullmatch(digits):
            raise self.error(line, f"{text!r} is no number. Correct it, or leave the cell empty.")
        if _MAY_BE_THOUSANDS.fullmatch(digits) and self.decimal_mark not in digits:
            raise self.error(line, f"{text} may be thousands. Write it as the other numbers are.")
        return float(digits.replace(",", ".")) / (100 if text.endswith("%") else 1)

    def error(self, line: Line, problem: str) -> UserError:
        return UserError(f"{self.path}, line {line.number}: {problem}", self.option)


def read_sheet(path: Path, key_headings: Sequence[str], option: str) -> Sheet:
    """The header is the first line with one of `key_headings`. It shows the delimiter."""
    if not path.is_file() or path.stat().st_size > _MOST_BYTES:
        raise UserError(f"{path} is not a CSV file of up to 16 MiB. Check the path.", option)
    try:
        text = path.read_text(encoding="utf-8-sig")
        readings = [_split(text, delimiter) for delimiter in ",;\t"]
    except (UnicodeDecodeError, csv.Error) as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.", option) from error
    for lines in readings:
        for index, line in enumerate(lines):
            keys = list(map(as_key, line.cells))
            found = [column for column, key in enumerate(keys) if key in key_headings]
            if found and sum(map(bool, keys)) > 1:
                sheet = Sheet(path, option, lines[:index], lines[index:], found[0])
                _check_widths(sheet)
                return sheet
    message = f"{path} has no header of a column named {key_headings[0]} and others. Add one."
    raise UserError(message, option)


def _split(text: str, delimiter: str) -> list[Line]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    lines = [Line(reader.line_num, list(map(_trimmed, cells))) for cells in reader]
    lines = [line for line in lines if any(line.cells)]
    width = max((len(line.cells) for line in lines), default=0)
    return [Line(number, cells + [""] * (width - len(cells))) for number, cells in lines]


def _trimmed(cell: str) -> str:
    text = "".join(filter(str.isprintable, " ".join(unicodedata.normalize("NFC", cell).split())))
    return text[1:] if text[:1] == "'" and text[1:].startswith(_FORMULA_STARTS) else text


def _check_widths(sheet: Sheet) -> None:
    """An unquoted comma moves every later figure one column on."""
    header, *lines = sheet.from_header
    is_continued = bool(lines) and as_key(lines[0].cells[sheet.key_column]) in ("", "metric")
    headers = [header, *lines[:is_continued]]
    width = max(column + 1 for one in headers for column, cell in enumerate(one.cells) if cell)
    for line in lines:
        if any(line.cells[width:]):
            problem = "it has more cells than the header. Quote any text or number with a comma."
            raise sheet.error(line, problem)
