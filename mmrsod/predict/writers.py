"""Writes one input's map, mask, overlay and polygons to a staging folder."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from mmrsod.geo.raster_files import NODATA, RasterDraft
from mmrsod.geo.stored_maps import probability_scale, quantize
from mmrsod.imaging.images import read_image
from mmrsod.imaging.maps import encode_png
from mmrsod.imaging.rasters import MAX_PIXELS, Raster, iter_windows, window_shape
from mmrsod.imaging.sources import open_raster
from mmrsod.outputs import StagingDir
from mmrsod.predict.jobs import LABELME_FOLDER, Job, format_software_tag, relative_path
from mmrsod.predict.results import Detections

ProbabilityWindows = Iterable[tuple[Window, NDArray[np.float32]]]

_LABELME_IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp")  # LabelMe garbles many TIFFs


def write_map(job: Job, windows: ProbabilityWindows, staging: StagingDir) -> bool:
    """Write the map, and return whether any pixel is above the threshold."""
    tag = format_software_tag(job.record, job.object_filter)
    raster = job.image.raster
    scale = probability_scale(raster)
    max_value = 0

    def quantized() -> Iterator[tuple[Window, NDArray[np.uint8]]]:
        nonlocal max_value
        for window, probability in windows:
            values = quantize(probability, scale)
            max_value = max(max_value, int(values.max()))
            if raster.georeference:
                values[np.isnan(probability)] = NODATA
            yield window, values

    _write_raster(quantized(), raster, staging, job.map_name, tag, is_probability=True)
    return max_value > job.object_filter.threshold * scale


def write_mask(map_path: Path, threshold: float, staging: StagingDir, name: str, tag: str) -> None:
    """Threshold a stored map: to 0 and 1 in a GeoTIFF, and to 0 and 255 in a PNG."""
    with open_raster(map_path) as raster:
        cutoff = threshold * probability_scale(raster)

        def thresholded() -> Iterator[tuple[Window, NDArray[np.uint8]]]:
            for window in iter_windows(raster.shape, *window_shape(raster)):
                (values,), (valid,) = raster.read([1], window)
                mask = (values > cutoff) * np.uint8(1 if raster.georeference else 255)
                mask[~valid] = NODATA if raster.georeference else 0
                yield window, mask

        _write_raster(thresholded(), raster, staging, name, tag, is_probability=False)


def _write_raster(
    windows: Iterable[tuple[Window, NDArray[np.uint8]]],
    like: Raster,
    staging: StagingDir,
    name: str,
    tag: str,
    is_probability: bool,
) -> None:
    """Write one band on the grid of `like`: as a COG, or as a PNG without a georeference."""
    if not like.georeference and math.prod(like.shape) <= MAX_PIXELS:  # Pillow is faster
        pixels = np.empty(like.shape, np.uint8)
        for window, values in windows:
            pixels[window.toslices()] = values
        staging.write(name, encode_png(pixels, tag))
        return
    path = staging.folder / "draft"
    with RasterDraft(path, like.shape, like.georeference, tag, is_probability) as draft:
        for window, values in windows:
            draft.write(window, values)
    draft.finish(staging.path(name))
    path.unlink()
    if like.georeference:  # GDAL puts the CRS in an .aux.xml if GeoTIFF keys cannot express it
        staging.add_sidecar(name, ".aux.xml")


def write_polygons(
    detections: Detections, staging: StagingDir, name: str, tag: str, out: Path
) -> None:
    """Write a layer or a LabelMe file, for the folder `out`."""
    # shapely is slow to import
    from mmrsod.geo.object_files import encode_labelme, write_objects

    objects = detections.objects
    if name.startswith(f"{LABELME_FOLDER}/"):
        image_path = relative_path(detections.image, out / LABELME_FOLDER)
        png = _embedded_image(detections)
        staging.write(name, encode_labelme(objects, image_path, png, tag, detections.class_name))
    else:
        write_objects(objects, staging.path(name), tag)


def _embedded_image(detections: Detections) -> bytes | None:
    """Return the image as a PNG if LabelMe cannot open its file, unless it is too large."""
    can_be_opened = detections.image.suffix.lower() in _LABELME_IMAGE_SUFFIXES
    if can_be_opened or math.prod(detections.objects.shape) > MAX_PIXELS:
        return None
    return encode_png(read_image(detections.image, detections.bands))
