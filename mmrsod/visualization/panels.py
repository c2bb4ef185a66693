"""Lays captioned images out in rows."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Panel = tuple[str, NDArray[np.uint8]]

_SIDE, _CAPTION, _GAP = 384, 26, 6


def colour_heat(values: NDArray) -> NDArray[np.uint8]:
    """H x W x 3, from dark at the lowest value to yellow at the highest."""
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
