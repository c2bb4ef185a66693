"""Writes tables as LaTeX. The output is ASCII and needs no package, so it compiles in any paper."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil

from mmrsod.scoring.tables import (
    BEST,
    COSTS,
    DETAILS,
    SECOND,
    TEX_SYMBOLS,
    Cell,
    Note,
    Row,
    Section,
    Table,
    code_point,
    plain_heading,
    tex_heading,
)

_MAX_PENDING_FLOATS = 10  # LaTeX fails with too many unplaced floats
_COLUMN_WIDTH, _PAGE_WIDTH = 252, 516  # of IEEEtran, in points
_MAX_LINES = 52  # of tables on one page, which leaves room for a long caption
_MIN_ROWS_FOR_RULE = 4  # above our row
# Fonts and page sizes differ, so LaTeX itself measures the table. It takes the largest font that
# leaves a gap between the columns, and spreads them as far as the line allows.
_FIT = r"""\def\mmrsodfit#1{#1\tabcolsep=0pt \sbox0{\mmrsodtable}%%
  \tabcolsep=\dimexpr(\linewidth-\wd0-1pt)/%d\relax}
\mmrsodfit{\footnotesize}
\ifdim\tabcolsep<2pt \mmrsodfit{\scriptsize}\fi
\ifdim\tabcolsep<1.5pt \mmrsodfit{\fontsize{6}{7}\selectfont}\fi
\ifdim\tabcolsep<1pt \tabcolsep=1pt \fi \ifdim\tabcolsep>8pt \tabcolsep=8pt \fi
\providecommand{\resizebox}[3]{#3}%% with graphicx, a table that is still too wide shrinks
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{\mmrsodtable}\par"""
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
    std = rf"$\scriptstyle\,\pm{cell.std}$" if cell.std else ""
    return _MARKS[cell.mark] % escape(cell.text) + std or "--"


def _superscript(key: str) -> str:
    return rf"\textsuperscript{{\normalfont {key}}}" if key else ""  # also in small capitals


def _label(table: Table) -> str:
    """Return the table's label. Unsafe characters become hex codes, so labels stay unique."""
    words = re.sub(r"[\s_]+", "-", table.label)
    return "tab:" + re.sub(r"[^A-Za-z0-9.-]", lambda match: f"{ord(match[0]):x}", words)


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _cite(keys: Sequence[str]) -> str:
    return rf"~\cite{{{','.join(keys)}}}" if keys else ""


def _escape_caption(text: str) -> str:
    return escape(re.sub(r"(?<=\d) x (?=\d)", "\N{MULTIPLICATION SIGN}", text))


def _format_note(note: Note) -> str:
    text = _escape_caption(note.text.removesuffix("."))
    return f"{_superscript(note.key)}{text}{_cite(note.cite)}."


def _header_lines(table: Table, rule: str) -> Iterator[str]:
    """Yield the headings, below the names of their groups if there are any."""
    headings = ["Method"] + [
        tex_heading(metric) if metric in TEX_SYMBOLS else escape(plain_heading(metric))
        for metric, _ in table.columns
    ]
    if groups := table.column_groups():
        ungrouped = 1 + sum(not column.group for column in table.columns)  # these come first
        upper = [""] * ungrouped
        for index, heading in enumerate(headings[:ungrouped]):
            upper[index], _, lower = heading.rpartition(" ")  # a unit goes on the second line
            headings[index] = lower if upper[index] else rf"\raisebox{{1.4ex}}[0pt]{{{lower}}}"
        for number, (name, width) in enumerate(groups, 1):
            alignment = "c" + (rule if number < len(groups) else "")
            if name:
                upper.append(rf"\multicolumn{{{width}}}{{{alignment}}}{{{escape(name)}}}")
        yield _line(upper) + rf" \cline{{{ungrouped + 1}-{len(headings)}}}"
    headings[0] += r"\rule[-1.4ex]{0pt}{4.2ex}"  # keeps the indices clear of the lines
    yield _line(headings)


def _tabular_lines(table: Table) -> Iterator[str]:
    """Yield the `tabular` environment."""
    # Vertical rules separate the groups, unless each has only one column.
    rule = "|" if any(width > 1 for _, width in table.column_groups()) else ""
    alignments = "l"
    for _, columns in groupby(table.columns, lambda column: column.group):
        alignments += rule + "".join("r" if metric in COSTS else "c" for metric, _ in columns)
    yield rf"\begin{{tabular}}{{{alignments}}}"
    yield r"\hline"
    yield from _header_lines(table, rule)
    for title, rows in table.blocks():
        yield r"\hline"
        if title:
            width = len(table.columns) + 1
            yield _line([rf"\multicolumn{{{width}}}{{l}}{{\emph{{{escape(title)}}}}}"])
            if rule:
                yield r"\hline"
        for row in rows:
            if row.is_ours and row is rows[-1] and not title and len(rows) >= _MIN_ROWS_FOR_RULE:
                yield r"\hline"
            name = escape(row.name) + _superscript(row.note) + _cite(row.cite)
            yield _line([name, *map(_format_cell, row.cells)])
    yield r"\hline"
    yield r"\end{tabular}"


def _text_width(text: str) -> float:
    """Estimate the width of text in Times, in em."""
    width = 0.0
    for character in text:
        if escape(character) == code_point(character):
            width += 4.5
        else:
            width += 0.3 if character in " .,-()[]fijlrt" else 0.72 if character.isupper() else 0.52
    return width


def _width(table: Table, font_size: float, gap: float) -> float:
    """Estimate a table's width in points, with `gap` points between its columns."""
    names = [_text_width(row.name + row.note) + 2 * len(row.cite) for row in table.rows]
    widths = []
    for index, (metric, _) in enumerate(table.columns):
        heading = 2.9 if metric in TEX_SYMBOLS else _text_width(plain_heading(metric))
        cells = [row.cells[index] for row in table.rows]
        texts = [_text_width(cell.text) + 0.5 * len(cell.std) for cell in cells]
        widths.append(max(heading, *texts))
    total, start = max(_text_width("Method"), *names), 0
    for name, count in table.column_groups() or [("", len(widths))]:
        total += max(_text_width(name), sum(widths[start : start + count]))
        start += count
    return total * font_size + gap * (len(widths) + 1)


def _fits_page(table: Table) -> bool:
    # Computer Modern at 6 points, the widest case of the smallest font, is like Times at 8.
    return _width(table, font_size=8, gap=2.5) <= _PAGE_WIDTH


def _with_deviations_below(table: Table) -> Table:
    """Move each row's standard deviations to a line of their own."""
    rows = []
    for row in table.rows:
        rows.append(row._replace(cells=[cell._replace(std="") for cell in row.cells]))
        if any(cell.std for cell in row.cells):
            cells = [Cell(std=cell.std) if cell.std else Cell(" ") for cell in row.cells]
            rows.append(Row("", cells, block=row.block))
    return table._replace(rows=rows)


def _split_columns(table: Table) -> list[Table]:
    """Split a table that is too wide for a page into even parts, between groups if it has any."""
    if not _fits_page(table):
        table = _with_deviations_below(table)
    indices = range(len(table.columns))
    leading = [index for index in indices if table.columns[index].metric in COSTS | DETAILS]
    groups = groupby(indices[len(leading) :], lambda index: table.columns[index].group or index)
    units = [list(group) for _, group in groups]
    if len(leading) >= len(units[0]):  # details and costs are as wide as a dataset
        units.insert(0, leading)
    else:
        units[0] = leading + units[0]
    for count in range(1, len(units) + 1):
        size, parts = ceil(len(units) / count), []
        for start in range(0, len(units), size):
            kept = [index for unit in units[start : start + size] for index in unit]
            rows = [row._replace(cells=[row.cells[index] for index in kept]) for row in table.rows]
            if start:  # the first part lists every method
                rows = [
                    row for row in rows if any(c.text.strip() or c.std for c in row.cells)
                ] or rows
            parts.append(table._replace(columns=[table.columns[i] for i in kept], rows=rows))
        is_even = len(units) % size == 0 or len(units) > 3  # not two datasets above a third
        if is_even and all(map(_fits_page, parts)):
            break
    return parts


def _count_lines(table: Table) -> int:
    return 2 + len(table.rows) + sum(bool(title) for title, _ in table.blocks())


def _split_pages(table: Table) -> list[list[Table]]:
    """Split a table into parts that fit a page, and return the parts of each page."""
    pages: list[list[Table]] = [[]]
    for part in _split_columns(table):
        chunks: list[list[Row]] = [[]]
        for row in part.rows:
            if _count_lines(part._replace(rows=[*chunks[-1], row])) > _MAX_LINES:
                chunks.append([])
            chunks[-1].append(row)
        for chunk in (part._replace(rows=rows) for rows in chunks):
            if sum(map(_count_lines, [*pages[-1], chunk])) > _MAX_LINES:
                pages.append([])
            pages[-1].append(chunk)
    return pages


def _format_table(table: Table) -> str:
    """Return a table as a float, of one column if it fits one. A long table takes several."""
    if not table.rows:
        return f"% {escape(table.caption)}\n"
    pages = _split_pages(table)
    is_narrow = all(_width(part, 8, gap=5) <= _COLUMN_WIDTH for page in pages for part in page)
    environment = "table" if is_narrow else "table*"
    caption = _escape_caption(table.caption)
    # A list of tables gets the caption without the remarks, whose citations would come first there.
    entry = f"[{{{caption}}}]" if table.notes else ""
    caption = "\n".join([caption, *map(_format_note, table.notes)])
    heading = [rf"\caption{entry}{{{caption}}}", rf"\label{{{_label(table)}}}"]
    lines = []
    for page in pages:
        stretch = 1.25 if sum(map(_count_lines, page)) < 30 else 1.1
        lines += [rf"\begin{{{environment}}}[tp]", r"\centering", *heading]
        lines.append(rf"\renewcommand{{\arraystretch}}{{{stretch}}}")
        for part in page:
            tabular = "\n".join(_tabular_lines(part))
            lines += [r"\medskip", f"\\def\\mmrsodtable{{{tabular}}}"]
            lines.append(_FIT % (2 * len(part.columns) + 2))
        lines.append(rf"\end{{{environment}}}")
        heading = [r"\addtocounter{table}{-1}", r"\caption[Continued]{Continued.}"]
    return "\n".join(lines) + "\n"


def to_latex(section: Section) -> str:
    """Return a section's tables as a fragment for a paper to `\\input`."""
    return "\n".join(map(_format_table, section.tables))


def to_latex_document(sections: Sequence[Section]) -> str:
    """Return all the tables as a document that compiles by itself, and so without citations."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{graphicx}",
        r"\renewcommand{\cite}[1]{\unskip}",
        r"\begin{document}",
    ]
    tables = [table for section in sections for table in section.tables]
    for start in range(0, len(tables), _MAX_PENDING_FLOATS):
        lines += [*map(_format_table, tables[start : start + _MAX_PENDING_FLOATS]), r"\clearpage"]
    return "\n".join([*lines, r"\end{document}"]) + "\n"
