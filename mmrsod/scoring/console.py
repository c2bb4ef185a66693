"""Lays out the comparison for a terminal."""

from mmrsod.columns import format_columns
from mmrsod.errors import some_of
from mmrsod.scoring.folders import Evaluation


def format_comparison(evaluation: Evaluation) -> str:
    rows = [
        [method, *(f"{value:.4f}" for value in figures.values())]
        for method, figures in evaluation.figures.items()
    ]
    lines = [f"{len(evaluation.masks)} images, {evaluation.setting}"]
    lines.append(format_columns([["Method", *evaluation.metrics], *rows]))
    for method, count in evaluation.resized.items():
        if count:
            lines.append(f"{method}: {count} maps were resized to their masks.")
    if evaluation.with_nodata:
        lines.append(f"{evaluation.with_nodata} images have nodata, which is not scored.")
    if evaluation.left_out:
        lines.append(f"Only nodata, so left out: {some_of(list(evaluation.left_out))}.")
    return "\n".join(lines)
