"""Draws a map on its image."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

if TYPE_CHECKING:
    import shapely

from collections.abc import Sequence

_TINT_ARRAY, _OUTLINE = np.array([255, 0, 64], np.float32), (255, 255, 0)
_STRENGTH = 0.45


def draw_overlay(
    image: NDArray[np.uint8], levels: NDArray[np.uint8], objects: NDArray[np.bool_]
) -> NDArray[np.uint8]:
    """Tint the image red by the map's 8-bit `levels`, and outline the `objects` in yellow."""
    from scipy.ndimage import binary_dilation  # slow to import, and most runs draw nothing

    overlay, tinted = image.copy(), levels > 0
    share = levels[tinted, None] * np.float32(_STRENGTH / 255)
    overlay[tinted] = (image[tinted] * (1 - share) + _TINT_ARRAY * share).round()
    thickness = max(max(objects.shape) // 1000, 1)
    overlay[binary_dilation(objects, iterations=thickness) & ~objects] = _OUTLINE
    return overlay


_NODATA_GREY = 96


def draw_error_map(
    saliency: NDArray[np.uint8], mask: NDArray[np.bool_], valid: NDArray[np.bool_] | None = None
) -> NDArray[np.uint8]:
    """Return H x W x 3 RGB: hits white, false positives red, misses blue, nodata grey.

    No threshold is applied, so a hesitant map shows as dark red or pale blue.
    """
    errors = np.stack([saliency, saliency * mask, mask * np.uint8(255)], axis=-1)
    if valid is not None:
        errors[~valid] = _NODATA_GREY
    return errors


_TINT, _OUTLINE = (255, 0, 64), (255, 255, 0)


def draw_outlines(
    rgb: NDArray[np.uint8],
    bounds: tuple[float, float, float, float],
    polygons: Iterable["shapely.Polygon"],
    side: int,
    tint: float = 0.3,
) -> Image.Image:
    """`rgb` shows `bounds` (left, top, right, bottom) of the polygons' plane, at any scale.

    The result's longer side is `side`.
    """
    import shapely

    origin, extent = np.array(bounds[:2]), np.subtract(bounds[2:], bounds[:2])
    width, height = (max(round(length * side / extent.max()), 1) for length in extent)
    image = Image.fromarray(rgb).resize((width, height), Image.Resampling.BICUBIC)
    scale, lines = (width, height) / extent, []
    shade = Image.new("L", image.size)
    for polygon in sorted(polygons, key=lambda each: -each.envelope.area):  # islands after holes
        for index, ring in enumerate(shapely.get_rings(polygon)):
            lines.append(((shapely.get_coordinates(ring) - origin) * scale).ravel().tolist())
            ImageDraw.Draw(shade).polygon(lines[-1], 0 if index else round(255 * tint))
    image.paste(_TINT, mask=shade)
    for line in lines:
        ImageDraw.Draw(image).line(line, _OUTLINE)
    return image


Panel = tuple[str, NDArray[np.uint8]]

_SIDE, _CAPTION, _GAP = 384, 26, 6


def draw_heatmap(values: NDArray) -> NDArray[np.uint8]:
    """H x W x 3, from dark at the lowest value to yellow at the highest."""
    from matplotlib import colormaps

    scaled = (values - values.min()) / (np.ptp(values) or 1)
    return np.ascontiguousarray(colormaps["viridis"](scaled, bytes=True)[:, :, :3])


def draw_panels(
    rows: Sequence[Sequence[Panel]],
    side: int = _SIDE,
    title: str = "",
    captions_below: bool = False,
) -> NDArray[np.uint8]:
    """Draw every panel in the shape of the first."""
    height, width = rows[0][0][1].shape[:2]
    size = tuple(max(round(side * own / max(height, width)), 1) for own in (width, height))
    cell_width, cell_height = max(size[0], side // 2) + _GAP, size[1] + _CAPTION + _GAP
    head = _CAPTION + _GAP if title else 0
    sheet_size = cell_width * max(map(len, rows)) + _GAP, head + cell_height * len(rows)
    sheet = Image.new("RGB", sheet_size, "white")
    pen = ImageDraw.Draw(sheet)
    pen.text((_GAP, 6), title, "black", font_size=15)
    caption_top, image_top = (size[1], 0) if captions_below else (0, _CAPTION)
    for row, panels in enumerate(rows):
        for column, (caption, pixels) in enumerate(panels):
            left, top = _GAP + column * cell_width, head + row * cell_height
            pen.text((left, top + caption_top + 4), caption, "black", font_size=15)
            image = Image.fromarray(pixels).resize((size[0], size[1]), Image.Resampling.BILINEAR)
            sheet.paste(image, (left, top + image_top))
    return np.asarray(sheet)
