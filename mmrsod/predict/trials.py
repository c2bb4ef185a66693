"""Draws an input at several views on one sheet, for choosing a tile by eye."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from rasterio.windows import Window
from shapely.affinity import translate

from mmrsod.backends.base import Backend
from mmrsod.geo.areas import window_around
from mmrsod.imaging.crops import crop_of
from mmrsod.imaging.images import ImageReader, open_image
from mmrsod.imaging.maps import encode_png
from mmrsod.imaging.rasters import MAX_PIXELS
from mmrsod.predict.areas import area_in
from mmrsod.predict.in_memory import find_in_image
from mmrsod.predict.inputs import find_inputs
from mmrsod.predict.options import OutputOptions, Tiling
from mmrsod.predict.outcomes import Outcome, failing_alone, source_name
from mmrsod.predict.views import check_is_readable_by_windows, choose_view
from mmrsod.utils.digests import digest_of_location
from mmrsod.utils.errors import UserError, count_of
from mmrsod.utils.outputs import OutputFolder
from mmrsod.utils.processes import rank_and_count
from mmrsod.utils.progress import escaping_stdout, with_progress
from mmrsod.utils.records import Result
from mmrsod.visualization.outlines import draw_outlines
from mmrsod.visualization.panels import draw_panels

_TILES = (1024, 576, 352, 256, 192, 128)
_WINDOW_SIDE = 1536  # which the smallest tiles cover in seconds
_PANEL_SIDE = 640


class Trial(NamedTuple):
    name: str
    polygons: list[shapely.Polygon]  # in the window's pixels

    @property
    def caption(self) -> str:
        return f"{self.name}: {count_of(len(self.polygons), 'object')}"


@escaping_stdout()
def draw_sheets(
    load_backend: Callable[[], Backend],
    paths: Sequence[str | Path],
    out: Path,
    tiling: Tiling,
    options: OutputOptions,
    describe_error: Callable[[UserError], str] = str,
    area: str | Path | None = None,
    distributed: bool = False,
) -> dict[Path, Outcome]:
    """Write `views/STEM.png` for each input, as its outcome's map, and print the counts.

    With `distributed`, each rank under torchrun takes only its share of the inputs.
    """
    rank, count = rank_and_count() if distributed else (0, 1)
    inputs, backend = find_inputs(paths, out)[rank::count], load_backend()
    outcomes: dict[Path, Outcome] = {}
    with OutputFolder(out, (item.path for item in inputs)) as output:
        for item in inputs:
            name = f"views/{item.stem}.png"
            with (
                failing_alone(item.path, outcomes, describe_error),
                open_image(item.path, tiling.bands_with(backend.defaults)) as image,
            ):
                result = Result(name, {name: None}, origin=digest_of_location(item.path))
                output.check(result)
                within = area_in(image, area, item.stem)
                sheet, lines = _try_views(backend, image, tiling, options, within)
                output.write(result, {name: sheet})
                outcomes[item.path] = Outcome(out / name)
                print(f"{source_name(item.path, item.stem)}, in {out / name}", *lines, sep="\n  ")
    return outcomes


def _try_views(
    backend: Backend,
    image: ImageReader,
    tiling: Tiling,
    options: OutputOptions,
    area: shapely.Geometry | None,
) -> tuple[bytes, list[str]]:
    check_is_readable_by_windows(image)
    if area is not None and area.is_empty:
        raise UserError(f"{image.name} lies outside the area.", "area")
    window = _central_window(image.shape, area)
    crop = crop_of(image, window)
    trials = list(_trials(backend, image, crop, window, tiling, options, area))
    rgb, bounds = crop.read().rgb, (0, 0, window.width, window.height)
    panels = [
        (trial.caption, np.asarray(draw_outlines(rgb, bounds, trial.polygons, _PANEL_SIDE)))
        for trial in trials
    ]
    columns = math.ceil(math.sqrt(len(panels)))
    rows = [panels[start : start + columns] for start in range(0, len(panels), columns)]
    title = f"The image, {window.width} x {window.height} px"
    if crop.shape != image.shape:
        size = f"{image.shape[1]} x {image.shape[0]} px"
        title = f"Only the central {window.width} x {window.height} of {size}"
    sheet = draw_panels(rows, _PANEL_SIDE, title, captions_below=True)
    return encode_png(sheet), [title, *(trial.caption for trial in trials)]


def _central_window(shape: tuple[int, int], area: shapely.Geometry | None) -> Window:
    """Around the middle of the area, if there is one."""
    height, width = (min(side, _WINDOW_SIDE) for side in shape)
    row, column = shape[0] / 2, shape[1] / 2
    if area is not None:
        column, row, *_ = window_around(area.representative_point()).flatten()
    top = int(np.clip(row - height / 2, 0, shape[0] - height))
    return Window(int(np.clip(column - width / 2, 0, shape[1] - width)), top, width, height)


def _trials(
    backend: Backend,
    image: ImageReader,
    crop: ImageReader,
    window: Window,
    tiling: Tiling,
    options: OutputOptions,
    area: shapely.Geometry | None,
) -> Iterator[Trial]:
    (top, bottom), (left, right) = window.toranges()
    frame = shapely.box(left, top, right, bottom)
    frame = frame if area is None else frame.intersection(area)
    if math.prod(image.shape) <= MAX_PIXELS:  # the model sees all of it, as it would in a run
        found = find_in_image(backend, image, Tiling("whole"), options, frame)
        yield Trial("whole", [translate(each.pixels, -left, -top) for each in found])

    tilings = {
        (side, side): (f"tile {side}", Tiling(side, overlap=tiling.overlap))
        for side in _TILES
        if side * 1.2 < max(crop.shape)  # a larger one is much the same as the whole
    }
    if tile := (view := choose_view(backend, image, tiling)).tile:
        side = tile[1] if tile[0] == tile[1] else f"{tile[1]} x {tile[0]}"
        remark = "the model's own" if view.is_models_own else "what a run takes"
        is_default = not (view.is_models_own or view.resolution)
        tilings[tile] = (
            f"tile {side}, {remark}",
            replace(tiling, tile=tile[0]) if is_default else tiling,
        )
    inside = None if area is None else translate(frame, -left, -top)
    for size in with_progress(sorted(tilings, reverse=True), len(tilings), f"{image.name}, views"):
        name, each_tiling = tilings[size]
        found = find_in_image(backend, crop, each_tiling, options, inside)
        yield Trial(name, [each.pixels for each in found])
