"""Lays out the comparison for a terminal, as plain text that no width cuts short."""

from rich.cells import cell_len

from mmrsod.scoring.folders import Evaluation


def format_comparison(evaluation: Evaluation) -> str:
    rows = {
        method: [f"{value:.4f}" for value in figures.values()]
        for method, figures in evaluation.figures.items()
    }
    width = max(map(cell_len, ["Method", *rows]))
    lines = [f"{len(evaluation.masks)} images, {evaluation.setting}"]
    for name, cells in [("Method", evaluation.metrics), *rows.items()]:
        padding = " " * (width - cell_len(name))
        lines.append(name + padding + "".join(cell.rjust(8) for cell in cells))
    for method, count in evaluation.resized.items():
        if count:
            lines.append(f"{method}: {count} maps were resized to their masks.")
    return "\n".join(lines)
