"""Covers an area with windows."""

from collections.abc import Iterator

from rasterio.windows import Window


def grid_windows(area: Window, height: int, width: int) -> Iterator[Window]:
    """Row by row, with smaller windows at the bottom and the right. None is held in advance."""
    (top, bottom), (left, right) = area.toranges()
    for row in range(top, bottom, height):
        for column in range(left, right, width):
            yield Window(column, row, min(width, right - column), min(height, bottom - row))
