"""Draws PR, F-measure and E-measure curves and box plots, each one column of a paper wide."""

import io
import textwrap
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.score import mean_curve
from mmrsod.scoring.tables import code_point, tex_heading

DPI = 300
_RC_PARAMS = {
    "font.size": 8,
    "axes.titlesize": 7,
    "legend.fontsize": 7,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "0.9",
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "text.parse_math": False,  # a $ in a user's name is not mathematics
}
_FIRST_COLOUR = "#E00000"  # only the first method is red
# From Okabe and Ito's and from Tol's colour-blind palettes. No two of 70 methods look the same.
_COLOURS = ("#0072B2", "#009E73", "#E69F00", "#000000", "#AA4499", "#56B4E9", "#888888")
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1.2, 1, 1.2)), (0, (2, 2)))
_MARKERS = "osD^v<>PX*"
_AXES_WIDTH = 3.5 * 0.83  # inches; with its labels, a plot is 3.5 inches wide
_MAX_METHODS_FOR_INNER_LEGEND = 6
_RANGE_BELOW_PEAK = 0.1  # how far a curve's axis extends below the lowest peak

LineStyles = dict[str, dict[str, Any]]  # by method, the arguments of `Axes.plot`


class Plot(NamedTuple):
    """A figure in both file formats."""

    description: str
    png: bytes
    pdf: bytes


def paper_style() -> AbstractContextManager[None]:
    """Return a context in which matplotlib draws in the report's style."""
    # "default" overrides the user's matplotlibrc, which might hand the names to TeX.
    return matplotlib.style.context(["default", _RC_PARAMS])


def drawable_names(names: Iterable[str], width: int = 32) -> list[str]:
    """Replace the characters that the font lacks by their codes, and wrap the names at `width`."""
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))

    def drawable(character: str) -> str:
        has_glyph = character.isprintable() and font.get_char_index(ord(character))
        return character if has_glyph else code_point(character)

    return [textwrap.fill("".join(map(drawable, name)), width) for name in names]


def save_plot(axes: Axes, description: str) -> Plot:
    """Render the figure of `axes` as PNG and PDF, cropped to its content."""
    figure, png, pdf = axes.figure, io.BytesIO(), io.BytesIO()
    assert isinstance(figure, Figure)
    box = figure.get_tightbbox().padded(0.04)  # measured once for both formats
    figure.savefig(png, format="png", dpi=DPI, bbox_inches=box, pil_kwargs={"compress_level": 3})
    figure.savefig(pdf, format="pdf", bbox_inches=box, metadata={"CreationDate": None})
    return Plot(description, png.getvalue(), pdf.getvalue())


def draw_plots(evaluation: Evaluation, methods: Sequence[str]) -> dict[str, Plot]:
    """Draw a dataset's plots, by file stem. A method's index in `methods` sets its style."""
    styles = {method: line_style(methods.index(method)) for method in evaluation.scores}
    with paper_style():
        plots = {"pr_curve": save_plot(_pr_curve(evaluation, styles), "Precision against recall")}
        for name in "F", "E":
            axes = _threshold_curve(evaluation, styles, name)
            plots[f"{name.lower()}_curve"] = save_plot(axes, f"{name}-measure against threshold")
        for metric in evaluation.metric_names:
            axes = _box_plot(evaluation, styles, metric)
            plots[f"box_{metric}"] = save_plot(axes, f"Box plot of {metric}")
    return plots


def line_style(index: int) -> dict[str, Any]:
    """Return the arguments of `Axes.plot` for a method. The first is thick and red."""
    if index == 0:
        return dict(color=_FIRST_COLOUR, linewidth=2, marker="o", markersize=4.5, zorder=4)
    cycle, colour = divmod(index - 1, len(_COLOURS))
    return dict(
        color=_COLOURS[colour],
        linestyle=_DASHES[cycle % len(_DASHES)],
        linewidth=0.8,
        marker=_MARKERS[index % len(_MARKERS)],
        markersize=3,
        markeredgewidth=0.6,
        markerfacecolor="white" if cycle % 2 else _COLOURS[colour],
    )


def _font_weight(style: dict[str, Any]) -> str:
    return "bold" if style["color"] == _FIRST_COLOUR else "normal"


def _new_axes(evaluation: Evaluation, height: float) -> Axes:
    """Create axes of a fixed size, so that labels enlarge the image instead of squeezing them."""
    axes = Figure((_AXES_WIDTH, height)).add_axes((0, 0, 1, 1))
    (title,) = drawable_names([f"{evaluation.dataset.name}, {evaluation.setting}"], 56)
    axes.set_title(title, loc="right", color="0.4", pad=3)
    return axes


def _pr_curve(evaluation: Evaluation, styles: LineStyles) -> Axes:
    axes = _draw_curves(evaluation, styles, "recall", "precision")
    axes.set(xlabel="Recall", ylabel="Precision")
    return axes


def _threshold_curve(evaluation: Evaluation, styles: LineStyles, name: str) -> Axes:
    axes = _draw_curves(evaluation, styles, None, name)
    # The first and last thresholds predict everything or nothing. Hide the drop to those points.
    for line in axes.lines:
        y = np.array(line.get_ydata())
        y[[0, -1]] = np.where(y[[0, -1]] < axes.get_ylim()[0], np.nan, y[[0, -1]])
        line.set_ydata(y)
    axes.set(xlabel="Threshold", ylabel=f"{name}-measure", xlim=(-4, 259))
    return axes


def _draw_curves(
    evaluation: Evaluation, styles: LineStyles, x_name: str | None, y_name: str
) -> Axes:
    """Plot one mean curve against another, or against the threshold if `x_name` is None."""
    axes = _new_axes(evaluation, 2.3)
    best_xs, best_ys = [], []
    for method, scores in evaluation.scores.items():
        x = mean_curve(scores, x_name) if x_name else np.arange(256)
        y = mean_curve(scores, y_name)
        # The marker at the best threshold also shows a curve that is only one point.
        best = int(mean_curve(scores, "E" if y_name == "E" else "F").argmax())
        axes.plot(x, y, markevery=[best], **styles[method])
        best_xs.append(float(x[best]))
        best_ys.append(float(y[best]))

    # Zoom in on the best thresholds. Far from them a curve plunges, which would flatten the rest.
    ys = np.array([line.get_ydata() for line in axes.lines])
    bottom = max(float(ys[:, 1:-1].min()), min(best_ys) - _RANGE_BELOW_PEAK)
    bottom, top = min(bottom, *best_ys), float(ys.max())
    margin = max(0.05 * (top - bottom), 0.01)
    axes.set_ylim(bottom - margin, top + margin)
    if x_name:  # the highest thresholds leave long flat tails, and methods differ at the bend
        left = max(axes.dataLim.x0, min(best_xs) - 3 * _RANGE_BELOW_PEAK)
        axes.set_xlim(left - 0.01, axes.dataLim.x1 + 0.01)
    _add_legend(axes, styles)
    return axes


def _add_legend(axes: Axes, styles: LineStyles) -> None:
    """Add a legend inside the axes, or below them if there are many methods."""
    names = drawable_names(styles)
    inside = len(names) <= _MAX_METHODS_FOR_INNER_LEGEND
    columns_that_fit = 54 // (8 + max(map(len, names)))  # in characters, with 8 for the handle
    legend = axes.legend(
        axes.lines,
        ["name"] * len(names),  # set below: matplotlib drops a label that starts with an underscore
        loc="best" if inside else "upper center",
        bbox_to_anchor=None if inside else (0.43, -0.17),
        ncols=1 if inside else max(1, min(3, columns_that_fit)),
        frameon=inside,
        handlelength=3.5,
        handletextpad=0.5,
        columnspacing=1,
        labelspacing=0.3,
    )
    for text, name, style in zip(legend.get_texts(), names, styles.values(), strict=True):
        text.set(text=name, fontweight=_font_weight(style))


def _box_plot(evaluation: Evaluation, styles: LineStyles, metric: str) -> Axes:
    names = drawable_names(styles)
    lines_per_name = max(name.count("\n") + 1 for name in names)
    axes = _new_axes(evaluation, 0.3 + len(names) * (0.06 + 0.12 * lines_per_name))
    artists = axes.boxplot(
        [metrics[metric] for metrics in evaluation.per_image.values()],
        orientation="horizontal",
        widths=0.6,
        patch_artist=True,
        showmeans=True,
        medianprops={"color": "black"},
        meanprops={"marker": "D", "markersize": 3, "mfc": "white", "mec": "black", "mew": 0.6},
        flierprops={"marker": ".", "markersize": 2.5, "mfc": "0.4", "mec": "none"},
    )
    axes.set_yticks(range(1, len(names) + 1), names)
    labels = axes.get_yticklabels()
    for box, label, style in zip(artists["boxes"], labels, styles.values(), strict=True):
        box.set(facecolor=style["color"] + "99", linewidth=0.7)  # 60% opaque
        label.set_fontweight(_font_weight(style))
    axes.invert_yaxis()
    axes.grid(False, axis="y")
    axes.set_xlabel(f"{tex_heading(metric)} per image", parse_math=True)
    return axes
