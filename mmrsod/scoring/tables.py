"""What a results table holds in any format, how it names metrics, and how it marks the best."""

from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from mmrsod.utils.errors import UserError

LOWER_IS_BETTER = frozenset({"MAE"})
USUAL_METRICS = ("S", "F_max", "E_max", "MAE")  # these fit a page with three datasets
# Every metric in the papers' notation, in the subset of TeX that matplotlib reads too.
TEX_SYMBOLS = {
    "S": r"S_\alpha",
    "MAE": r"\mathrm{MAE}",
    **{f"F_{kind}": rf"F_\beta^{{\mathrm{{{kind}}}}}" for kind in ("max", "mean", "adp")},
    **{f"E_{kind}": rf"E_\xi^{{\mathrm{{{kind}}}}}" for kind in ("max", "mean", "adp")},
    "wF": r"F_\beta^w",
    "IoU": r"\mathrm{IoU}",
    "bIoU": r"\mathrm{bIoU}",
}
COSTS = {"params": "Params (M)", "GMAC": "GMAC", "speed": "Images/s"}  # with their headings
DETAILS = {"year": "Year", "backbone": "Backbone", "citation": "Citation"}  # columns of text
_COST_DECIMALS = {"params": 2, "GMAC": 2, "speed": 1}

BEST, SECOND = 1, 2
MARK_LEGEND = " Best in bold, second underlined."
Records = list[Sequence[str | float | None]]  # of a CSV file: a header, then unrounded rows


class Column(NamedTuple):
    """A metric, cost or detail, and the dataset or group of images whose name stands above it."""

    metric: str
    group: str = ""


class Cell(NamedTuple):
    """A formatted value."""

    text: str = ""  # empty for a missing value, which each format shows as its own dash
    mark: int = 0  # BEST, SECOND or 0
    std: str = ""  # the standard deviation over seeds


class Row(NamedTuple):
    """One method's cells."""

    name: str
    cells: list[Cell]
    note: str = ""  # the key of a remark in the caption
    block: str = ""  # a title above the consecutive rows that share it
    cite: Sequence[str] = ()  # validated BibTeX keys
    # The rest is set only in the main table.
    is_ours: bool = False
    is_scored: bool = True
    values: Mapping[Column, float] = {}  # unrounded, also of hidden columns; by dataset
    sources: Mapping[Column, str] = {}  # of the values that are quoted; empty text if unknown
    unranked: Collection[Column] = ()  # the metrics in `values` that are not comparable


class Note(NamedTuple):
    """A remark that ends the caption. Rows refer to it by its key."""

    text: str
    key: str = ""
    cite: Sequence[str] = ()  # validated BibTeX keys, cited before the full stop


class Table(NamedTuple):
    """A table that any format can write. If it has no rows, only the caption is shown."""

    caption: str
    label: str  # for LaTeX's \ref
    columns: list[Column]
    rows: list[Row]
    notes: Sequence[Note] = ()

    def column_groups(self) -> list[tuple[str, int]]:
        """Return each group's name and number of columns, or nothing if there are no groups."""
        groups = [column.group for column in self.columns]
        return [(name, len(list(run))) for name, run in groupby(groups)] if any(groups) else []

    def blocks(self) -> list[tuple[str, list[Row]]]:
        """Return each block's title and rows."""
        return [(title, list(rows)) for title, rows in groupby(self.rows, lambda row: row.block)]


class Section(NamedTuple):
    """The tables that share the files `NAME.md` and `NAME.tex`, and the rows of `NAME.csv`."""

    name: str
    tables: list[Table]
    records: Records
    bibliography: str = ""  # the text of `NAME.bib`


def ranked_cells(
    columns: Sequence[Column],
    rows: Sequence[Mapping[Column, float]],
    unranked: Collection[tuple[int, Column]] = (),
) -> list[list[Cell]]:
    """Format the rows' values, and mark the best two of each metric.

    Costs are never ranked, nor are the `unranked` pairs of row index and column.
    """
    cells: list[list[Cell]] = [[] for _ in rows]
    for column in columns:
        decimals = _COST_DECIMALS.get(column.metric, 4)
        # Rank the rounded values, so that those that look equal get the same mark.
        texts = [f"{row[column]:.{decimals}f}" if column in row else "" for row in rows]
        ranked = {
            index: text
            for index, text in enumerate(texts)
            if text and column.metric in TEX_SYMBOLS and (index, column) not in unranked
        }
        higher_is_better = column.metric not in LOWER_IS_BETTER
        order = sorted(set(ranked.values()), key=float, reverse=higher_is_better)
        marks = {order[0]: BEST, order[1]: SECOND} if len(order) > 1 else {}
        for index, text in enumerate(texts):
            cells[index].append(Cell(text, marks.get(text, 0) if index in ranked else 0))
    return cells


def mark_legend(rows: Sequence[Row]) -> str:
    """Return the sentence that explains the marks in a caption, if any cell has one."""
    has_marks = any(cell.mark for row in rows for cell in row.cells)
    return MARK_LEGEND if has_marks else ""


def parse_column_names(names: Sequence[str], known: Sequence[str]) -> list[str]:
    """Look up a user's names of metrics and costs in any letter case, keeping their order."""
    by_lower_case = {name.lower(): name for name in known}
    if unknown := [name for name in names if name.lower() not in by_lower_case]:
        raise UserError(f"There is no metric {unknown[0]!r}. Use {', '.join(known)}.", "metrics")
    chosen = list(dict.fromkeys(by_lower_case[name.lower()] for name in names))
    if chosen and all(name in COSTS | DETAILS for name in chosen):
        raise UserError("Those are only costs or details. Add a metric, such as S.", "metrics")
    return chosen


def plain_heading(name: str) -> str:
    """Return a column's heading for Markdown and HTML, such as `F max ↑`."""
    if name not in TEX_SYMBOLS:
        return (COSTS | DETAILS).get(name, name)
    return f"{name.replace('_', ' ')} {'↓' if name in LOWER_IS_BETTER else '↑'}"


def tex_heading(metric: str) -> str:
    """Return a metric's heading for LaTeX and matplotlib."""
    arrow = r"\downarrow" if metric in LOWER_IS_BETTER else r"\uparrow"
    return f"${TEX_SYMBOLS[metric]}{{{arrow}}}$"


def code_point(character: str) -> str:
    """Spell a character that a font lacks as `(U+663E)`, so that different names stay different."""
    return f"(U+{ord(character):04X})"


def join_with_and(names: Sequence[str]) -> str:
    """Join names as in `a, b and c`."""
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]
