"""Draws an input's objects at several tile sizes on one sheet: `mmrsod predict --try-tiles`."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely
from rasterio import windows
from rasterio.control import GroundControlPoint
from rasterio.windows import Window
from shapely.affinity import translate

from mmrsod.backends.base import Backend
from mmrsod.geo.polygons import as_drawn
from mmrsod.imaging.images import ImageReader, open_image
from mmrsod.imaging.maps import encode_png
from mmrsod.imaging.rasters import MAX_PIXELS, RGBA, ArrayRaster, Band, Georeference
from mmrsod.outputs import OutputFolder, plan_record
from mmrsod.predict.inference import model_filter, predict_objects
from mmrsod.predict.inputs import area_in_pixels, find_inputs
from mmrsod.predict.options import OutputOptions, Tiling
from mmrsod.predict.results import Listener, PredictResult, recording_failure, source_name
from mmrsod.predict.tiling import check_block_size, plan_tiles
from mmrsod.utils.errors import UserError, count_of
from mmrsod.utils.files import digest_of_location
from mmrsod.utils.processes import rank_and_count
from mmrsod.utils.progress import with_progress
from mmrsod.visualization.drawing import draw_outlines, draw_panels

TILE_SIZES = (1024, 576, 352, 256, 192, 128)
MAX_CROP_SIDE = 1536  # the smallest tiles cover this in seconds
_PANEL_SIDE = 640


def compare_tile_sizes(
    load_backend: Callable[[], Backend],
    paths: Sequence[str | Path],
    out: Path,
    tiling: Tiling,
    options: OutputOptions,
    *,
    area: str | Path | None = None,
    distributed: bool = False,
    listener: Listener | None = None,
) -> dict[Path, PredictResult]:
    """Write `views/STEM.png` for each input, and return results whose `map` is that sheet.

    With `distributed`, each rank under torchrun takes only its share of the inputs.
    """
    listener = listener or Listener()
    rank, world_size = rank_and_count() if distributed else (0, 1)
    inputs = find_inputs(paths, out, listener.warn)[rank::world_size]
    backend = load_backend()
    results: dict[Path, PredictResult] = {}
    with OutputFolder(out, (item.path for item in inputs)) as output:
        for item in inputs:
            with (
                recording_failure(item.path, results, listener),
                open_image(item.source, tiling.bands_with(backend.defaults)) as image,
            ):
                name = f"views/{item.stem}.png"
                record = plan_record(name, {name: None}, origin=digest_of_location(item.path))
                output.check(record)
                pixel_area = area_in_pixels(area, image, item.stem)
                sheet, captions = _draw_sheet(backend, image, tiling, options, pixel_area)
                output.write(record, {name: sheet})
                results[item.path] = PredictResult(out / name)
                listener.sheet_written(source_name(item.path, item.stem), out / name, captions)
    listener.inputs_done(results)
    return results


def _draw_sheet(
    backend: Backend,
    image: ImageReader,
    tiling: Tiling,
    options: OutputOptions,
    area: shapely.Geometry | None,
) -> tuple[bytes, list[str]]:
    """Return the sheet as a PNG, and its title followed by its panels' captions."""
    check_block_size(image)
    if area is not None and area.is_empty:
        raise UserError(f"{image.name} lies outside the area.", "area")
    window = _central_window(image.shape, area)
    crop = _crop(image, window)
    rgb, bounds = crop.read().rgb, (0, 0, window.width, window.height)
    panels = []
    for name, polygons in _predict_each_size(backend, image, crop, window, tiling, options, area):
        caption = f"{name}: {count_of(len(polygons), 'object')}"
        panels.append((caption, np.asarray(draw_outlines(rgb, bounds, polygons, _PANEL_SIDE))))

    title = f"The image, {window.width} x {window.height} px"
    if crop.shape != image.shape:
        size = f"{image.shape[1]} x {image.shape[0]} px"
        title = f"Only the central {window.width} x {window.height} of {size}"
    columns = math.ceil(math.sqrt(len(panels)))
    rows = [panels[start : start + columns] for start in range(0, len(panels), columns)]
    sheet = draw_panels(rows, _PANEL_SIDE, title, captions_below=True)
    return encode_png(sheet), [title, *(caption for caption, _ in panels)]


def _predict_each_size(
    backend: Backend,
    image: ImageReader,
    crop: ImageReader,
    window: Window,
    tiling: Tiling,
    options: OutputOptions,
    area: shapely.Geometry | None,
) -> Iterator[tuple[str, list[shapely.Polygon]]]:
    """Yield each tile size's name, and the outlines that it finds, in the crop's pixels."""
    (top, bottom), (left, right) = window.toranges()
    shown = shapely.box(left, top, right, bottom)
    if area is not None:
        shown = shown.intersection(area)
    is_long_download = image.raster.is_remote and crop.shape != image.shape
    if math.prod(image.shape) <= MAX_PIXELS and not is_long_download:
        # The model sees all of it, as it would in a run.
        outlines = _predict_outlines(backend, image, Tiling("whole"), options, shown)
        yield "whole", [translate(each, -left, -top) for each in outlines]

    tilings = _tilings_to_try(backend, image, tiling, max(crop.shape))
    crop_area = None if area is None else translate(shown, -left, -top)
    for name, candidate in with_progress(tilings, len(tilings), f"{image.name}, tile sizes"):
        yield name, _predict_outlines(backend, crop, candidate, options, crop_area)


def _predict_outlines(
    backend: Backend,
    image: ImageReader,
    tiling: Tiling,
    options: OutputOptions,
    area: shapely.Geometry | None,
) -> list[shapely.Polygon]:
    """Return a polygon to draw for each object, which for a point is a small disc."""
    objects = predict_objects(backend, image, tiling, options, area)
    object_filter = model_filter(backend, image, plan_tiles(backend, image, tiling))
    return list(as_drawn([each.pixels for each in objects], object_filter))


def _tilings_to_try(
    backend: Backend, image: ImageReader, tiling: Tiling, crop_side: int
) -> list[tuple[str, Tiling]]:
    """Return the standard tile sizes and the one that a run would use, named, largest first."""
    by_size = {
        (side, side): (f"tile {side}", Tiling(side, overlap=tiling.overlap))
        for side in TILE_SIZES
        if side * 1.2 < crop_side  # a larger tile is much the same as the whole image
    }
    plan = plan_tiles(backend, image, tiling)
    if plan.tile:
        if not (plan.is_models_own or plan.resolution):
            tiling = replace(tiling, tile=plan.tile[0])  # or the crop might be predicted whole
        remark = "the model's own" if plan.is_models_own else "what a run uses"
        by_size[plan.tile] = f"tile {plan.size_text}, {remark}", tiling
    return [by_size[size] for size in sorted(by_size, reverse=True)]


def _central_window(shape: tuple[int, int], area: shapely.Geometry | None) -> Window:
    """Return the window to show: around the middle of the area, or else of the image."""
    height, width = (min(side, MAX_CROP_SIDE) for side in shape)
    row, column = shape[0] / 2, shape[1] / 2
    if area is not None:
        middle = area.representative_point()
        row, column = math.floor(middle.y), math.floor(middle.x)
    top = int(np.clip(row - height / 2, 0, shape[0] - height))
    left = int(np.clip(column - width / 2, 0, shape[1] - width))
    return Window(left, top, width, height)


def _crop(image: ImageReader, window: Window) -> ImageReader:
    """Return a window as an image of its own, with the same brightness and place on the ground."""
    rgb, valid = image.read(window)
    bands = [Band(rgb.dtype, colour) for colour in RGBA[:3]]
    georeference = _crop_georeference(image.raster.georeference, window)
    values = np.moveaxis(rgb, 2, 0)
    return ImageReader(ArrayRaster(values, bands, image.name, valid, None, lambda: georeference))


def _crop_georeference(georeference: Georeference | None, window: Window) -> Georeference | None:
    if georeference is None:
        return None
    gcps = tuple(
        GroundControlPoint(gcp.row - window.row_off, gcp.col - window.col_off, gcp.x, gcp.y, gcp.z)
        for gcp in georeference.gcps
    )
    transform = georeference.transform and windows.transform(window, georeference.transform)
    return Georeference(georeference.crs, transform, gcps)
