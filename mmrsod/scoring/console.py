"""Lays out the comparison for a terminal."""

from mmrsod.columns import format_columns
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
    return "\n".join(lines)
