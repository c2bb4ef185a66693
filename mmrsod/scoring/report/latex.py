"""Tables as LaTeX: pure ASCII that needs no package, so it compiles in any paper and engine."""

import unicodedata

from mmrsod.scoring.report.labels import code_point, tex_heading
from mmrsod.scoring.report.tables import BEST, SECOND, Section, Table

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


def _table(table: Table) -> str:
    if not table.rows:
        return f"% {escape(table.caption)}\n"
    rows = [
        [escape(method), *(_MARKS[mark] % escape(text) for text, mark in cells)]
        for method, cells in table.rows.items()
    ]
    lines = [
        r"\begin{table*}",
        r"\centering",
        rf"\caption{{{escape(table.caption)}}}",
        r"\smallskip",
        r"\providecommand{\resizebox}[3]{#3}% with graphicx, a wide table shrinks to fit",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        r"\renewcommand{\arraystretch}{1.25}%",
        rf"\begin{{tabular}}{{l{'c' * len(table.metrics)}}}",
        r"\hline",
        " & ".join(["Method", *map(tex_heading, table.metrics)]) + r" \\",
        r"\hline",
        *(" & ".join(row) + r" \\" for row in rows),
        r"\hline",
        r"\end{tabular}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def to_latex(section: Section) -> str:
    """A fragment for a paper to `\\input`."""
    return "\n".join(map(_table, section.tables))


def document(sections: list[Section]) -> str:
    """All the tables as a document that compiles by itself."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{graphicx}",
        r"\begin{document}",
        *map(to_latex, sections),
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"
