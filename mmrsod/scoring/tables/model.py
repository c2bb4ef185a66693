"""What a table holds, whatever its format, and how its best figures are marked."""

from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from mmrsod.scoring.tables.labels import LOWER_IS_BETTER, SYMBOLS

BEST, SECOND = 1, 2
Records = list[Sequence[str | float | None]]  # a header, then rows at full precision


class Column(NamedTuple):
    metric: str  # or a cost
    group: str = ""  # a dataset or a group of images, whose name stands above its columns


class Cell(NamedTuple):
    text: str = ""  # empty for a gap, which each format shows as its own dash
    mark: int = 0
    deviation: str = ""


class Row(NamedTuple):
    name: str
    cells: list[Cell]
    note: str = ""  # the key of one of the table's notes
    block: str = ""  # the title above the neighbouring rows that share it


class Note(NamedTuple):
    text: str
    key: str = ""


class Table(NamedTuple):
    """Without rows, only the caption is shown."""

    caption: str
    label: str
    columns: list[Column]
    rows: list[Row]
    notes: Sequence[Note] = ()

    def spans(self) -> list[tuple[str, int]]:
        """Each group with its number of columns; nothing if there are no groups."""
        groups = [column.group for column in self.columns]
        return [(name, len(list(own))) for name, own in groupby(groups)] if any(groups) else []

    def blocks(self) -> list[tuple[str, list[Row]]]:
        return [(title, list(rows)) for title, rows in groupby(self.rows, lambda row: row.block)]


class Section(NamedTuple):
    """The tables that share a file."""

    name: str
    tables: list[Table]
    records: Records


def ranked_cells(
    columns: Sequence[Column],
    rows: Sequence[Mapping[Column, float]],
    unranked: Collection[tuple[int, Column]] = (),
) -> list[list[Cell]]:
    """Mark each metric's best two, passing over the `unranked` pairs of row number and column."""
    cells: list[list[Cell]] = [[] for _ in rows]
    for column in columns:
        # Ranked as printed, so that equal figures look equal.
        texts = [_printed(column, row[column]) if column in row else "" for row in rows]
        rivals = {
            number: text
            for number, text in enumerate(texts)
            if text and column.metric in SYMBOLS and (number, column) not in unranked
        }
        is_descending = column.metric not in LOWER_IS_BETTER
        order = sorted(set(rivals.values()), key=float, reverse=is_descending)
        marks = dict(zip(order, (BEST, SECOND), strict=False)) if len(order) > 1 else {}
        for number, text in enumerate(texts):
            cells[number].append(Cell(text, marks.get(text, 0) if number in rivals else 0))
    return cells


def _printed(column: Column, value: float) -> str:
    decimals = dict(params=2, GMAC=2, speed=1).get(column.metric, 4)
    return f"{value:.{decimals}f}"


def key_to_marks(rows: Sequence[Row]) -> str:
    """The end of a caption."""
    has_marks = any(cell.mark for row in rows for cell in row.cells)
    return " Best in bold, second underlined." if has_marks else ""
