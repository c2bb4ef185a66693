"""Redraws the pictures in `docs/images/`: python tools/draw_pictures.py

They have an opaque white background, so that they can be read on a dark page too.
"""

from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch
from PIL import Image

import mmrsod
from mmrsod.imaging.maps import to_uint8
from mmrsod.scoring.literature import literature_rows
from mmrsod.visualization.synthetic import draw_scene

OUT = Path(__file__).parents[1] / "docs/images"
INK, ACCENT = "#24292f", "#c2410c"
GREY, BLUE, ORANGE, GREEN = "#eceff2", "#d6e6fb", "#ffe0bf", "#d5f0dc"
SCENE_SEEDS = 18, 21, 12  # ships, aircraft and a lake


def save(figure: Figure, name: str, colours: int = 48) -> None:
    """Write a figure as a PNG file with a palette, which keeps it small."""
    pixels, _ = (canvas := FigureCanvasAgg(figure)).print_to_buffer()
    image = Image.frombytes("RGBA", canvas.get_width_height(), pixels).convert("RGB")
    image.quantize(colours, Image.Quantize.MAXCOVERAGE, kmeans=1).save(OUT / name, optimize=True)


def new_diagram(width: float, height: float) -> tuple[Figure, Axes]:
    """Return a figure that its axes fill, with the same units along both."""
    figure = Figure((9, 9 * height / width), dpi=160)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
    axes.set_axis_off()
    return figure, axes


def box(
    axes: Axes,
    x: float,
    y: float,
    size: tuple[float, float],
    colour: str,
    name: str,
    text: str = "",
) -> None:
    """Draw a box around its centre, with a name and smaller text below that."""
    corner = x - size[0] / 2, y - size[1] / 2
    style = "round,pad=0,rounding_size=0.7"
    axes.add_patch(FancyBboxPatch(corner, *size, boxstyle=style, fc=colour, ec=INK, lw=0.7))
    lines = len(text.splitlines())
    axes.text(x, y + 0.85 * lines, name, ha="center", va="center", size=9.5, weight="bold", c=INK)
    label(axes, x, y - 1.1, text)


def label(axes: Axes, x: float, y: float, text: str, colour: str = INK) -> None:
    axes.text(x, y, text, ha="center", va="center", size=8.5, c=colour)


def arrow(axes: Axes, *points: tuple[float, float], colour: str = INK) -> None:
    """Draw a line through the points, with a head at the last."""
    for start, end in pairwise(points):
        style = "-|>" if end == points[-1] else "-"
        line = dict(arrowstyle=style, color=colour, lw=1, shrinkA=0, shrinkB=0)
        axes.annotate("", end, start, arrowprops=line)


def draw_rdnet() -> None:
    """Draw `configs/_base_/models/rdnet_swin.py`."""
    figure, axes = new_diagram(96, 41.5)
    box(axes, 6, 36, (9, 6), GREY, "Image", "384 px")
    for level, x in enumerate((20.0, 37.0, 54.0, 71.0, 88.0)):
        name = f"Stage {level}" if level else "Stem"
        text = f"Swin-B, {96 >> max(level - 1, 0)} px"
        box(axes, x, 36, (13, 6), BLUE, name, text)
        arrow(axes, (x - 10.5 + (level == 0), 36), (x - 6.5, 36))
        arrow(axes, (x, 33), (x, 24))
        label(axes, x + 2, 30.8, f"$F_{level + 1}$")
    box(
        axes,
        16.5,
        19.5,
        (23, 9),
        ORANGE,
        "DAD: detail",
        "3, 4 or 5 kernels: more\nfor larger objects",
    )
    box(
        axes,
        45.5,
        19.5,
        (27, 9),
        ORANGE,
        "FCE: context",
        "the two levels attend to each\nother in each wavelet band",
    )
    box(
        axes,
        79.5,
        19.5,
        (29, 9),
        ORANGE,
        "RPL: location",
        "crossed channel and spatial\nattention; object proportion",
    )
    arrow(axes, (82, 24), (82, 27.5), (25, 27.5), (25, 24), colour=ACCENT)
    label(axes, 45.5, 28.8, "proportion $F^G$", ACCENT)
    for x, name in (23.0, "$F^P$"), (45.5, "$F^W$"):
        box(axes, x, 5.5, (17, 6), GREEN, "Decoder", "upsample and join")
        arrow(axes, (x, 15), (x, 8.5))
        label(axes, x + 2.2, 12, name)
    arrow(axes, (79.5, 15), (79.5, 5.5), (54, 5.5))
    label(axes, 81.7, 12, "$F^A$")
    arrow(axes, (37, 5.5), (31.5, 5.5))
    arrow(axes, (14.5, 5.5), (10.5, 5.5))
    box(axes, 6, 5.5, (9, 6), GREY, "Map", "384 px")
    save(figure, "rdnet.png")


def draw_dcpnet() -> None:
    """Draw `configs/_base_/models/dcpnet_pvt_r50.py`."""
    figure, axes = new_diagram(100, 34.5)
    box(axes, 4.6, 23.5, (7.6, 6), GREY, "Image", "352 px")
    arrow(axes, (4.6, 26.5), (4.6, 29), (9, 29))
    arrow(axes, (4.6, 20.5), (4.6, 18), (9, 18))
    for stage, x in enumerate((14, 34.5, 55, 75.5)):
        swapped = "columns" if stage < 2 else "channels"
        box(axes, x + 10.5, 23.5, (7.4, 17), ORANGE, "MCIM", f"swaps\nhalf the\n{swapped}")
        for y, backbone in (29, "ResNet-50"), (18, "PVTv2-B2"):
            box(axes, x, y, (9.6, 6), BLUE, f"Stage {stage + 1}", backbone)
            arrow(axes, (x + 4.8, y), (x + 6.8, y))
            arrow(axes, (x + 14.2, y), (x + 15.9, y))
        if stage < 3:
            box(axes, x + 10.5, 5.5, (16.6, 6), GREEN, "Decoder", "deconvolve and join")
            arrow(axes, (x + 10.5, 15), (x + 10.5, 8.5))
            label(axes, x + 5.2, 11.7, f"PVT branch,\n{88 >> stage} px")
            arrow(axes, (x + 2.2, 5.5), (x - 1.7 if stage else 8.4, 5.5))
    box(axes, 95.3, 23.5, (7.8, 17), ORANGE, "FWBM", "PVT\nattends\nto ResNet")
    arrow(axes, (95.3, 15), (95.3, 5.5), (73.8, 5.5))
    label(axes, 92, 11.7, "11 px")
    box(axes, 4.6, 5.5, (7.6, 6), GREY, "Map", "352 px")
    save(figure, "dcpnet.png")


def draw_scenes() -> None:
    """Draw three of the demo's scenes, each beside the shipped model's map of it."""
    predictor = mmrsod.Predictor()
    figure = Figure((9, 1.8), dpi=120)
    figure.subplots_adjust(0.01, 0.04, 0.99, 0.85, wspace=0.06)
    for seed, (left, right) in zip(SCENE_SEEDS, figure.subplots(1, 6).reshape(3, 2), strict=True):
        image = np.asarray(draw_scene(np.random.default_rng(seed), 256)[0])[:256, :256]
        left.imshow(image)
        right.imshow(to_uint8(predictor(image)), "gray", vmin=0, vmax=255)
        for axes, title in (left, "Synthetic scene"), (right, "Predicted map"):
            axes.set_title(title, size=9.5, c=INK)
            axes.set_axis_off()
    save(figure, "scenes.png", colours=128)


def draw_accuracy() -> None:
    """Plot S on EORSSD's test split against the number of parameters."""
    figure = Figure((9, 3.6), dpi=160, layout="constrained")
    axes = figure.subplots()
    papers = {
        row.name: {column.metric: value for column, value in row.values.items()}
        for row in literature_rows(["leaderboard", "DCPNet", "RDNet"], ["EORSSD"])
    }
    points = {
        name: (values["params"], values["S"])
        for name, values in papers.items()
        if "params" in values and values.get("S", 0) > 0.91
    }
    others = np.array([point for name, point in points.items() if name != "DCPNet"])
    axes.scatter(others[:, 0], others[:, 1], s=18, c="#8c959f", label="Other methods, as published")
    axes.scatter(*points["DCPNet"], s=50, c="#0969da", marker="s", label="DCPNet, as published")
    rdnet = "RDNet, as published (its paper gives no parameter count)"
    axes.axhline(papers["RDNet"]["S"], c="#0969da", ls="--", lw=1, label=rdnet)
    ours = {
        model.weights: (model.parameters / 1e6, model.results["EORSSD"]["S"])
        for model in mmrsod.list_models()
        if model.weights and model.parameters
    }
    sizes, scores = zip(*ours.values(), strict=True)
    axes.scatter(sizes, scores, s=60, c=ACCENT, marker="D", label="Ours, measured")
    points |= ours
    for name in *ours, "DCPNet", "FreMaNet", "IPDiff", "SeaNet", "RoCAFENet", "DAFNet":
        offset = (7, -7 if name == "shipped" else 0)  # clear of RDNet's line
        axes.annotate(name, points[name], offset, textcoords="offset points", size=9, c=INK)
    ticks = [3, 5, 10, 20, 50, 100]
    axes.set(xscale="log", xlim=(2.3, 150), ylim=(0.914, 0.949))
    axes.set(xlabel="Parameters (millions)", ylabel="S-measure on EORSSD")
    axes.set_xticks(ticks, list(map(str, ticks)))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=4, frameon=False, fontsize=8, columnspacing=1)
    save(figure, "accuracy.png")


if __name__ == "__main__":
    draw_rdnet()
    draw_dcpnet()
    draw_scenes()
    draw_accuracy()
