"""Plots accuracy against cost, with each method's name beside its point."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter
from matplotlib.transforms import IdentityTransform
from numpy.typing import NDArray

from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.report.sections import describe
from mmrsod.scoring.report.style import (
    POINTS_PER_INCH,
    Plot,
    add_legend_below,
    column_size,
    drawable,
    fix_layout,
    font_weight,
    label_font_size,
    line_style,
    new_figure,
    page_size,
    save_plot,
)
from mmrsod.scoring.tables import LOWER_IS_BETTER, Column, Row, tex_heading

_COSTS = {  # the axis label, and the caption's word and remark
    "params": ("Parameters (M)", "parameters", ""),
    "GMAC": ("FLOPs (GMAC)", "FLOPs", " Published FLOPs are at each source's own input size."),
    "speed": ("Speed (images/s)", "speed", " Published speeds are on each source's own hardware."),
}
_MAX_POINTS_IN_A_COLUMN = 14
_SCORED, _PUBLISHED = "Scored here", "As published"
_INCOMPARABLE = "As published, not comparable"
# Where a label may stand: these directions from its point, at these distances in lines of text.
_ANGLES = np.radians([0, 180, 90, 270, *range(30, 360, 90), *range(60, 360, 90)])
_DISTANCES = (0, 0.9, 1.6, 2.4, 3.4, 4.6)


class _Point(NamedTuple):
    name: str
    cost: float
    value: float
    kind: str  # where the value is from, for the legend
    is_ours: bool


def draw_cost_plots(evaluation: Evaluation, rows: Sequence[Row]) -> dict[str, Plot]:
    """Plot the main table's first metric against each cost that at least two of its rows have.

    Returns:
        The plots by file stem.
    """
    metric = evaluation.metric_names[0]
    column = Column(metric, evaluation.dataset.name)
    rows = [row for row in rows if column in row.values]

    def kind(row: Row) -> str:
        if column in row.unranked:
            return _INCOMPARABLE
        return _SCORED if row.name in evaluation.scores else _PUBLISHED

    plots = {}
    for cost, (_, words, remark) in _COSTS.items():
        points = [
            _Point(row.name, row.values[Column(cost)], row.values[column], kind(row), row.is_ours)
            for row in rows
            if row.values.get(Column(cost))  # a logarithmic axis has no 0
        ]
        if len(points) < 2:
            continue
        caption = f"{metric.replace('_', ' ')} against {words} on {describe(evaluation)}."
        caption += remark
        if any(point.kind == _INCOMPARABLE for point in points):
            caption += " Hollow markers are results under another protocol, or on other images."
        drawn = [point.name for point in points]
        if quoted := [row.name for row in rows if row.is_scored and row.sources.get(Column(cost))]:
            caption += f" The cost is the published one for {', '.join(quoted)}."
        if missing := [method for method in evaluation.scores if method not in drawn]:
            caption += f" Left out, since this cost is unknown: {', '.join(missing)}."
        plots[f"accuracy_{cost}"] = _draw(points, column, cost, caption)
    return plots


def _draw(points: Sequence[_Point], column: Column, cost: str, caption: str) -> Plot:
    metric, title = column
    width, height = column_size()
    if len(points) > _MAX_POINTS_IN_A_COLUMN:
        width, height = page_size()[0], 1.4 * height
    figure = new_figure(width, height)
    axes = figure.add_subplot(xscale="log", title=drawable(title))
    axes.set(xlabel=_COSTS[cost][0], ylabel=tex_heading(metric))

    published = dict(color=line_style(1)["color"], marker="o", linestyle="none")
    styles = {
        _SCORED: published | dict(color=line_style(2)["color"], marker="s"),
        _PUBLISHED: published,
        _INCOMPARABLE: published | dict(fillstyle="none"),
    }
    positions, labels, off_scale, used = [], [], [], {}
    for point, y in zip(points, _clip_outliers(points, metric), strict=True):
        style, name = styles[point.kind], drawable(point.name)
        if point.is_ours:
            size = 2.6 * rcParams["lines.markersize"]
            style = style | dict(color=line_style(0)["color"], marker="*", markersize=size)
        else:
            used[point.kind] = style
        if y != point.value:
            style = style | dict(marker="v" if point.value < y else "^")
            name += f" ({point.value:.4f})"
            off_scale.append(y)
        axes.plot(point.cost, y, zorder=4 + point.is_ours, **style)
        positions.append((point.cost, y))
        labels.append((name, point.is_ours))
    axes.margins(0.1)
    if off_scale:
        bottom, top = axes.get_ylim()
        edge, pad = off_scale[0], 0.025 * (top - bottom)
        axes.set_ylim((bottom, edge + pad) if metric in LOWER_IS_BETTER else (edge - pad, top))
        caption += " A triangle is off the scale, and has its value in brackets."
    if len(used) > 1 or _INCOMPARABLE in used:
        add_legend_below(figure, [Line2D([], [], **one) for one in used.values()], list(used))

    low, high = axes.get_xlim()
    if high / low > 5:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 2000 else (1,)))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    fix_layout(figure)
    _add_labels(axes, positions, labels)
    return save_plot(figure, caption)


def _clip_outliers(points: Sequence[_Point], metric: str) -> NDArray[np.float64]:
    """Return where to draw each value. Far worse published ones would flatten all the others."""
    sign = -1 if metric in LOWER_IS_BETTER else 1
    values = sign * np.array([point.value for point in points])
    if len(points) <= _MAX_POINTS_IN_A_COLUMN:
        return sign * values
    lower, upper = np.percentile(values, [25, 75])
    kept = (values >= lower - 3 * (upper - lower)) | [point.kind == _SCORED for point in points]
    edge = values[kept].min() - 0.08 * np.ptp(values[kept])
    return sign * (np.maximum(values, edge) if upper > lower else values)


def _add_labels(
    axes: Axes, positions: Sequence[tuple[float, float]], labels: Sequence[tuple[str, bool]]
) -> None:
    """Write each name, in bold if its flag is set, where it covers no point and no other name."""
    to_points = POINTS_PER_INCH / axes.figure.dpi
    size = label_font_size()
    texts = [
        axes.text(0, 0, name, size=size, weight=font_weight(bold), ha="center", va="center")
        for name, bold in labels
    ]
    for text in texts:
        text.set_transform(IdentityTransform())
    sizes = np.array([text.get_window_extent().size for text in texts]) * to_points
    centres = axes.transData.transform(positions) * to_points
    radii = np.array([line.get_markersize() / 2 + 0.5 for line in axes.lines])
    frame = axes.get_window_extent().get_points() * to_points
    places = _place_labels(centres, radii, sizes, frame, size)

    to_data = axes.transData.inverted()
    axes.set_autoscale_on(False)
    for text, centre, radius, (place, end) in zip(texts, centres, radii, places, strict=True):
        text.set(position=to_data.transform(place / to_points), transform=axes.transData)
        if (length := np.hypot(*(end - centre))) > radius + size / 2:
            start = centre + (end - centre) * radius / length
            leader = to_data.transform(np.array([start, end]) / to_points)
            width = rcParams["grid.linewidth"]
            axes.plot(*leader.T, "-", color=rcParams["text.color"], linewidth=width, alpha=0.5)


def _place_labels(
    centres: NDArray, radii: NDArray, sizes: NDArray, frame: NDArray, line_height: float
) -> list[tuple[NDArray, NDArray]]:
    """Choose a place for each point's label. All lengths are in the same unit.

    Each label in turn takes its cheapest place, given the others, until none moves.

    Returns:
        For each label, its centre and the spot on its edge that faces its point.
    """
    directions = np.tile(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), (len(_DISTANCES), 1))
    distances = np.repeat(_DISTANCES, len(_ANGLES))
    # These arrays are points x candidate places x 2.
    ends = centres[:, None] + directions * (radii[:, None] + 1 + distances * line_height)[..., None]
    halves = sizes[:, None] / 2
    places = ends + np.sign(directions.round(6)) * halves
    # Points along each line from a point to its label: points x candidate places x steps x 2.
    steps = np.linspace(0.2, 1, 9)[:, None]
    leaders = centres[:, None, None] + (ends - centres[:, None])[:, :, None] * steps

    def overlap(offsets: NDArray, reach: NDArray) -> NDArray:
        return (np.abs(offsets) < reach).all(axis=-1)

    is_outside = ((places - halves < frame[0]) | (places + halves > frame[1])).any(axis=-1)
    fixed_costs = distances + 1e-3 * np.arange(len(distances)) + 100 * is_outside
    for i in range(len(centres)):
        others = np.arange(len(centres)) != i
        offsets, reach = places[i, :, None] - centres[others], halves[i] + radii[others, None]
        fixed_costs[i] += 30 * overlap(offsets, reach).sum(axis=1)
        # Without a line, a label right beside another point could be taken for its name.
        fixed_costs[i] += 1.2 * (distances == 0) * overlap(offsets, reach + 2.5).sum(axis=1)
        on_point = overlap(leaders[i, :, :, None] - centres[others], radii[others, None])
        fixed_costs[i] += 2 * on_point.any(axis=1).sum(axis=1)

    crowding = (np.linalg.norm(centres[:, None] - centres, axis=-1) < 4 * line_height).sum(axis=1)
    chosen: dict[int, int] = {}
    for _ in range(10):
        before = dict(chosen)
        for i in np.argsort(-crowding, kind="stable").tolist():
            chosen.pop(i, None)
            placed = np.array(list(chosen), int), np.array(list(chosen.values()), int)
            reach = halves[placed[0], 0]
            covered = overlap(places[i, :, None] - places[placed], halves[i] + reach + (1.5, 0))
            crosses = overlap(leaders[i, :, :, None] - places[placed], reach).any(axis=1)
            crossed = overlap(places[i, :, None, None] - leaders[placed], halves[i]).any(axis=2)
            costs = fixed_costs[i] + (30 * covered + 5 * crosses + 5 * crossed).sum(axis=1)
            chosen[i] = int(costs.argmin())
        if chosen == before:
            break
    return [(places[i, chosen[i]], ends[i, chosen[i]]) for i in range(len(centres))]
