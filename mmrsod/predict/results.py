"""Turns an input's probabilities into its map, mask, overlay and polygons."""

import math
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from mmrsod.geo.raster_files import CERTAIN, NODATA, RasterDraft
from mmrsod.imaging.images import ImageReader
from mmrsod.imaging.maps import encode_png, to_levels
from mmrsod.imaging.rasters import MAX_PIXELS
from mmrsod.imaging.sampling import cover, window_shape
from mmrsod.predict.jobs import Job
from mmrsod.predict.options import OutputOptions
from mmrsod.utils.outputs import Drafts
from mmrsod.visualization.overlay import draw_overlay

Probabilities = Iterable[tuple[Window, NDArray[np.float32]]]
_SCENE_OVERLAY_SIDE = 2048


def draft_results(
    job: Job,
    image: ImageReader,
    probabilities: Probabilities,
    options: OutputOptions,
    drafts: Drafts,
) -> None:
    """Objects are found in the stored levels, so that thresholding the map gives the mask."""
    if image.raster.georeference or math.prod(image.shape) > MAX_PIXELS:
        _draft_by_windows(job, image, probabilities, options, drafts)
        return
    levels = np.empty(image.shape, np.uint8)
    for window, probability in probabilities:
        levels[window.toslices()] = to_levels(np.nan_to_num(probability))
    objects = levels > options.threshold * 255
    drafts.write(job.map, encode_png(levels, job.mark))
    if job.mask:
        drafts.write(job.mask, encode_png(objects * np.uint8(255), job.mark))
    if job.overlay:
        overlay = draw_overlay(_preview(image, 1), levels, objects)
        drafts.write(job.overlay, encode_png(overlay, job.mark))


def _draft_by_windows(
    job: Job,
    image: ImageReader,
    probabilities: Probabilities,
    options: OutputOptions,
    drafts: Drafts,
) -> None:
    georeference = image.raster.georeference
    top = CERTAIN if georeference else 255
    step = math.ceil(max(image.shape) / _SCENE_OVERLAY_SIDE)
    small = np.zeros(_shrunk(image.shape, step), np.uint8)

    with ExitStack() as stack:

        def start(layer: str) -> RasterDraft:
            place = None if layer == "objects" else georeference  # which are traced in pixels
            draft = RasterDraft(drafts.folder / layer, image.shape, place, job.mark, layer == "map")
            return stack.enter_context(draft)

        map_draft = start("map")
        mask_draft = start("mask") if job.mask else None
        objects_draft = start("objects") if job.polygons else None
        for window, probability in probabilities:
            gaps = np.isnan(probability)
            levels = (np.where(gaps, 0, probability) * top + 0.5).astype(np.uint8)
            objects = (levels > options.threshold * top).astype(np.uint8)
            map_draft.write(window, np.where(gaps, NODATA, levels) if georeference else levels)
            if mask_draft:
                mask = np.where(gaps, NODATA, objects) if georeference else objects * np.uint8(255)
                mask_draft.write(window, mask)
            if objects_draft:
                objects_draft.write(window, objects)
            _paste_sample(small, levels, window, step)

    for name, draft in (job.map, map_draft), (job.mask, mask_draft):
        if name and draft:
            draft.finish(drafts.path(name))
            if georeference:  # GDAL keeps a CRS there if GeoTIFF's own keys cannot express it
                drafts.keep_sidecar(name, ".aux.xml")
    if job.polygons and objects_draft:
        objects_draft.verify()
        target = drafts.path(job.polygons)
        _draft_polygons(target, objects_draft.path, map_draft.path, image, options, job.mark)
    if job.overlay:
        overlay = draw_overlay(_preview(image, step), small, small > options.threshold * top)
        drafts.write(job.overlay, encode_png(overlay, job.mark))


def _draft_polygons(
    target: Path, objects: Path, levels: Path, image: ImageReader, options: OutputOptions, mark: str
) -> None:
    from mmrsod.geo.locating import Locator  # pyproj and shapely are slow to import
    from mmrsod.geo.polygons import find_objects
    from mmrsod.geo.vector_files import write_objects

    locator = Locator(image.raster.georeference, image.shape, image.name)
    write_objects(find_objects(objects, levels, locator, options.min_area), target, locator, mark)


def _shrunk(shape: tuple[int, int], step: int) -> tuple[int, int]:
    return math.ceil(shape[0] / step), math.ceil(shape[1] / step)


def _preview(image: ImageReader, step: int) -> NDArray[np.uint8]:
    """Every `step`th pixel, as the model saw it."""
    preview = np.zeros((*_shrunk(image.shape, step), 3), np.uint8)
    for window in cover(image.shape, *window_shape(image.raster)):
        _paste_sample(preview, image.read(window).rgb, window, step)
    return preview


def _paste_sample(preview: NDArray, values: NDArray, window: Window, step: int) -> None:
    """Put those of a window's pixels that lie on a grid of `step` in their place."""
    sample = values[-window.row_off % step :: step, -window.col_off % step :: step]
    top, left = _shrunk((window.row_off, window.col_off), step)
    preview[top : top + sample.shape[0], left : left + sample.shape[1]] = sample
