"""Draws a paper's qualitative figure: some images with their masks and each method's map."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import NDArray
from PIL import Image

from mmrsod.imaging.images import read_image
from mmrsod.scoring.folders import Evaluation
from mmrsod.scoring.report.gallery import load_as_scored, s_measures
from mmrsod.scoring.report.style import (
    Plot,
    column_size,
    drawable,
    font_weight,
    label_font_size,
    new_figure,
    page_size,
    save_plot,
    text_size,
)
from mmrsod.utils.threads import map_in_threads
from mmrsod.visualization.drawing import ERROR_COLOURS, draw_error_map

_DEFAULT_IMAGES = 6
_PREFERRED_TILES_ACROSS = 12.5  # a page; smaller tiles are used only if nothing else fits
_TILE_GAP = 0.03  # as a fraction of a tile
_SLANT = 40  # degrees, for names that are wider than a tile


class _Layout(NamedTuple):
    """How the tiles are arranged. Lengths are in inches."""

    width: float
    tile: float
    blocks: list[list[int]]  # the panels of each block of tiles; the blocks stand above each other
    is_transposed: bool  # whether an image's panels run down the page instead of across
    margin: float  # for the names: below each block, or on the left if it is transposed
    is_slanted: bool = False


def choose_stems(evaluation: Evaluation, methods: Sequence[str]) -> list[str]:
    """Choose the images of the qualitative figure, from small objects to large.

    Of each size this is the image on which the methods differ most, whichever wins. For a single
    method it is the image with the median S.
    """
    shares, scores = np.array(evaluation.foreground_shares), s_measures(evaluation, methods)
    by_size = [index for index in np.argsort(shares, kind="stable") if shares[index] > 0]
    candidates = np.array(by_size or range(len(shares)))
    chosen = []
    for indices in np.array_split(candidates, min(_DEFAULT_IMAGES, len(candidates))):
        if len(scores) > 1:
            position = np.ptp(scores[:, indices], axis=0).argmax()
        else:
            position = np.argsort(scores[0, indices], kind="stable")[len(indices) // 2]
        chosen.append(evaluation.stems[indices[position]])
    return chosen


def draw_qualitative(
    evaluation: Evaluation,
    stems: Sequence[str],
    methods: Sequence[str],
    first_method: str,
    bands: Sequence[int] | None,
) -> dict[str, Plot]:
    """Draw the figure with grey maps and with error colours. Return both by file stem."""
    images = evaluation.dataset.images
    references = ["Image", "GT"] if images else ["GT"]
    names = [drawable(name, 16) for name in [*references, *methods]]
    is_first = [False] * len(references) + [method == first_method for method in methods]
    layout = _choose_layout(names, is_first, len(references), len(stems))
    pixels = max(round(layout.tile * new_figure(1, 1).dpi), 8)

    def shrink(panel: NDArray[np.uint8]) -> Image.Image:
        return Image.fromarray(panel).resize((pixels, pixels), Image.Resampling.BILINEAR)

    def load(stem: str) -> tuple[list[Image.Image], list[Image.Image]]:
        mask, maps = load_as_scored(evaluation, stem)
        shared = [shrink(read_image(images[stem], bands))] if images else []
        shared.append(shrink(mask))
        grey = [shrink(maps[method][0]) for method in methods]
        errors = [shrink(draw_error_map(*maps[method])) for method in methods]
        return shared + grey, shared + errors

    grey, errors = zip(*map_in_threads(load, stems, "Drawing the maps"), strict=True)
    order = "left to right" if layout.is_transposed else "top to bottom"
    caption = f"Saliency maps on {evaluation.dataset.name}. From {order}: {', '.join(stems)}."
    plots = {"qualitative": save_plot(_draw(grey, names, is_first, layout, 0), caption)}

    figure = _draw(errors, names, is_first, layout, _key_height())
    key = [
        Patch(
            facecolor=tuple(np.divide(colour, 255)),
            edgecolor=rcParams["axes.edgecolor"],
            label=name,
        )
        for name, colour in ERROR_COLOURS.items()
    ]
    for patch in key:
        patch.set_linewidth(rcParams["axes.linewidth"])
    figure.legend(handles=key, loc="lower center", ncols=len(key), handlelength=0.7)
    caption += " False positives are red, and false negatives blue."
    return plots | {"error_maps": save_plot(figure, caption)}


def _key_height() -> float:
    return 1.6 * text_size("0", rcParams["legend.fontsize"])[1]


def _choose_layout(
    names: Sequence[str], is_first: Sequence[bool], references: int, images: int
) -> _Layout:
    """Return the first layout whose tiles are large enough, or else the one with the largest.

    The methods may be split into several blocks, each of which repeats the first `references`
    panels: the image and its mask.
    """
    page_width, page_height = page_size()
    page_height -= _key_height()
    sizes = [
        text_size(name, label_font_size(), bold) for name, bold in zip(names, is_first, strict=True)
    ]
    name_width, name_height = np.max(sizes, axis=0)
    padding = text_size("0")[1] / 2
    slant = np.radians(_SLANT)

    def across(width: float, count: int) -> _Layout:
        parts = np.array_split(np.arange(references, len(names)), count)
        blocks = [[*range(references), *part.tolist()] for part in parts]

        def tile(margin: float) -> float:
            return min(width / len(blocks[0]), (page_height / count - margin) / images)

        margin = name_height + padding
        is_slanted = name_width > tile(margin) * (1 - _TILE_GAP)
        if is_slanted:
            margin = name_width * np.sin(slant) + name_height * np.cos(slant) + padding
        return _Layout(width, tile(margin), blocks, False, margin, is_slanted)

    def down(width: float) -> _Layout:
        margin = name_width + padding
        tile = min((width - margin) / images, page_height / len(names))
        return _Layout(width, tile, [list(range(len(names)))], True, margin)

    widths = column_size()[0], page_width
    layouts = [across(width, 1) for width in widths] + [down(width) for width in widths]
    layouts += [across(page_width, count) for count in range(2, len(names) - references + 1)]
    # `max` returns the first of equals.
    return max(layouts, key=lambda layout: min(layout.tile, page_width / _PREFERRED_TILES_ACROSS))


def _draw(
    tiles: Sequence[Sequence[Image.Image]],
    names: Sequence[str],
    is_first: Sequence[bool],
    layout: _Layout,
    bottom: float,
) -> Figure:
    """Arrange the tiles, which are by image and panel, above `bottom` inches of empty space."""
    tile, gap = layout.tile, _TILE_GAP * layout.tile
    columns, rows = len(layout.blocks[0]), len(tiles)
    if layout.is_transposed:
        columns, rows = rows, columns
    left_margin, lower_margin = (layout.margin, 0) if layout.is_transposed else (0, layout.margin)
    block_height = rows * tile + lower_margin
    height = len(layout.blocks) * block_height + bottom
    left = (layout.width + left_margin - columns * tile + gap) / 2

    figure = new_figure(layout.width, height, layout=None)
    axes = figure.add_axes((0, 0, 1, 1))  # in inches from the top left corner
    axes.set_axis_off()
    pad = text_size("0")[1] / 8
    for index, block in enumerate(layout.blocks):
        top = index * block_height
        for position, panel in enumerate(block):
            for image, panels in enumerate(tiles):
                column, row = (image, position) if layout.is_transposed else (position, image)
                x, y = left + column * tile, top + row * tile
                extent = x, x + tile - gap, y + tile - gap, y
                axes.imshow(panels[panel].convert("RGB"), extent=extent, interpolation="none")
            middle = (position + 0.5) * tile - gap / 2
            text = axes.text(
                0, 0, names[panel], size=label_font_size(), weight=font_weight(is_first[panel])
            )
            if layout.is_transposed:
                text.set(position=(left - 2 * pad, middle), ha="right", va="center")
            else:
                text.set(position=(left + middle, top + rows * tile + pad), ha="center", va="top")
            if layout.is_slanted:
                text.set(ha="right", rotation=_SLANT, rotation_mode="anchor")
    axes.set(xlim=(0, layout.width), ylim=(height, 0), aspect="auto")
    return figure
