"""Writes one input's map, mask, overlay and polygons to a staging folder."""

import math
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from mmrsod.geo.raster_files import NODATA, RasterDraft
from mmrsod.geo.stored_maps import probability_scale, quantize
from mmrsod.imaging.images import read_image
from mmrsod.imaging.maps import encode_png
from mmrsod.imaging.rasters import MAX_PIXELS
from mmrsod.outputs import StagingDir
from mmrsod.predict.jobs import LABELME_FOLDER, Job, format_software_tag, relative_path
from mmrsod.predict.overlays import encode_overlay
from mmrsod.predict.results import Detections

ProbabilityWindows = Iterable[tuple[Window, NDArray[np.float32]]]

_LABELME_IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp")  # it garbles or refuses many TIFFs


def write_rasters(job: Job, windows: ProbabilityWindows, staging: StagingDir) -> bool:
    """Write the map, the mask and the overlay. Return whether any pixel is above the threshold.

    The threshold is applied to the 8-bit values, so that thresholding the map gives the mask.
    """
    tag = format_software_tag(job.record, job.object_filter)
    cutoff = job.object_filter.threshold * probability_scale(job.image.raster)
    is_streamed = job.image.raster.georeference or math.prod(job.image.shape) > MAX_PIXELS
    write = _write_with_gdal if is_streamed else _write_with_pillow
    max_value = write(job, windows, staging, tag, cutoff)
    if job.overlay_name:
        overlay = encode_overlay(job.image, staging.path(job.map_name), job.object_filter, tag)
        staging.write(job.overlay_name, overlay)
    return max_value > cutoff


def _write_with_pillow(
    job: Job, windows: ProbabilityWindows, staging: StagingDir, tag: str, cutoff: float
) -> int:
    """Write the map and mask of a photo that fits in memory. Return the map's maximum value."""
    values = np.empty(job.image.shape, np.uint8)
    for window, probability in windows:
        values[window.toslices()] = quantize(probability, 255)
    staging.write(job.map_name, encode_png(values, tag))
    if job.mask_name:
        staging.write(job.mask_name, encode_png((values > cutoff) * np.uint8(255), tag))
    return int(values.max())


def _write_with_gdal(
    job: Job, windows: ProbabilityWindows, staging: StagingDir, tag: str, cutoff: float
) -> int:
    """Write the map and mask window by window: as COGs, or as PNGs without a georeference.

    Returns:
        The map's maximum value.
    """
    shape, georeference = job.image.shape, job.image.raster.georeference
    scale = probability_scale(job.image.raster)
    max_value = 0

    drafts = {}
    with ExitStack() as stack:
        for layer, name in ("map", job.map_name), ("mask", job.mask_name):
            if name:
                draft = RasterDraft(
                    staging.folder / layer, shape, georeference, tag, layer == "map"
                )
                drafts[name] = stack.enter_context(draft)
        for window, probability in windows:
            values = quantize(probability, scale)
            max_value = max(max_value, int(values.max()))

            layers = {job.map_name: values}
            if job.mask_name:  # 0 or 1 in a GeoTIFF, and 0 or 255 in a PNG
                layers[job.mask_name] = (values > cutoff) * np.uint8(1 if georeference else 255)
            nodata = np.isnan(probability)
            for name, pixels in layers.items():
                if georeference:
                    pixels[nodata] = NODATA
                drafts[name].write(window, pixels)

    for name, draft in drafts.items():
        draft.finish(staging.path(name))
        draft.path.unlink()  # vectorizing needs the disk space
        if georeference:  # GDAL stores a CRS there if GeoTIFF's own keys cannot express it
            staging.add_sidecar(name, ".aux.xml")
    return max_value


def write_polygon_files(detections: Detections, staging: StagingDir, out: Path) -> None:
    """Write the files that `jobs.plan_polygon_files` put in the record, for the folder `out`."""
    from mmrsod.geo.object_files import (
        encode_labelme,  # shapely is slow to import
        write_objects,
    )

    objects = detections.objects
    tag = format_software_tag(detections.record, detections.object_filter)
    for name in detections.record.names:
        if name.endswith((".geojson", ".gpkg")):
            write_objects(objects, staging.path(name), tag)
        elif name.startswith(f"{LABELME_FOLDER}/"):
            image_path = relative_path(detections.image, out / LABELME_FOLDER)
            png = _embedded_image(detections)
            staging.write(
                name, encode_labelme(objects, image_path, png, tag, detections.class_name)
            )


def _embedded_image(detections: Detections) -> bytes | None:
    """Return the image as a PNG if LabelMe cannot open its file, unless it is too large."""
    can_be_opened = detections.image.suffix.lower() in _LABELME_IMAGE_SUFFIXES
    if can_be_opened or math.prod(detections.objects.shape) > MAX_PIXELS:
        return None
    return encode_png(read_image(detections.image, detections.bands))
