"""Tables as LaTeX: pure ASCII that needs no package, so it compiles in any paper and engine."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from mmrsod.scoring.tables.labels import SYMBOLS, code_point, plain_heading, tex_heading
from mmrsod.scoring.tables.model import BEST, SECOND, Cell, Section, Table

_FLOATS_AT_ONCE = 10  # LaTeX holds only so many back
_MARKS = {0: "%s", BEST: r"\textbf{%s}", SECOND: r"\underline{%s}"}
_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_SYMBOLS = {
    **{character: "\\" + character for character in "&%$#_{}"},
    # Braces keep [ and * from becoming arguments of the \\ before them, and - from joining up.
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
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def escape(text: str) -> str:
    return "".join(map(_escape_character, unicodedata.normalize("NFC", text)))


def _escape_character(character: str) -> str:
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    if " " <= character <= "~":
        return character
    parts = unicodedata.normalize("NFD", character)
    base, accent = parts[0], parts[1:]
    if base.isascii() and base.isalpha() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{base}}}"
    return code_point(character)


def _cell(cell: Cell) -> str:
    text = _MARKS[cell.mark] % (escape(cell.text) or "--")
    return rf"{text}{{\scriptsize$\,\pm\,${cell.deviation}}}" if cell.deviation else text


def _superscript(key: str) -> str:
    return rf"\textsuperscript{{{key}}}" if key else ""


def _label(table: Table) -> str:
    """Other characters become their codes, so that different names keep different labels."""
    words = re.sub(r"[\s_]+", "-", table.label)
    return "tab:" + re.sub(r"[^A-Za-z0-9.-]", lambda match: f"{ord(match[0]):x}", words)


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _body(table: Table) -> Iterator[str]:
    spans = table.spans()
    # Rules part the datasets, but not groups of one column each.
    rule = "|" if any(count > 1 for _, count in spans) else ""
    widths = [count for _, count in spans] or [len(table.columns)]
    yield rf"\begin{{tabular}}{{l{''.join(rule + 'c' * width for width in widths)}}}"
    yield r"\hline"
    if spans:
        ends = [rule] * (len(spans) - 1) + [""]
        groups = zip(spans, ends, strict=True)
        yield _line(
            ["", *(rf"\multicolumn{{{n}}}{{c{end}}}{{{escape(g)}}}" for (g, n), end in groups)]
        )
    headings = [
        tex_heading(metric) if metric in SYMBOLS else escape(plain_heading(metric))
        for metric, _ in table.columns
    ]
    yield _line(["Method", *headings])
    for title, rows in table.blocks():
        yield r"\hline"
        if title:
            width = len(table.columns) + 1
            yield _line([rf"\multicolumn{{{width}}}{{l}}{{\emph{{{escape(title)}}}}}"])
        for row in rows:
            yield _line([escape(row.name) + _superscript(row.note), *map(_cell, row.cells)])
    yield r"\hline"


def _table(table: Table) -> str:
    if not table.rows:
        return f"% {escape(table.caption)}\n"
    lines = [
        r"\begin{table*}",
        r"\centering",
        rf"\caption{{{escape(table.caption)}}}",
        rf"\label{{{_label(table)}}}",
        r"\smallskip",
        r"\footnotesize",
        *([r"\setlength{\tabcolsep}{2.5pt}"] if len(table.columns) > 10 else []),
        r"\providecommand{\resizebox}[3]{#3}% with graphicx, a wide table shrinks to fit",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\renewcommand{{\arraystretch}}{{{1.25 if len(table.rows) < 25 else 1.1}}}%",
        *_body(table),
        r"\end{tabular}}",
    ]
    if table.notes:
        notes = [_superscript(key) + escape(text) for text, key in table.notes]
        lines += [r"\par\smallskip\parbox{\linewidth}{\scriptsize\raggedright", *notes, "}"]
    return "\n".join([*lines, r"\end{table*}"]) + "\n"


def to_latex(section: Section) -> str:
    """A fragment for a paper to `\\input`."""
    return "\n".join(map(_table, section.tables))


def document(sections: Sequence[Section]) -> str:
    """All the tables as a document that compiles by itself."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{graphicx}",
        r"\begin{document}",
    ]
    tables = [table for section in sections for table in section.tables]
    for start in range(0, len(tables), _FLOATS_AT_ONCE):
        lines += [*map(_table, tables[start : start + _FLOATS_AT_ONCE]), r"\clearpage"]
    return "\n".join([*lines, r"\end{document}"]) + "\n"
