"""Renders the objects of a folder as one offline web page, on which they can be checked by eye.

`report.html` is the page, and `report.js` is its viewer. An object is known to both by its row
in `objects.csv`.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from markupsafe import Markup
from rasterio.windows import Window

from mmrsod.geo.object_filter import describe_filters
from mmrsod.geo.objects import SalientObject, table_columns
from mmrsod.geo.polygons import as_drawn
from mmrsod.imaging.images import open_image
from mmrsod.imaging.rasters import MAX_PIXELS
from mmrsod.predict.object_images import DEFAULT_COLOUR, Colour, class_colours
from mmrsod.predict.report_images import Preview, predicted_extent
from mmrsod.predict.results import Detections, PredictResult
from mmrsod.utils.errors import UserError, count_of, some_of
from mmrsod.utils.progress import with_progress
from mmrsod.utils.version import __version__
from mmrsod.visualization.html import render_template, script_hash

# These bound the size of the page, and the time that it takes to make.
MAX_LISTED, MAX_DRAWN, MAX_THUMBNAILS = 1000, 100, 48
MAX_READ_PIXELS = 2_000_000_000  # of all drawn inputs, unless the first alone has more
MAX_PAGE_PIXELS, MAX_JPEG_BYTES = 100_000_000, 20_000_000
MAX_SELECTABLE, MAX_VERTICES = 20_000, 600_000  # further outlines are drawn into the JPEGs

_LARGE_SIDE = 64  # pixels; an object does not matter more for being larger than this


@dataclass(eq=False)
class _Input:
    """One input, and what the page shows of it."""

    index: int
    result: PredictResult
    detections: Detections
    first_row: int  # of objects.csv, whose header is row 1
    extent: Window | None = None  # the part that is drawn
    step: int = 1  # the factor by which it is reduced
    tiles: list[dict[str, Any]] = field(default_factory=list)
    selectable: list["_Row"] = field(default_factory=list)
    dashed: list[shapely.Geometry] = field(default_factory=list)  # counted under a neighbour
    in_tiles: list[tuple[shapely.Geometry, Colour]] = field(default_factory=list)  # over the limits

    @property
    def area_map(self) -> Path | None:
        """The input's map, if it was predicted only inside an area."""
        return self.result.map if "area" in self.detections.record.provenance else None


class _Row(NamedTuple):
    """One row of objects.csv."""

    row: int
    input: _Input
    number: int
    object: SalientObject
    outline: shapely.Geometry  # as it is drawn
    colour: Colour


def render_report(results: Mapping[Path, PredictResult], notes: Sequence[str] = ()) -> str:
    """Return the HTML of `report.html`.

    Args:
        results: The inputs, in the order of objects.csv.
        notes: Sentences to show under the headline.
    """
    inputs: list[_Input] = []
    rows: list[_Row] = []
    detections = [result.detections for result in results.values() if result.detections]
    colours = class_colours(name for each in detections for name in each.objects.counts)
    for result in results.values():
        if result.detections:
            inputs.append(item := _Input(len(inputs), result, result.detections, len(rows) + 2))
            objects = result.detections.objects
            outlines = as_drawn([each.pixels for each in objects], result.detections.object_filter)
            for number, each, outline in zip(objects.numbers, objects, outlines, strict=True):
                colour = colours.get(each.class_name, DEFAULT_COLOUR)
                rows.append(_Row(len(rows) + 2, item, number, each, outline, colour))
    rows.sort(key=lambda row: -_doubt(row.object))

    chosen = _choose_inputs([*(row.input for row in rows), *inputs])
    drawable = [row for row in rows if row.input in chosen]
    _share_outlines(drawable, [item for item in inputs if item in chosen])
    doubtful = [row for row in drawable[:MAX_THUMBNAILS] if _doubt(row.object) >= 0]
    thumbnails, errors = _draw_inputs(chosen, doubtful)

    drawn = [item for item in inputs if item.tiles]
    listed = [*drawn, *(item for item in inputs if not item.tiles)][:MAX_LISTED]
    columns = table_columns(has_crs=any(each.objects.crs for each in detections))
    return render_template(
        "predict/report.html",
        input_count=len(inputs),
        object_count=len(rows),
        notes=notes,
        colours={name: _css(colour) for name, colour in colours.items()},
        kinds={each.objects.kind for each in detections},
        has_cores=any(each.object_filter.core < 1 for each in detections),
        thresholds=sorted({each.object_filter.threshold for each in detections}),
        filters=describe_filters((each.object_filter, each.objects) for each in detections),
        failed=some_of([path.name for path, result in results.items() if result.error]),
        errors=errors,
        listed=sorted(listed, key=lambda item: item.index),
        drawn=drawn,
        thumbnails=[(row, thumbnails[row.row]) for row in doubtful if row.row in thumbnails],
        data=dict(
            columns=["class", *columns], inputs=[_viewer_data(item, columns) for item in drawn]
        ),
        count_of=count_of,
        some_of=some_of,
        script_hash=script_hash,
        version=__version__,
    )


def _doubt(item: SalientObject) -> float:
    """Return how much an object needs checking: its uncertainty, weighted by its size.

    Specks are always the least probable objects, so probability alone would show nothing else.
    """
    probability = item.mean_probability
    if probability is None or math.isnan(probability):  # drawn by hand, so it comes last
        return -1.0
    return (1 - probability) * min(math.sqrt(item.area_px or 1), _LARGE_SIDE)  # a point has none


def _choose_inputs(by_priority: list[_Input]) -> set[_Input]:
    """Return the first inputs that are within the limits on drawing."""
    chosen: set[_Input] = set()
    pixels = 0
    for item in dict.fromkeys(by_priority):
        size = math.prod(item.detections.objects.shape)
        if not chosen or (len(chosen) < MAX_DRAWN and pixels + size <= MAX_READ_PIXELS):
            chosen.add(item)
            pixels += size
    return chosen


def _share_outlines(by_priority: list[_Row], inputs: list[_Input]) -> None:
    """Decide which outlines the viewer gets as vectors. Every thumbnail's object is among them."""
    vertices = 0

    def reserve(outline: shapely.Geometry) -> bool:
        nonlocal vertices
        total = vertices + shapely.get_num_coordinates(outline)
        if total <= MAX_VERTICES:
            vertices = total
        return total <= MAX_VERTICES

    for rank, row in enumerate(by_priority):
        if rank < MAX_SELECTABLE and reserve(row.outline):
            row.input.selectable.append(row)
            continue
        row.input.in_tiles.append((row.outline, row.colour))
        if rank < MAX_THUMBNAILS:  # its box stands in for an outline that is too intricate
            row.input.selectable.append(row._replace(outline=row.outline.envelope))
    for item in inputs:
        for outline in as_drawn(item.detections.from_neighbours, item.detections.object_filter):
            if reserve(outline):
                item.dashed.append(outline)
            else:
                item.in_tiles.append((outline, DEFAULT_COLOUR))


def _draw_inputs(inputs: set[_Input], doubtful: list[_Row]) -> tuple[dict[int, Markup], list[str]]:
    """Give the inputs their tiles. Return the thumbnails by row, and why any input has no tiles."""
    ordered = sorted(inputs, key=lambda item: item.index)
    bytes_per_pixel = MAX_JPEG_BYTES / _share_pixels(ordered)
    thumbnails: dict[int, Markup] = {}
    errors = []
    for item in with_progress(ordered, len(ordered), "Drawing the report"):
        detections = item.detections
        try:
            with open_image(detections.image, detections.bands) as image:
                if image.shape != detections.objects.shape:
                    raise UserError("Its size has changed since it was predicted.")
                preview = Preview(image, item.extent, item.step, item.area_map)
                own_rows = [row for row in doubtful if row.input is item]
                thumbnails |= {row.row: preview.thumbnail(row.outline) for row in own_rows}
            item.tiles = preview.encode_tiles(item.in_tiles, bytes_per_pixel)
            del preview  # or two would be in memory at once
        except UserError as error:  # the image of an earlier run must not stop this one
            errors.append(f"{detections.source} is not drawn. {error}")
    return thumbnails, errors


def _share_pixels(inputs: list[_Input]) -> int:
    """Set each input's extent and step, and return how many pixels the page then has.

    Small inputs stay at full size, and the large ones share what is left.
    """
    sizes = {}
    for item in inputs:
        height, width = item.detections.objects.shape
        extent = predicted_extent(item.area_map) if item.area_map else None
        item.extent = extent = extent or Window(0, 0, width, height)
        sizes[item] = extent.height * extent.width
    total = 0
    for done, item in enumerate(sorted(inputs, key=sizes.__getitem__)):
        share = min((MAX_PAGE_PIXELS - total) / (len(inputs) - done), MAX_PIXELS)
        item.step = math.ceil(math.sqrt(sizes[item] / share))
        total += sizes[item] // item.step**2
    return max(total, 1)


def _viewer_data(item: _Input, columns: Sequence[str]) -> dict[str, Any]:
    """Return what `report.js` needs to show an input. Its most doubtful objects come first."""
    assert item.extent
    outlines = [row.outline for row in item.selectable]
    objects = []
    for (row, _, number, each, _, colour), path, bounds in zip(
        item.selectable, _svg_paths(outlines), shapely.bounds(outlines).tolist(), strict=True
    ):
        values = [getattr(each, name) for name in columns]
        cells = [
            "" if value is None or math.isnan(value) else str(round(value, 8)) for value in values
        ]
        css = _css(colour) if each.class_name else ""
        objects.append([row, number, path, bounds, [each.class_name or "", *cells], css])
    return dict(
        index=item.index,
        source=item.detections.source,
        count=len(item.detections.objects),
        extent=item.extent.flatten(),
        step=item.step,
        is_map=item.detections.image == item.result.map,
        tiles=item.tiles,
        objects=objects,
        dashed="".join(_svg_paths(item.dashed)),
    )


def _css(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"


def _svg_paths(outlines: list[shapely.Geometry]) -> list[str]:
    """Return each polygon's rings as the `d` of an SVG path, in relative steps to keep it short."""
    parts, owners = shapely.get_parts(outlines, return_index=True)
    rings, part_of = shapely.get_rings(parts, return_index=True)
    points = shapely.get_coordinates(rings).round(1)
    distinct, positions = np.unique(np.diff(points, axis=0).round(1).ravel(), return_inverse=True)
    steps = np.array([f"{step:g}" for step in distinct], object)[positions].tolist()
    ends = pairwise([0, *shapely.get_num_coordinates(rings).cumsum().tolist()])
    paths = [""] * len(outlines)
    for owner, (start, end) in zip(owners[part_of], ends, strict=True):
        x, y = points[start]
        paths[owner] += f"M{x:.8g} {y:.8g}l{' '.join(steps[2 * start : 2 * end - 4])}z"
    return paths
