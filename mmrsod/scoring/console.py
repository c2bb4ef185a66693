"""Lays out the comparison for a terminal."""

from collections.abc import Mapping

from mmrsod.scoring.folders import Evaluation
from mmrsod.utils.columns import format_columns
from mmrsod.utils.errors import some_of


def format_table(metrics: Mapping[str, Mapping[str, float]]) -> str:
    """A row for each method. Integers are counts."""
    rows = [
        [method, *(str(v) if isinstance(v, int) else f"{v:.4f}" for v in values.values())]
        for method, values in metrics.items()
    ]
    return format_columns([["Method", *next(iter(metrics.values()))], *rows])


def format_comparison(evaluation: Evaluation) -> str:
    names = evaluation.metric_names
    shown = {method: {n: own[n] for n in names} for method, own in evaluation.metrics.items()}
    heading = f"{len(evaluation.masks)} images, {evaluation.setting}"
    return "\n".join([heading, format_table(shown), *remarks_on(evaluation)])


def remarks_on(evaluation: Evaluation) -> list[str]:
    lines = []
    for method, count in evaluation.resized.items():
        if count:
            lines.append(f"{method}: {count} maps were resized to their masks.")
    if evaluation.with_nodata:
        lines.append(f"{evaluation.with_nodata} images have nodata, which is not scored.")
    if evaluation.left_out:
        lines.append(f"Only nodata, so left out: {some_of(list(evaluation.left_out))}.")
    return lines
