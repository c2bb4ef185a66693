"""How the report names its metrics."""

LOWER_IS_BETTER = frozenset({"MAE"})

# The papers' notation, in the TeX that matplotlib reads too.
SYMBOLS = {
    "S": r"S_\alpha",
    "MAE": r"\mathrm{MAE}",
    **{f"F_{kind}": rf"F_\beta^{{\mathrm{{{kind}}}}}" for kind in ("max", "mean", "adp")},
    **{f"E_{kind}": rf"E_\xi^{{\mathrm{{{kind}}}}}" for kind in ("max", "mean", "adp")},
    "wF": r"F_\beta^w",
    "IoU": r"\mathrm{IoU}",
}


def plain_heading(metric: str) -> str:
    return f"{metric.replace('_', ' ')} {'↓' if metric in LOWER_IS_BETTER else '↑'}"


def tex_heading(metric: str) -> str:
    arrow = r"\downarrow" if metric in LOWER_IS_BETTER else r"\uparrow"
    return f"${SYMBOLS[metric]}{arrow}$"


def code_point(character: str) -> str:
    """Stands in for a character that the font lacks, so that different names stay different."""
    return f"(U+{ord(character):04X})"
