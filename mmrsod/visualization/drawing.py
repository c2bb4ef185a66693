"""Draw overlays, object outlines, error maps, heatmaps and sheets of captioned panels.

SciPy, shapely and matplotlib are imported where they are used: they are slow to import, and most
runs draw nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

if TYPE_CHECKING:
    import shapely

Panel: TypeAlias = tuple[str, NDArray[np.uint8]]  # a caption and an image

ERROR_COLOURS = {  # what `draw_error_map` gives a certain prediction, for a legend
    "True positive": (255, 255, 255),
    "False positive": (255, 0, 0),
    "False negative": (0, 0, 255),
}
_TINT_COLOUR = (255, 0, 64)
_OUTLINE_COLOUR = (255, 255, 0)
_EDGE_COLOUR = (0, 0, 0)  # beside each outline, since yellow does not show on white
_OVERLAY_OPACITY = 0.45
_NODATA_GREY = 96
_PANEL_SIZE = 384
_CAPTION_HEIGHT = 26
_FONT_SIZE = 15
_GAP = 6


def draw_overlay(
    image: NDArray[np.uint8], saliency: NDArray[np.uint8], objects: NDArray[np.bool_]
) -> NDArray[np.uint8]:
    """Tint an RGB image red by an 8-bit saliency map, and outline the `objects` mask in yellow."""
    from scipy.ndimage import binary_dilation

    overlay = image.copy()
    tinted = saliency > 0
    opacity = saliency[tinted, None] * np.float32(_OVERLAY_OPACITY / 255)
    tint = np.array(_TINT_COLOUR, np.float32)
    overlay[tinted] = (image[tinted] * (1 - opacity) + tint * opacity).round()
    thickness = max(max(objects.shape) // 1000, 1)
    outlined = binary_dilation(objects, iterations=thickness)
    overlay[binary_dilation(outlined, iterations=thickness) & ~outlined] = _EDGE_COLOUR
    overlay[outlined & ~objects] = _OUTLINE_COLOUR
    return overlay


def draw_outlines(
    rgb: NDArray[np.uint8],
    bounds: tuple[float, float, float, float],
    polygons: Iterable["shapely.Polygon"],
    side: int,
    tint: float = 0.3,
) -> Image.Image:
    """Resize an image and draw polygons on it, tinted red and outlined in yellow.

    Args:
        rgb: The image, at any scale.
        bounds: Its left, top, right and bottom in the polygons' coordinates.
        polygons: The objects to draw.
        side: The longer side of the result, in pixels.
        tint: The opacity of the red fill.
    """
    import shapely

    origin, extent = np.array(bounds[:2]), np.subtract(bounds[2:], bounds[:2])
    width, height = (max(round(length * side / extent.max()), 1) for length in extent)
    image = Image.fromarray(rgb).resize((width, height), Image.Resampling.BICUBIC)
    scale = (width, height) / extent

    opacity = Image.new("L", image.size)
    outlines = []
    # Largest first, so that a polygon inside another's hole is drawn after the hole.
    for polygon in sorted(polygons, key=lambda polygon: -polygon.envelope.area):
        for ring, is_hole in _rings(polygon):
            points = ((shapely.get_coordinates(ring) - origin) * scale).ravel().tolist()
            ImageDraw.Draw(opacity).polygon(points, 0 if is_hole else round(255 * tint))
            outlines.append(points)
    image.paste(_TINT_COLOUR, mask=opacity)
    draw = ImageDraw.Draw(image)
    for colour, thickness in (_EDGE_COLOUR, 3), (_OUTLINE_COLOUR, 1):
        for points in outlines:
            draw.line(points, colour, thickness)
    return image


def _rings(geometry: "shapely.Geometry") -> Iterator[tuple["shapely.LinearRing", bool]]:
    """Yield each ring of a Polygon or MultiPolygon, and whether it is a hole."""
    for polygon in getattr(geometry, "geoms", [geometry]):
        yield polygon.exterior, False
        yield from ((ring, True) for ring in polygon.interiors)


def draw_error_map(
    saliency: NDArray[np.uint8], mask: NDArray[np.bool_], valid: NDArray[np.bool_] | None = None
) -> NDArray[np.uint8]:
    """Draw true positives white, false positives red, false negatives blue and nodata grey.

    No threshold is applied, so an uncertain prediction shows as dark red or pale blue.
    """
    errors = np.stack([saliency, saliency * mask, mask * np.uint8(255)], axis=-1)
    if valid is not None:
        errors[~valid] = _NODATA_GREY
    return errors


def draw_heatmap(values: NDArray) -> NDArray[np.uint8]:
    """Colour H x W values as RGB, from dark at the minimum to yellow at the maximum."""
    from matplotlib import colormaps

    scaled = (values - values.min()) / (np.ptp(values) or 1)
    return np.ascontiguousarray(colormaps["viridis"](scaled, bytes=True)[:, :, :3])


def draw_panels(
    rows: Sequence[Sequence[Panel]],
    side: int = _PANEL_SIZE,
    title: str = "",
    captions_below: bool = False,
) -> NDArray[np.uint8]:
    """Lay rows of captioned images out on one RGB sheet.

    Every image is resized to the aspect ratio of the first, with `side` as its longer side.
    """
    _, first_image = rows[0][0]
    shape = first_image.shape[:2]
    height, width = (max(round(side * length / max(shape)), 1) for length in shape)
    cell_width = max(width, side // 2) + _GAP  # a narrow image still needs room for its caption
    cell_height = height + _CAPTION_HEIGHT + _GAP
    title_height = _CAPTION_HEIGHT + _GAP if title else 0
    sheet_width = cell_width * max(map(len, rows)) + _GAP
    sheet_height = title_height + cell_height * len(rows)

    sheet = Image.new("RGB", (sheet_width, sheet_height), "white")
    draw = ImageDraw.Draw(sheet)
    draw.text((_GAP, _GAP), title, "black", font_size=_FONT_SIZE)
    caption_offset, image_offset = (height, 0) if captions_below else (0, _CAPTION_HEIGHT)
    for row, panels in enumerate(rows):
        for column, (caption, pixels) in enumerate(panels):
            left, top = _GAP + column * cell_width, title_height + row * cell_height
            draw.text((left, top + caption_offset + 4), caption, "black", font_size=_FONT_SIZE)
            image = Image.fromarray(pixels).resize((width, height), Image.Resampling.BILINEAR)
            sheet.paste(image, (left, top + image_offset))
    return np.asarray(sheet)
