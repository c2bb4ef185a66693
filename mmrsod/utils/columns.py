"""Lays out a table as plain text. Unlike rich's tables, it is never cut to the terminal's width."""

from collections.abc import Sequence

from rich.cells import cell_len


def format_columns(rows: Sequence[Sequence[str]]) -> str:
    """Align the first column to the left and the others to the right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = []
        for index, (text, width) in enumerate(zip(row, widths, strict=True)):
            padding = " " * (width - cell_len(text))  # a Chinese character is two cells wide
            cells.append(text + padding if index == 0 else padding + text)
        lines.append("  ".join(cells).rstrip())
    return "\n".join(lines)
