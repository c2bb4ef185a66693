"""Reads CSV files as spreadsheet programs save them, and escapes formulas in those we write."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mmrsod.utils.errors import UserError

_MAX_BYTES = 2**28
_FORMULA_STARTS = ("=", "+", "-", "@")
_MISSING = re.compile(r"[-\N{EN DASH}\N{EM DASH}/]{0,2}|#?n/a|na|nan|null|none")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?", re.ASCII)
_AMBIGUOUS_NUMBER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")  # such as 1,234
_GROUPED_NUMBER = re.compile(r"[1-9]\d{0,2}([., ])\d{3}(\1\d{3})*(?!\1)[.,]\d+")  # such as 1,480.9


@dataclass(frozen=True)
class CsvFile:
    """The trimmed cells of a CSV file. All its lists of cells have the same length."""

    path: Path
    option: str  # the argument that named the file, for error messages
    above_header: list[str]  # the last row before the header; its cells may all be empty
    headings: list[str]
    rows: dict[int, list[str]]  # by line number, without blank rows and repeats of the header
    key_column: int  # the column by whose heading the header was found

    def error(self, line: int, problem: str) -> UserError:
        """Make an error that names the file and the line."""
        return UserError(f"{self.path}, line {line}: {problem}", self.option)


def read_csv(path: Path, key_headings: Sequence[str], option: str) -> CsvFile:
    """Read a UTF-8 file that is delimited by commas, semicolons or tabs.

    The header is the first row that has one of `key_headings` and another heading, so titles may
    stand above it. The delimiter is the one with which such a row is found.
    """
    if not path.is_file() or path.stat().st_size > _MAX_BYTES:
        raise UserError(f"{path} is not a CSV file of up to 256 MiB. Check the path.", option)
    try:
        text = path.read_text(encoding="utf-8-sig")
        candidates = [_split_rows(text, delimiter) for delimiter in ",;\t"]
    except (UnicodeDecodeError, csv.Error) as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as CSV UTF-8.", option) from error
    for rows in candidates:
        previous: list[str] = []
        for line, cells in rows.items():
            keys = [normalize_heading(cell) for cell in cells]
            key_columns = [index for index, key in enumerate(keys) if key in key_headings]
            is_geometry = any(keys[index] in ("geometry", "wkt") for index in key_columns)
            if key_columns and (sum(map(bool, keys)) > 1 or is_geometry):  # that may stand alone
                body = {n: row for n, row in rows.items() if n > line and row != cells}
                above = previous or [""] * len(cells)
                file = CsvFile(path, option, above, cells, body, key_columns[0])
                _check_row_widths(file)
                return file
            previous = cells
    message = f"{path} has no header with a column named {key_headings[0]} and others. Add one."
    raise UserError(message, option)


def _split_rows(text: str, delimiter: str) -> dict[int, list[str]]:
    """Return the rows that are not blank, by line number, padded to the same length."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = {}
    for cells in reader:
        rows[reader.line_num] = [_clean_cell(cell) for cell in cells]
    width = max(map(len, rows.values()), default=0)
    return {line: cells + [""] * (width - len(cells)) for line, cells in rows.items() if any(cells)}


def _clean_cell(cell: str) -> str:
    """Remove extra spaces and invisible characters, and undo `escape_formula`."""
    text = " ".join(unicodedata.normalize("NFC", cell).split())
    text = "".join(filter(str.isprintable, text))
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA_STARTS) else text


def _check_row_widths(file: CsvFile) -> None:
    """Refuse a row that is wider than the header: an unquoted comma has shifted its cells."""
    header_rows = [file.headings]
    first_row = next(iter(file.rows.values()), None)
    if first_row and normalize_heading(first_row[file.key_column]) in ("", "metric"):
        header_rows.append(first_row)  # the header may continue here, below merged cells
    width = max(index + 1 for cells in header_rows for index, cell in enumerate(cells) if cell)
    for line, cells in file.rows.items():
        if any(cells[width:]):
            problem = "it has more cells than the header. Quote any text or number with a comma."
            raise file.error(line, problem)


def normalize_heading(heading: str) -> str:
    """Keep only letters and digits, in lower case, so that `F max ↑` equals `f_max`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading)).lower()


def detect_decimal_mark(numbers: Iterable[str]) -> str:
    """Return a comma if any of the numbers can only have a decimal comma, or else a point."""
    has_comma = any("," in text and not _AMBIGUOUS_NUMBER.match(text) for text in numbers)
    return "," if has_comma else "."


def is_missing(text: str) -> bool:
    """Tell whether a cell is empty, a dash or `n/a`."""
    return bool(_MISSING.fullmatch(text.lower()))


def parse_number(text: str, decimal_mark: str = ".") -> float | None:
    """Parse a number or a percentage. Return None for an empty cell, a dash or `n/a`.

    Raises:
        ValueError: With a message for the user, if the text is not a number or is ambiguous.
    """
    text = unicodedata.normalize("NFKC", text)
    digits = text.lower().removesuffix("%").strip()
    if is_missing(digits):
        return None
    if grouped := _GROUPED_NUMBER.fullmatch(digits):
        digits = digits.replace(grouped[1], "")
    if not _NUMBER.fullmatch(digits):
        raise ValueError(f"{text!r} is not a number. Correct it, or leave the cell empty.")
    if _AMBIGUOUS_NUMBER.fullmatch(digits) and decimal_mark not in digits:
        raise ValueError(f"{text} may be thousands or decimals. Write it as the other numbers are.")
    return float(digits.replace(",", ".")) / (100 if text.endswith("%") else 1)


def escape_formula(value: str | float | None) -> str | float | None:
    """Put an apostrophe before text that a spreadsheet program would run as a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if is_formula else value
