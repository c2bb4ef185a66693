"""PR, F-measure and E-measure curves and box plots, each one column of a paper wide."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.report.figures import Plot, lettered, paper_style, save
from mmrsod.scoring.score import mean_curve
from mmrsod.scoring.tables.labels import tex_heading

_FIRST_COLOUR = "#E00000"  # no other is red
# From Okabe and Ito's and from Tol's colour-blind palettes. No two of 70 methods look the same.
_COLOURS = ("#0072B2", "#009E73", "#E69F00", "#000000", "#AA4499", "#56B4E9", "#888888")
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1.2, 1, 1.2)), (0, (2, 2)))
_MARKERS = "osD^v<>PX*"
_WIDTH_INCHES = 3.5
_LEGEND_INSIDE = 6  # methods
_SHOWN_BELOW_PEAK = 0.1


def draw_plots(evaluation: Evaluation, methods: Sequence[str]) -> dict[str, Plot]:
    """By name. A method's place among `methods` gives it the same look for every dataset."""
    looks = {method: _look(methods.index(method)) for method in evaluation.scores}
    with paper_style():
        plots = {"pr_curve": save(_pr_curve(evaluation, looks), "Precision against recall")}
        for name in "F", "E":
            axes = _threshold_curve(evaluation, looks, name)
            plots[f"{name.lower()}_curve"] = save(axes, f"{name}-measure against threshold")
        for metric in evaluation.metric_names:
            axes = _box_plot(evaluation, looks, metric)
            plots[f"box_{metric}"] = save(axes, f"Box plot of {metric}")
    return plots


Looks = dict[str, dict[str, Any]]  # by method, the properties of its line


def _look(number: int) -> dict[str, Any]:
    if number == 0:
        return dict(color=_FIRST_COLOUR, linewidth=2, marker="o", markersize=4.5, zorder=4)
    turn, colour = divmod(number - 1, len(_COLOURS))
    return dict(
        color=_COLOURS[colour],
        linestyle=_DASHES[turn % len(_DASHES)],
        linewidth=0.8,
        marker=_MARKERS[number % len(_MARKERS)],
        markersize=3,
        markeredgewidth=0.6,
        markerfacecolor="white" if turn % 2 else _COLOURS[colour],
    )


def _axes(evaluation: Evaluation, height: float) -> Axes:
    """Axes of a fixed size: labels and legend grow the image instead of squeezing the plot."""
    axes = Figure((_WIDTH_INCHES * 0.83, height)).add_axes((0, 0, 1, 1))
    (title,) = lettered([f"{evaluation.dataset}, {evaluation.setting}"], 56)
    axes.set_title(title, loc="right", color="0.4", pad=3)
    return axes


def _curves(evaluation: Evaluation, looks: Looks, x_name: str | None, y_name: str) -> Axes:
    axes, at_best = _axes(evaluation, 2.3), []
    for method, scores in evaluation.scores.items():
        x = mean_curve(scores, x_name) if x_name else np.arange(256)
        y = mean_curve(scores, y_name)
        # The marker at the best threshold also shows a curve that is only one point.
        best = int(mean_curve(scores, "E" if y_name == "E" else "F").argmax())
        axes.plot(x, y, markevery=[best], **looks[method])
        at_best.append(y[best])
    # Far from its best threshold a curve plunges, which would squeeze the rest flat.
    heights = np.array([line.get_ydata() for line in axes.lines])
    low = max(heights[:, 1:-1].min(), min(at_best) - _SHOWN_BELOW_PEAK)
    low, top = min(low, *at_best), heights.max()
    margin = max(0.05 * (top - low), 0.01)
    axes.set_ylim(low - margin, top + margin)
    _add_legend(axes, lettered(evaluation.scores), looks)
    return axes


def _add_legend(axes: Axes, names: list[str], looks: Looks) -> None:
    inside = len(names) <= _LEGEND_INSIDE
    legend = axes.legend(
        axes.lines,
        ["name"] * len(names),  # matplotlib would drop a name that starts with an underscore
        loc="best" if inside else "upper center",
        bbox_to_anchor=None if inside else (0.43, -0.17),
        ncols=1 if inside else max(1, min(3, 54 // (8 + max(map(len, names))))),
        frameon=inside,
        handlelength=3.5,
        handletextpad=0.5,
        columnspacing=1,
        labelspacing=0.3,
    )
    for text, name, look in zip(legend.get_texts(), names, looks.values(), strict=True):
        text.set(text=name, fontweight=_weight(look))


def _weight(look: dict[str, Any]) -> str:
    return "bold" if look["color"] == _FIRST_COLOUR else "normal"


def _pr_curve(evaluation: Evaluation, looks: Looks) -> Axes:
    axes = _curves(evaluation, looks, "recall", "precision")
    # The highest thresholds leave long flat tails, and methods differ at the bend.
    bends = [line.get_xydata()[line.get_markevery()][0, 0] for line in axes.lines]  # type: ignore[index,call-overload]
    left = max(axes.dataLim.x0, min(bends) - 3 * _SHOWN_BELOW_PEAK)
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(left - 0.01, axes.dataLim.x1 + 0.01))
    return axes


def _threshold_curve(evaluation: Evaluation, looks: Looks, name: str) -> Axes:
    axes = _curves(evaluation, looks, None, name)
    axes.set(xlabel="Threshold", ylabel=f"{name}-measure", xlim=(-4, 259))
    return axes


def _box_plot(evaluation: Evaluation, looks: Looks, metric: str) -> Axes:
    names = lettered(evaluation.scores)
    lines = max(name.count("\n") + 1 for name in names)
    axes = _axes(evaluation, 0.3 + len(names) * (0.06 + 0.12 * lines))
    parts = axes.boxplot(
        [columns[metric] for columns in evaluation.columns.values()],
        orientation="horizontal",
        widths=0.6,
        patch_artist=True,
        showmeans=True,
        medianprops={"color": "black"},
        meanprops={"marker": "D", "markersize": 3, "mfc": "white", "mec": "black", "mew": 0.6},
        flierprops={"marker": ".", "markersize": 2.5, "mfc": "0.4", "mec": "none"},
    )
    axes.set_yticks(range(1, len(names) + 1), names)
    for box, label, look in zip(
        parts["boxes"], axes.get_yticklabels(), looks.values(), strict=True
    ):
        box.set(facecolor=look["color"] + "99", linewidth=0.7)
        label.set_fontweight(_weight(look))
    axes.invert_yaxis()
    axes.grid(False, axis="y")
    axes.set_xlabel(f"{tex_heading(metric)} per image", parse_math=True)
    return axes
