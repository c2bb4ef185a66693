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
    lines = [f"{len(evaluation.masks)} images, {evaluation.setting}"]
    lines.append(format_table(evaluation.metrics))
    for method, count in evaluation.resized.items():
        if count:
            lines.append(f"{method}: {count} maps were resized to their masks.")
    if evaluation.with_nodata:
        lines.append(f"{evaluation.with_nodata} images have nodata, which is not scored.")
    if evaluation.left_out:
        lines.append(f"Only nodata, so left out: {some_of(list(evaluation.left_out))}.")
    return "\n".join(lines)
