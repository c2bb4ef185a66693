"""Turns an input's probabilities into its map, mask and overlay."""

import math
from collections.abc import Iterable
from contextlib import ExitStack

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from mmrsod.geo.raster_files import NODATA, RasterDraft
from mmrsod.geo.stored_maps import as_levels, certain_level
from mmrsod.imaging.images import ImageReader
from mmrsod.imaging.maps import encode_png
from mmrsod.imaging.rasters import MAX_PIXELS
from mmrsod.imaging.sampling import cover, window_shape
from mmrsod.predict.jobs import Job
from mmrsod.utils.outputs import Drafts
from mmrsod.visualization.overlay import draw_overlay

Probabilities = Iterable[tuple[Window, NDArray[np.float32]]]
_SCENE_OVERLAY_SIDE = 2048


def draft_rasters(
    job: Job, image: ImageReader, probabilities: Probabilities, drafts: Drafts
) -> bool:
    """Return whether any pixel is an object's.

    Objects are found in the stored levels, so that thresholding the map gives the mask.
    """
    if image.raster.georeference or math.prod(image.shape) > MAX_PIXELS:
        return _draft_by_windows(job, image, probabilities, drafts)
    levels = np.empty(image.shape, np.uint8)
    for window, probability in probabilities:
        levels[window.toslices()] = as_levels(probability, 255)
    objects = levels > job.rules.threshold * 255
    drafts.write(job.map, encode_png(levels, job.mark))
    if job.mask:
        drafts.write(job.mask, encode_png(objects * np.uint8(255), job.mark))
    if job.overlay:
        overlay = draw_overlay(preview_of(image, 1), levels, objects)
        drafts.write(job.overlay, encode_png(overlay, job.mark))
    return bool(objects.any())


def _draft_by_windows(
    job: Job, image: ImageReader, probabilities: Probabilities, drafts: Drafts
) -> bool:
    georeference, top = image.raster.georeference, certain_level(image.raster)
    step = math.ceil(max(image.shape) / _SCENE_OVERLAY_SIDE)
    small = np.zeros(_shrunk(image.shape, step), np.uint8)
    has_objects = False

    with ExitStack() as stack:

        def start(layer: str) -> RasterDraft:
            path = drafts.folder / layer
            draft = RasterDraft(path, image.shape, georeference, job.mark, layer == "map")
            return stack.enter_context(draft)

        map_draft = start("map")
        mask_draft = start("mask") if job.mask else None
        for window, probability in probabilities:
            gaps, levels = np.isnan(probability), as_levels(probability, top)
            has_objects = has_objects or bool(levels.max() > job.rules.threshold * top)
            marks_gaps = georeference and gaps.any()
            map_draft.write(window, np.where(gaps, NODATA, levels) if marks_gaps else levels)
            if mask_draft:
                objects = (levels > job.rules.threshold * top).astype(np.uint8)
                mask = np.where(gaps, NODATA, objects) if georeference else objects * np.uint8(255)
                mask_draft.write(window, mask)
            _paste_sample(small, levels, window, step)

    for name, draft in (job.map, map_draft), (job.mask, mask_draft):
        if name and draft:
            draft.finish(drafts.path(name))
            draft.path.unlink()  # tracing needs the room
            if georeference:  # GDAL keeps a CRS there if GeoTIFF's own keys cannot express it
                drafts.keep_sidecar(name, ".aux.xml")
    if job.overlay:
        overlay = draw_overlay(preview_of(image, step), small, small > job.rules.threshold * top)
        drafts.write(job.overlay, encode_png(overlay, job.mark))
    return has_objects


def _shrunk(shape: tuple[int, int], step: int) -> tuple[int, int]:
    return math.ceil(shape[0] / step), math.ceil(shape[1] / step)


def preview_of(image: ImageReader, step: int) -> NDArray[np.uint8]:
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
