"""Draws PR, F-measure and E-measure curves, alone and for all datasets together, and box plots."""

from collections.abc import Sequence

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.report.sections import describe
from mmrsod.scoring.report.style import (
    LineStyles,
    Plot,
    add_legend_below,
    column_size,
    drawable,
    font_weight,
    new_figure,
    page_size,
    save_plot,
    text_size,
)
from mmrsod.scoring.score import mean_curve
from mmrsod.scoring.tables import join_with_and, tex_heading

_CURVES = {  # by file stem: what is on the y axis, and the caption
    "pr_curve": ("precision", "Precision against recall"),
    "f_curve": ("F", "F-measure against threshold"),
    "e_curve": ("E", "E-measure against threshold"),
}
_MARKER_NOTE = "A marker shows the best threshold."
_RANGE_BELOW_PEAK = 0.1  # how far a curve's axis extends below the lowest peak
_WHISKER_PERCENTILES = (5, 95)  # unlike multiples of the box, these suit a logarithmic axis too
_MIN_MAE = 1e-4  # the last decimal of the tables; the axis is linear below it, to include 0


def draw_curves(evaluation: Evaluation, styles: LineStyles) -> dict[str, Plot]:
    """Draw each of a dataset's curves in a figure one column wide. Return them by file stem."""
    plots = {}
    for stem, (name, caption) in _CURVES.items():
        figure = new_figure(*column_size())
        _draw_curve(figure.add_subplot(), evaluation, styles, name)
        _add_legend(figure, [evaluation], styles)
        plots[stem] = save_plot(figure, f"{caption} on {describe(evaluation)}. {_MARKER_NOTE}")
    return plots


def draw_all_curves(evaluations: Sequence[Evaluation], styles: LineStyles) -> Plot:
    """Draw a page-wide panel with a row of curves for each dataset, and one legend."""
    width, max_height = page_size()
    height = min(0.75 * column_size()[1] * len(evaluations), 0.9 * max_height)
    figure = new_figure(width, height)
    grid = figure.subplots(len(evaluations), len(_CURVES), squeeze=False)
    for row, evaluation in zip(grid, evaluations, strict=True):
        for axes, (name, _) in zip(row, _CURVES.values(), strict=True):
            _draw_curve(axes, evaluation, styles, name)
    figure.align_ylabels()
    _add_legend(figure, evaluations, styles)
    datasets = join_with_and([evaluation.dataset.name for evaluation in evaluations])
    caption = f"PR, F-measure and E-measure curves on {datasets}, {evaluations[0].setting}."
    return save_plot(figure, f"{caption} {_MARKER_NOTE}")


def _draw_curve(axes: Axes, evaluation: Evaluation, styles: LineStyles, name: str) -> None:
    """Plot each method's mean precision against recall, or its F or E against the threshold."""
    is_pr = name == "precision"
    best_xs, best_ys = [], []
    for method, scores in evaluation.scores.items():
        x = mean_curve(scores, "recall") if is_pr else np.arange(256)
        y = mean_curve(scores, name)
        # The marker at the best threshold also shows a curve that is only one point.
        best = int((mean_curve(scores, "F") if is_pr else y).argmax())
        axes.plot(x, y, markevery=[best], **styles[method])
        best_xs.append(float(x[best]))
        best_ys.append(float(y[best]))

    # Zoom in on the best thresholds. Far from them a curve plunges, which would flatten the rest.
    ys = np.array([line.get_ydata() for line in axes.lines])
    bottom = max(float(ys[:, 4:-4].min()), min(best_ys) - _RANGE_BELOW_PEAK)
    bottom, top = min(bottom, *best_ys), float(ys.max())
    margin = max(0.05 * (top - bottom), 0.01)
    axes.set(ylim=(bottom - margin, top + margin), title=drawable(evaluation.dataset.name))
    if is_pr:  # the highest thresholds leave long flat tails, and methods differ at the bend
        left = max(axes.dataLim.x0, min(best_xs) - 3 * _RANGE_BELOW_PEAK)
        axes.set(xlabel="Recall", ylabel="Precision", xlim=(left - 0.01, axes.dataLim.x1 + 0.01))
        return
    # The first and last thresholds predict everything or nothing. Hide the drop to those points.
    for line, y in zip(axes.lines, ys, strict=True):
        y[[0, -1]] = np.where(y[[0, -1]] < bottom - margin, np.nan, y[[0, -1]])
        line.set_ydata(y)
    axes.set(xlabel="Threshold", ylabel=f"{name}-measure", xlim=(-4, 259))


def _add_legend(figure: Figure, evaluations: Sequence[Evaluation], styles: LineStyles) -> None:
    methods = [method for method in styles if any(method in one.scores for one in evaluations)]
    handles = [Line2D([], [], **styles[method]) for method in methods]
    legend = add_legend_below(figure, handles, methods)
    legend.get_texts()[0].set_fontweight(font_weight(methods[0] == next(iter(styles))))


def draw_box_plot(evaluation: Evaluation, styles: LineStyles, metric: str) -> Plot:
    """Draw the distribution of a metric over the images, with a box for each method."""
    names = [drawable(method) for method in evaluation.scores]
    row_height = 1.15 * max(text_size(name, rcParams["ytick.labelsize"])[1] for name in names)
    title_and_axis = 4.5 * text_size("0")[1]
    figure = new_figure(column_size()[0], title_and_axis + len(names) * row_height)
    axes = figure.add_subplot(title=drawable(evaluation.dataset.name))
    values = [metrics[metric] for metrics in evaluation.per_image.values()]
    artists = axes.boxplot(
        values, orientation="horizontal", whis=_WHISKER_PERCENTILES, widths=0.65, patch_artist=True
    )
    axes.set_yticks(range(1, len(names) + 1), names)
    labels = axes.get_yticklabels()
    for box, label, method in zip(artists["boxes"], labels, evaluation.scores, strict=True):
        box.set_facecolor((styles[method]["color"], 0.55))
        label.set_fontweight(font_weight(method == next(iter(styles))))
    axes.invert_yaxis()
    axes.grid(False, axis="y")
    axes.yaxis.set_minor_locator(NullLocator())
    axes.set_xlabel(f"{tex_heading(metric)} per image")
    if metric == "MAE":
        _use_log_axis(axes, float(np.min(values)), float(np.max(values)))
    low, high = _WHISKER_PERCENTILES
    caption = (
        f"{metric.replace('_', ' ')} per image on {describe(evaluation)}. A box shows the "
        f"quartiles and the median, and its whiskers the {low}th and {high}th percentiles."
    )
    if rcParams["boxplot.showmeans"]:
        caption += " The marker is the mean."
    return save_plot(figure, caption)


def _use_log_axis(axes: Axes, low: float, high: float) -> None:
    """Spread out the MAE: a few images have a hundred times the error of the typical one."""
    if high <= 10 * max(low, _MIN_MAE):  # such a range might not include a tick
        return
    axes.set_xscale("symlog", linthresh=_MIN_MAE, linscale=0.4, subs=range(2, 10))
    axes.set_xlim(low / 1.3 if low > _MIN_MAE else -0.1 * _MIN_MAE, high * 1.3)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlabel(f"{axes.get_xlabel()} (log scale)")
