"""PR curves, F-measure curves and box plots, each one column of a paper wide."""

import io
import textwrap
from typing import NamedTuple

import numpy as np
from matplotlib import font_manager, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.report.labels import code_point, tex_heading
from mmrsod.scoring.score import mean_curve

_STYLE = {
    "font.size": 8,
    "axes.titlesize": 7,
    "legend.fontsize": 7,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "0.9",
    "lines.linewidth": 1.2,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
}
# Okabe and Ito's colour-blind palette. Seven colours and four dashes tell 28 methods apart.
_COLOURS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", "-.", ":")
_WIDTH_INCHES = 3.5


class Plot(NamedTuple):
    name: str
    description: str
    png: bytes
    pdf: bytes


def draw_plots(evaluation: Evaluation) -> list[Plot]:
    # "default" sets aside the user's matplotlibrc, which might hand the names to TeX.
    with style.context(["default", _STYLE]):
        return [
            _save(_pr_curve(evaluation), "pr_curve", "Precision against recall"),
            _save(_f_curve(evaluation), "f_curve", "F-measure against threshold"),
            *(
                _save(_box_plot(evaluation, metric), f"box_{metric}", f"Box plot of {metric}")
                for metric in evaluation.metric_names
            ),
        ]


def _save(axes: Axes, name: str, description: str) -> Plot:
    figure, png, pdf = axes.figure, io.BytesIO(), io.BytesIO()
    assert isinstance(figure, Figure)
    box = figure.get_tightbbox().padded(0.04)  # measured once for both formats
    figure.savefig(png, format="png", dpi=300, bbox_inches=box)
    figure.savefig(pdf, format="pdf", bbox_inches=box, metadata={"CreationDate": None})
    return Plot(name, description, png.getvalue(), pdf.getvalue())


def _axes(evaluation: Evaluation, height: float) -> Axes:
    """Axes of a fixed size: labels and legend grow the image instead of squeezing the plot."""
    axes = Figure((_WIDTH_INCHES * 0.83, height)).add_axes((0, 0, 1, 1))
    axes.set_title(evaluation.setting, loc="right", color="0.4", pad=3)
    return axes


def _names(evaluation: Evaluation) -> list[str]:
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    drawable = [
        "".join(c if font.get_char_index(ord(c)) else code_point(c) for c in method)
        for method in evaluation.scores
    ]
    return [textwrap.fill(name, 32) for name in drawable]


def _curves(evaluation: Evaluation, x_name: str | None, y_name: str) -> Axes:
    axes = _axes(evaluation, 2.3)
    for index, scores in enumerate(evaluation.scores.values()):
        axes.plot(
            mean_curve(scores, x_name) if x_name else np.arange(256),
            mean_curve(scores, y_name),
            color=_COLOURS[index % len(_COLOURS)],
            linestyle=_DASHES[index % len(_DASHES)],
            # The dot at the best F also shows a curve that is only one point.
            marker="o",
            markersize=3,
            markevery=[int(mean_curve(scores, "F").argmax())],
            zorder=3 if index == 0 else 2,
        )
    names = _names(evaluation)
    inside = len(names) <= 6
    legend = axes.legend(
        axes.lines,
        ["name"] * len(names),  # matplotlib would drop a name that starts with an underscore
        loc="best" if inside else "upper center",
        bbox_to_anchor=None if inside else (0.5, -0.17),
        ncols=1 if inside else max(1, min(3, 40 // max(map(len, names)))),
        frameon=inside,
        handlelength=3,
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)
    # The end thresholds call all or almost nothing salient, and would squeeze the rest flat.
    heights = np.array([line.get_ydata() for line in axes.lines])
    low, top = heights[:, 1:-1].min(), heights.max()
    margin = max(0.05 * (top - low), 0.01)
    axes.set_ylim(low - margin, top + margin)
    return axes


def _pr_curve(evaluation: Evaluation) -> Axes:
    axes = _curves(evaluation, "recall", "precision")
    axes.set(xlabel="Recall", ylabel="Precision")
    return axes


def _f_curve(evaluation: Evaluation) -> Axes:
    axes = _curves(evaluation, None, "F")
    axes.set(xlabel="Threshold", ylabel="F-measure", xlim=(-4, 259))
    return axes


def _box_plot(evaluation: Evaluation, metric: str) -> Axes:
    names = _names(evaluation)
    lines = max(name.count("\n") + 1 for name in names)
    axes = _axes(evaluation, 0.3 + len(names) * (0.12 + 0.12 * lines))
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
    for index, box in enumerate(parts["boxes"]):
        box.set(facecolor=_COLOURS[index % len(_COLOURS)] + "99", linewidth=0.7)
    axes.set_yticks(range(1, len(names) + 1), names, parse_math=False)
    axes.invert_yaxis()
    axes.grid(False, axis="y")
    axes.set_xlabel(f"{tex_heading(metric)} per image")
    return axes
