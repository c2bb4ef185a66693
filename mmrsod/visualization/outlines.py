"""Draws objects' outlines on an image, at the size at which it is shown."""

from collections.abc import Iterable

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image, ImageDraw

_TINT, _OUTLINE = (255, 0, 64), (255, 255, 0)


def draw_outlines(
    rgb: NDArray[np.uint8],
    bounds: tuple[float, float, float, float],
    polygons: Iterable[shapely.Polygon],
    side: int,
    tint: float = 0.3,
) -> Image.Image:
    """`rgb` shows `bounds` (left, top, right, bottom) of the polygons' plane, at any scale.

    The result's longer side is `side`.
    """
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
