"""Writes tables as LaTeX. The output is ASCII and needs no package, so it compiles in any paper."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from mmrsod.scoring.tables import (
    BEST,
    SECOND,
    TEX_SYMBOLS,
    Cell,
    Section,
    Table,
    code_point,
    plain_heading,
    tex_heading,
)

_MAX_PENDING_FLOATS = 10  # LaTeX fails with too many unplaced floats
_MARKS = {0: "%s", BEST: r"\textbf{%s}", SECOND: r"\underline{%s}"}
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_ESCAPES = {
    **{character: "\\" + character for character in "&%$#_{}"},
    # Braces keep [ and * from becoming arguments of the \\ before them, and prevent ligatures.
    **{character: "{" + character + "}" for character in "[]*-!?"},
    **{character: f"${character}$" for character in "<>|"},
    **{
        letter: f"$\\{name}$"
        for letter, name in zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK.split(), strict=True)
    },
    **{
        letter: f"\\{name}{{}}"
        for letter, name in zip(
            "ßøØłŁæÆœ†‡",
            ["ss", "o", "O", "l", "L", "ae", "AE", "oe", "dag", "ddag"],
            strict=True,
        )
    },
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    '"': r"\texttt{\char34}",
    "±": r"$\pm$",
    "\N{MULTIPLICATION SIGN}": r"$\times$",
    "\N{EN DASH}": "--",
    "\N{EM DASH}": "---",
}
# LaTeX's accent commands, by Unicode's combining character.
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def escape(text: str) -> str:
    """Turn any text into ASCII that LaTeX prints literally."""
    return "".join(map(_escape_character, unicodedata.normalize("NFC", text)))


def _escape_character(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if " " <= character <= "~":
        return character
    parts = unicodedata.normalize("NFD", character)
    base, accent = parts[0], parts[1:]
    if base.isascii() and base.isalpha() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{base}}}"
    return code_point(character)


def _format_cell(cell: Cell) -> str:
    text = _MARKS[cell.mark] % (escape(cell.text) or "--")
    return rf"{text}{{\scriptsize$\,\pm\,${cell.std}}}" if cell.std else text


def _superscript(key: str) -> str:
    return rf"\textsuperscript{{{key}}}" if key else ""


def _label(table: Table) -> str:
    """Return the table's label. Unsafe characters become hex codes, so labels stay unique."""
    words = re.sub(r"[\s_]+", "-", table.label)
    return "tab:" + re.sub(r"[^A-Za-z0-9.-]", lambda match: f"{ord(match[0]):x}", words)


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _tabular_lines(table: Table) -> Iterator[str]:
    """Yield the `tabular` environment, without its end."""
    groups = table.column_groups()
    # Vertical rules separate the groups, unless each has only one column.
    rule = "|" if any(width > 1 for _, width in groups) else ""
    widths = [width for _, width in groups] or [len(table.columns)]
    alignments = "l" + "".join(rule + "c" * width for width in widths)
    yield rf"\begin{{tabular}}{{{alignments}}}"
    yield r"\hline"
    if groups:
        cells = [""]
        for number, (name, width) in enumerate(groups, 1):
            alignment = "c" + (rule if number < len(groups) else "")
            cells.append(rf"\multicolumn{{{width}}}{{{alignment}}}{{{escape(name)}}}")
        yield _line(cells)
    headings = [
        tex_heading(metric) if metric in TEX_SYMBOLS else escape(plain_heading(metric))
        for metric, _ in table.columns
    ]
    yield _line(["Method", *headings])
    for title, rows in table.blocks():
        yield r"\hline"
        if title:
            width = len(table.columns) + 1
            yield _line([rf"\multicolumn{{{width}}}{{l}}{{\emph{{{escape(title)}}}}}"])
        for row in rows:
            yield _line([escape(row.name) + _superscript(row.note), *map(_format_cell, row.cells)])
    yield r"\hline"


def _font_size(columns: int) -> list[str]:
    """Return the commands that make three datasets and the costs fit the width of a page."""
    if columns > 14:
        return [r"\scriptsize", r"\setlength{\tabcolsep}{2pt}"]
    if columns > 10:
        return [r"\footnotesize", r"\setlength{\tabcolsep}{3pt}"]
    return [r"\footnotesize"]


def _format_table(table: Table) -> str:
    if not table.rows:
        return f"% {escape(table.caption)}\n"
    lines = [
        r"\begin{table*}",
        r"\centering",
        rf"\caption{{{escape(table.caption)}}}",
        rf"\label{{{_label(table)}}}",
        r"\smallskip",
        *_font_size(len(table.columns)),
        r"\providecommand{\resizebox}[3]{#3}% with graphicx, a wide table shrinks to fit",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\renewcommand{{\arraystretch}}{{{1.25 if len(table.rows) < 25 else 1.15}}}%",
        *_tabular_lines(table),
        r"\end{tabular}}",
    ]
    if table.notes:
        notes = [_superscript(key) + escape(text) for text, key in table.notes]
        lines += [r"\par\smallskip\parbox{\linewidth}{\scriptsize\raggedright", *notes, "}"]
    return "\n".join([*lines, r"\end{table*}"]) + "\n"


def to_latex(section: Section) -> str:
    """Return a section's tables as a fragment for a paper to `\\input`."""
    return "\n".join(map(_format_table, section.tables))


def to_latex_document(sections: Sequence[Section]) -> str:
    """Return all the tables as a document that compiles by itself."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{graphicx}",
        r"\begin{document}",
    ]
    tables = [table for section in sections for table in section.tables]
    for start in range(0, len(tables), _MAX_PENDING_FLOATS):
        lines += [*map(_format_table, tables[start : start + _MAX_PENDING_FLOATS]), r"\clearpage"]
    return "\n".join([*lines, r"\end{document}"]) + "\n"
