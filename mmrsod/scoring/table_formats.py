"""Writes tables as plain text, Markdown and CSV.

Names come from users and their files, so each format escapes them.
"""

import csv
import io
import re
import textwrap

from mmrsod.scoring.latex import to_latex
from mmrsod.scoring.tables import (
    BEST,
    COSTS,
    DETAILS,
    SECOND,
    Cell,
    Records,
    Section,
    Table,
    plain_heading,
)
from mmrsod.utils.columns import format_columns
from mmrsod.utils.csv_files import escape_formula

_MARKDOWN_MARKS = {0: "{}", BEST: "**{}**", SECOND: "<ins>{}</ins>"}  # GitHub drops <u>
_NOTE_WIDTH = 100


def section_files(section: Section) -> dict[str, bytes]:
    """Return the contents of a section's Markdown, LaTeX, CSV and BibTeX files, by name."""
    files = {
        f"{section.name}.md": encode_text(to_markdown(section)),
        f"{section.name}.tex": encode_text(to_latex(section)),
        f"{section.name}.csv": encode_text(to_csv(section.records)),
    }
    if section.bibliography:
        files[f"{section.name}.bib"] = encode_text(section.bibliography)
    return files


def encode_text(text: str) -> bytes:
    """Encode text as UTF-8, even if it contains a file name that is not valid Unicode."""
    return text.encode(errors="backslashreplace")


def to_csv(records: Records) -> str:
    """Format records as CSV."""
    text = io.StringIO()
    csv.writer(text).writerows(map(escape_formula, row) for row in records)
    return text.getvalue()


def to_text(table: Table) -> str:
    """Format a table for a terminal, without its caption. Only names can be other than ASCII."""
    grid = []
    if groups := table.column_groups():
        grid.append([""])
        for name, width in groups:
            grid[0] += [name] + [""] * (width - 1)
    headings = COSTS | DETAILS
    grid.append(["Method", *(headings.get(metric, metric) for metric, _ in table.columns)])
    titles = {}  # by the index of the block's first line
    for title, rows in table.blocks():
        titles[len(grid)] = title
        for row in rows:
            name = f"{row.name} ({row.note})" if row.note else row.name
            grid.append([name, *map(_text_cell, row.cells)])

    lines = []
    for index, line in enumerate(format_columns(grid).split("\n")):
        if titles.get(index):  # added after the layout, so that it widens no column
            lines.append(f"-- {titles[index]}")
        lines.append(line)
    for text, key, _ in table.notes:
        note = f"({key}) {text}" if key else text
        lines += textwrap.wrap(note, _NOTE_WIDTH, break_long_words=False, break_on_hyphens=False)
    return "\n".join(lines)


def _text_cell(cell: Cell) -> str:
    text = cell.text or "-"
    return f"{text}+-{cell.std}" if cell.std else text


def to_markdown(section: Section) -> str:
    """Format a section's tables as Markdown, with their captions and notes."""
    paragraphs = []
    for table in section.tables:
        notes = [_superscript(key) + _escape_markdown(text) for text, key, _ in table.notes]
        paragraphs.append(" ".join([_escape_markdown(table.caption), *notes]))
        if table.rows:
            paragraphs.append(_markdown_table(table))
    return "\n\n".join(paragraphs) + "\n"


def _markdown_table(table: Table) -> str:
    headings = [f"{group} {plain_heading(metric)}".strip() for metric, group in table.columns]
    grid = [["Method", *map(_escape_markdown, headings)], [":--", *["--:"] * len(headings)]]
    for title, rows in table.blocks():
        if title:
            grid.append([f"*{_escape_markdown(title)}*", *[""] * len(headings)])
        for row in rows:
            name = _escape_markdown(row.name) + _superscript(row.note)
            grid.append([name, *map(_markdown_cell, row.cells)])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in grid)


def _markdown_cell(cell: Cell) -> str:
    text = _MARKDOWN_MARKS[cell.mark].format(_escape_markdown(cell.text) or "\N{EN DASH}")
    return f"{text} ± {cell.std}" if cell.std else text


def _escape_markdown(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]|]", r"\\\g<0>", text)
    # Not every dialect lets a backslash escape these, so they become HTML entities.
    return re.sub(r"[&<>~$]|^[#+-]", lambda match: f"&#{ord(match[0])};", text)


def _superscript(key: str) -> str:
    return f"<sup>{key}</sup>" if key else ""
