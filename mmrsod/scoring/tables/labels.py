"""How tables and plots name their metrics."""

from collections.abc import Sequence

from mmrsod.utils.errors import UserError

LOWER_IS_BETTER = frozenset({"MAE"})
USUAL_METRICS = ("S", "F_max", "E_max", "MAE")  # those that fit a page three times over

# The papers' notation, in the TeX that matplotlib reads too.
SYMBOLS = {
    "S": r"S_\alpha",
    "MAE": r"\mathrm{MAE}",
    **{f"F_{kind}": rf"F_\beta^{{\mathrm{{{kind}}}}}" for kind in ("max", "mean", "adp")},
    **{f"E_{kind}": rf"E_\xi^{{\mathrm{{{kind}}}}}" for kind in ("max", "mean", "adp")},
    "wF": r"F_\beta^w",
    "IoU": r"\mathrm{IoU}",
    "bIoU": r"\mathrm{bIoU}",
}
COSTS = {"params": "Params (M)", "GMAC": "GMAC", "speed": "Images/s"}


def choose_columns(asked: Sequence[str], known: Sequence[str]) -> list[str]:
    """In the order asked, and in any letter case."""
    by_lower_case = {name.lower(): name for name in known}
    if unknown := [name for name in asked if name.lower() not in by_lower_case]:
        raise UserError(f"There is no metric {unknown[0]!r}. Use {', '.join(known)}.", "metrics")
    chosen = list(dict.fromkeys(by_lower_case[name.lower()] for name in asked))
    if chosen and COSTS.keys() >= set(chosen):
        raise UserError("Those are only costs. Add a metric, such as S.", "metrics")
    return chosen


def plain_heading(metric: str) -> str:
    if metric not in SYMBOLS:
        return COSTS.get(metric, metric)
    return f"{metric.replace('_', ' ')} {'↓' if metric in LOWER_IS_BETTER else '↑'}"


def tex_heading(metric: str) -> str:
    arrow = r"\downarrow" if metric in LOWER_IS_BETTER else r"\uparrow"
    return f"${SYMBOLS[metric]}{{{arrow}}}$"


def code_point(character: str) -> str:
    """Stands in for a character that the font lacks, so that different names stay different."""
    return f"(U+{ord(character):04X})"


def in_words(names: Sequence[str]) -> str:
    """`a, b and c`"""
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
