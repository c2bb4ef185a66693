"""Shows each object on its own, in the colour of its class: in masks, overlays and the report.

A model's map may hold only cores or peaks, so these are drawn from the objects and not from it.
"""

import colorsys
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import distribution
from itertools import pairwise
from pathlib import Path

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from rasterio import features
from rasterio.transform import Affine
from rasterio.windows import Window

from mmrsod.imaging.gdal import without_rasterio_warnings

Colour = tuple[int, int, int]

DEFAULT_COLOUR = (255, 255, 0)  # of an object without a class
# Bright enough for dark water and forest. Cyan is left for the report's selection.
_COLOURS = [
    (255, 140, 0),
    (60, 160, 255),
    (255, 90, 230),
    (70, 230, 90),
    (255, 255, 255),
    (255, 50, 50),
    (170, 130, 255),
    (200, 170, 110),
]
_GOLDEN_RATIO = 0.618  # steps of this fraction of the colour wheel stay far apart
_FONT_SIZE, _LEGEND_ROW = 14, 22


def class_colours(names: Iterable[str]) -> dict[str, Colour]:
    """Return a colour for each distinct class name, by its position."""
    colours = {}
    for index, name in enumerate(filter(None, dict.fromkeys(names))):
        hue = index * _GOLDEN_RATIO % 1
        red, green, blue = (round(255 * each) for each in colorsys.hsv_to_rgb(hue, 0.55, 1))
        colours[name] = _COLOURS[index] if index < len(_COLOURS) else (red, green, blue)
    return colours


def rasterize_apart(
    polygons: shapely.STRtree, values: NDArray[np.uint8], window: Window
) -> NDArray[np.uint8]:
    """Return a window in which each polygon has its value, and no two polygons touch.

    Where polygons meet or overlap, the larger one gives way, and leaves a gap of one pixel.
    """
    (top, bottom), (left, right) = window.toranges()
    near = np.sort(polygons.query(shapely.box(left - 1, top - 1, right + 1, bottom + 1)))
    if not near.size:
        return np.zeros((window.height, window.width), np.uint8)
    # Ties go by position, so that the files of a mosaic agree on both sides of a seam.
    shapes = polygons.geometries[near]
    order = np.lexsort((*shapely.bounds(shapes).T, -shapely.area(shapes).round(3)))
    with without_rasterio_warnings():
        ranks = features.rasterize(
            zip(shapes[order], range(1, len(near) + 1), strict=True),
            (window.height + 2, window.width + 2),
            transform=Affine.translation(left - 1, top - 1),
            dtype="int32",
        )
    highest = np.maximum(np.maximum(ranks[:-2], ranks[1:-1]), ranks[2:])
    highest = np.maximum(np.maximum(highest[:, :-2], highest[:, 1:-1]), highest[:, 2:])
    ranks = ranks[1:-1, 1:-1]
    return np.insert(values[near[order]], 0, 0)[ranks * (ranks == highest)]


def draw_objects(
    image: Image.Image,
    polygons: NDArray[np.object_],
    colours: Sequence[Colour],
    tint: float = 0.0,
    width: int = 1,
) -> None:
    """Outline polygons in an RGB image's pixels, and fill them with the opacity `tint`."""
    parts, owners = shapely.get_parts(polygons, return_index=True)
    rings, part_of = shapely.get_rings(parts, return_index=True)
    numbers = shapely.get_coordinates(rings).ravel().tolist()
    ends = pairwise([0, *(2 * shapely.get_num_coordinates(rings).cumsum()).tolist()])
    lines = [numbers[start:end] for start, end in ends]
    ring_colours = [colours[index] for index in owners[part_of]]
    if tint:
        fill = Image.new("RGBA", image.size)
        draw, is_hole = ImageDraw.Draw(fill), np.diff(part_of, prepend=-1) == 0
        # Largest first, so that a polygon inside another's hole is drawn after the hole.
        for index in np.argsort(-shapely.area(shapely.polygons(rings))):
            opacity = 0 if is_hole[index] else round(255 * tint)
            draw.polygon(lines[index], (*ring_colours[index], opacity))
        image.paste(fill, mask=fill)
    draw = ImageDraw.Draw(image)
    for line in lines:  # a black edge, since a bright line does not show on white
        draw.line(line, (0, 0, 0), width + 2)
    for line, colour in zip(lines, ring_colours, strict=True):
        draw.line(line, colour, width)


def add_legend(image: Image.Image, colours: Mapping[str, Colour]) -> Image.Image:
    """Return the image with rows below it that give each colour's number and name."""
    # Pillow's own font has only ASCII. Importing matplotlib is slow, and writes to the home folder.
    font_path = Path(
        str(distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf"))
    )
    font = (
        ImageFont.truetype(font_path, _FONT_SIZE)
        if font_path.is_file()
        else ImageFont.load_default(_FONT_SIZE)
    )
    places, left, top = [], 0, image.height
    names = [" ".join([f"{number}:", *name.split()]) for number, name in enumerate(colours, 1)]
    for name in names:
        width = _LEGEND_ROW + round(font.getlength(name)) + 10
        if left and left + width > image.width:
            left, top = 0, top + _LEGEND_ROW
        places.append((left, top))
        left += width
    result = Image.new("RGB", (image.width, top + _LEGEND_ROW))
    result.paste(image)
    draw = ImageDraw.Draw(result)
    for (left, top), name, colour in zip(places, names, colours.values(), strict=True):
        draw.rectangle((left + 5, top + 5, left + 16, top + 16), colour)
        draw.text((left + _LEGEND_ROW, top + 3), name, "white", font)
    return result
