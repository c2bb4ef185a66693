"""Lays out the comparison for a terminal."""

from mmrsod.scoring.folders import Evaluation
from mmrsod.utils.columns import format_columns
from mmrsod.utils.errors import some_of


def format_comparison(evaluation: Evaluation) -> str:
    rows = [
        [method, *(f"{value:.4f}" for value in metrics.values())]
        for method, metrics in evaluation.metrics.items()
    ]
    lines = [f"{len(evaluation.masks)} images, {evaluation.setting}"]
    lines.append(format_columns([["Method", *evaluation.metric_names], *rows]))
    for method, count in evaluation.resized.items():
        if count:
            lines.append(f"{method}: {count} maps were resized to their masks.")
    if evaluation.with_nodata:
        lines.append(f"{evaluation.with_nodata} images have nodata, which is not scored.")
    if evaluation.left_out:
        lines.append(f"Only nodata, so left out: {some_of(list(evaluation.left_out))}.")
    return "\n".join(lines)
