"""Shows single images: a paper's qualitative figure, and the web page's gallery of errors."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

from mmrsod.imaging.images import read_image
from mmrsod.scoring.folders import Evaluation, map_paths, valid_in_all
from mmrsod.scoring.ground_truth import load_mask_and_maps
from mmrsod.scoring.protocols import PROTOCOLS
from mmrsod.scoring.report.plots import DPI, Plot, drawable_names, paper_style, save_plot
from mmrsod.scoring.score import resize_for_scoring
from mmrsod.utils.threads import map_in_threads
from mmrsod.visualization.drawing import draw_error_map
from mmrsod.visualization.html import img_tag

_GALLERY_ROWS = 12
_GALLERY_TILE_PIXELS = 400

_QUALITATIVE_IMAGES = 6
_MAX_PANELS_ACROSS = 11  # with more panels per image, they run down the page instead
_PAGE_WIDTH, _PAGE_HEIGHT = 6.9, 8.5  # inches of an IEEE page, less the labels and a caption
_MAX_TILE_INCHES = 1.1
_TILE_GAP = 0.03  # as a fraction of a tile
_CHARACTERS_PER_INCH = 15

ScoredMap = tuple[
    NDArray[np.uint8], NDArray[np.bool_], NDArray[np.bool_] | None
]  # map, mask, valid


def _s_measures(evaluation: Evaluation) -> NDArray:
    """Return the S-measures as an array of methods x images."""
    return np.array([metrics["S"] for metrics in evaluation.per_image.values()])


def _load_as_scored(
    evaluation: Evaluation, stem: str
) -> tuple[NDArray[np.uint8], dict[str, ScoredMap]]:
    """Load an image's mask as 0 and 255, and each method's map as it was scored.

    That is resized and min-max scaled, which can turn faint noise into a false object.
    """
    dataset, setting = evaluation.dataset, evaluation.setting
    mask_ids, maps = load_mask_and_maps(dataset.ground_truth[stem], map_paths(dataset, stem))
    mask = mask_ids.to_mask()
    shared_valid = valid_in_all(mask, maps.values())
    scored = {}
    for method, loaded in maps.items():
        saliency, foreground, valid = resize_for_scoring(
            loaded.values, mask.foreground, shared_valid, *setting
        )
        low, high = int(saliency[valid].min()), int(saliency[valid].max())
        lookup = np.rint(PROTOCOLS[setting.protocol].scale(low, high) * 255).astype(np.uint8)
        scored[method] = lookup[saliency], foreground, valid
    return mask.foreground * np.uint8(255), scored


def worst_images(evaluation: Evaluation) -> list[int]:
    """Return the indices of the images with the lowest S, averaged over the methods."""
    means = _s_measures(evaluation).mean(axis=0)
    return np.argsort(means, kind="stable")[:_GALLERY_ROWS].tolist()


def disputed_images(evaluation: Evaluation) -> list[int]:
    """Return the indices of the images with the widest gap in S between the methods."""
    gaps = np.ptp(_s_measures(evaluation), axis=0)
    widest = np.argsort(-gaps, kind="stable")[:_GALLERY_ROWS].tolist()
    return [index for index in widest if gaps[index] > 0]


def draw_gallery(
    evaluation: Evaluation, indices: list[int], bands: Sequence[int] | None
) -> dict[str, list[tuple[str, Markup]]]:
    """Draw some images with their masks and each method's errors.

    Returns:
        By stem, the caption and the `<img>` element of each tile.
    """

    def draw_row(index: int) -> list[tuple[str, Markup]]:
        stem = evaluation.stems[index]
        mask, maps = _load_as_scored(evaluation, stem)
        height, width = mask.shape
        zoom = min(1, _GALLERY_TILE_PIXELS / max(height, width))
        size = max(1, round(width * zoom)), max(1, round(height * zoom))

        def tile(caption: str, pixels: NDArray, format: str = "png") -> tuple[str, Markup]:
            image = Image.fromarray(pixels).resize(size, Image.Resampling.BOX)
            return caption, img_tag(image, caption, format)

        images = evaluation.dataset.images
        tiles = [tile("Image", read_image(images[stem], bands), "jpeg")] if images else []
        tiles.append(tile(f"Mask, {evaluation.foreground_shares[index]:.2%} foreground", mask))
        for method, scored in maps.items():
            s_measure = evaluation.per_image[method]["S"][index]
            tiles.append(tile(f"{method}, S {s_measure:.3f}", draw_error_map(*scored)))
        return tiles

    rows = map_in_threads(draw_row, indices, "Drawing the gallery")
    return {evaluation.stems[index]: row for index, row in zip(indices, rows, strict=True)}


def choose_stems(evaluation: Evaluation) -> list[str]:
    """Choose the images of the qualitative figure, from small objects to large.

    Of each size this is the image on which the methods differ most, whichever wins. For a single
    method it is the image with the median S.
    """
    shares, scores = np.array(evaluation.foreground_shares), _s_measures(evaluation)
    by_size = [index for index in np.argsort(shares, kind="stable") if shares[index] > 0]
    candidates = np.array(by_size or range(len(shares)))
    chosen = []
    for indices in np.array_split(candidates, min(_QUALITATIVE_IMAGES, len(candidates))):
        if len(scores) > 1:
            position = np.ptp(scores[:, indices], axis=0).argmax()
        else:
            position = np.argsort(scores[0, indices], kind="stable")[len(indices) // 2]
        chosen.append(evaluation.stems[indices[position]])
    return chosen


def draw_qualitative(
    evaluation: Evaluation, show: Sequence[str], bands: Sequence[int] | None
) -> Plot:
    """Draw the image, the mask and each method's map for the stems in `show`, or for a choice."""
    images = evaluation.dataset.images
    stems = [stem for stem in show if stem in evaluation.stems] or choose_stems(evaluation)
    panel_names = [*(["Image"] if images else []), "Mask", *evaluation.scores]
    panels_across = len(panel_names) <= _MAX_PANELS_ACROSS
    columns, rows = (panel_names, stems) if panels_across else (stems, panel_names)
    width = _PAGE_WIDTH if panels_across else _PAGE_WIDTH - 0.8  # room for the methods' names
    tile_inches = min(width / len(columns), _PAGE_HEIGHT / len(rows), _MAX_TILE_INCHES)

    stride = max(round(tile_inches * DPI), 8)
    tile_size = stride - max(round(stride * _TILE_GAP), 1)
    sheet = Image.new("RGB", (len(columns) * stride, len(rows) * stride), "white")
    for i, stem in enumerate(stems):
        mask, maps = _load_as_scored(evaluation, stem)
        panels = [read_image(images[stem], bands)] if images else []
        panels += [mask, *(saliency for saliency, _, _ in maps.values())]
        for j, pixels in enumerate(panels):
            tile = Image.fromarray(pixels).resize((tile_size, tile_size), Image.Resampling.BILINEAR)
            column, row = (j, i) if panels_across else (i, j)
            sheet.paste(tile, (column * stride, row * stride))

    with paper_style():
        axes = Figure((sheet.width / DPI, sheet.height / DPI)).add_axes((0, 0, 1, 1))
        axes.imshow(sheet, extent=(0, len(columns), len(rows), 0), interpolation="none")
        _label_tiles(axes, columns, rows, tile_inches, panels_across)
        return save_plot(axes, f"Each method's map of {', '.join(stems)}")


def _label_tiles(
    axes: Axes, columns: list[str], rows: list[str], tile_inches: float, panels_across: bool
) -> None:
    """Name the columns and rows: along the tiles if all names fit, and otherwise at an angle."""
    characters_per_tile = int(tile_inches * _CHARACTERS_PER_INCH)
    gap = 0.04 / tile_inches
    axes.set_axis_off()

    columns_fit = max(map(len, columns)) <= characters_per_tile
    slanted = dict(ha="right", rotation=35, rotation_mode="anchor")
    column_style = dict(ha="center") if columns_fit else slanted
    for index, name in enumerate(drawable_names(columns)):
        axes.text(index + 0.5, len(rows) + gap / 2, name, column_style, fontsize=7, va="top")

    rows_fit = panels_across and max(map(len, rows)) <= 2 * characters_per_tile  # on two lines
    row_style = dict(fontsize=7, ha="right", va="center", rotation=90 if rows_fit else 0)
    line_width = max(characters_per_tile, 1) if rows_fit else 16
    for index, name in enumerate(drawable_names(rows, line_width)):
        axes.text(-gap, index + 0.5, name, row_style)
