"""Writes one input's map, mask, overlay and polygons to a staging folder."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rasterio.windows import Window

from mmrsod.geo.raster_files import NODATA, Content, RasterDraft
from mmrsod.geo.stored_maps import probability_scale
from mmrsod.imaging.images import read_image
from mmrsod.imaging.maps import encode_png
from mmrsod.imaging.rasters import MAX_PIXELS, Raster, iter_windows, window_shape
from mmrsod.imaging.sources import open_raster
from mmrsod.outputs import StagingDir
from mmrsod.predict.inference import to_8_bit
from mmrsod.predict.jobs import LABELME_FOLDER, Job, format_software_tag, relative_path
from mmrsod.predict.results import Detections

MapWindows = Iterable[tuple[Window, NDArray[np.uint8]]]  # with the values of `map_values`

_LABELME_IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp")  # LabelMe garbles many TIFFs


def map_values(probability: NDArray[np.float32], image: Raster) -> NDArray[np.uint8]:
    """Convert a backend's probabilities to the 8-bit values that an image's map stores."""
    return to_8_bit(probability, probability_scale(image), NODATA if image.georeference else None)


def write_map(job: Job, windows: MapWindows, staging: StagingDir) -> bool:
    """Write the map and any class map, and return whether any pixel is above the threshold."""
    raster = job.image.raster
    cutoff = math.floor(job.object_filter.threshold * probability_scale(raster))
    has_objects = False
    with ExitStack() as stack:
        tag = format_software_tag(job.record, job.object_filter)
        writers = [raster_writer(raster, staging, job.map_name, tag, "probability")]
        if job.object_filter.classes:
            tag = format_software_tag(job.record, job.object_filter, is_class_map=True)
            writers.append(raster_writer(raster, staging, job.record.names[0], tag, "classes"))
        writes = [stack.enter_context(writer) for writer in writers]
        for window, values in windows:
            bands = values.reshape(-1, window.height, window.width)
            for write, band in zip(writes, bands, strict=True):
                write(window, band)
            if not has_objects:
                is_above = bands[0] > cutoff
                if raster.georeference:
                    is_above &= bands[0] != NODATA
                has_objects = bool(is_above.any())
    return has_objects


def write_mask(map_path: Path, threshold: float, staging: StagingDir, name: str, tag: str) -> None:
    """Threshold a stored map: to 0 and 1 in a GeoTIFF, and to 0 and 255 in a PNG."""
    with (
        open_raster(map_path) as raster,
        raster_writer(raster, staging, name, tag, "mask") as write,
    ):
        cutoff = threshold * probability_scale(raster)
        for window in iter_windows(raster.shape, *window_shape(raster)):
            (values,), (valid,) = raster.read([1], window)
            mask = (values > cutoff) * np.uint8(1 if raster.georeference else 255)
            mask[~valid] = NODATA if raster.georeference else 0
            write(window, mask)


@contextmanager
def raster_writer(
    like: Raster,
    staging: StagingDir,
    name: str,
    tag: str,
    content: Content,
    palette: NDArray[np.uint8] | None = None,
) -> Iterator[Callable[[Window, NDArray[np.uint8]], None]]:
    """Yield a function that writes a window of one band, on the grid of `like`.

    The file is finished after the block: as a COG, or as a PNG without a georeference. `palette`
    is an N x 3 colour table, for values that are indexes.
    """
    if not like.georeference and math.prod(like.shape) <= MAX_PIXELS:  # Pillow is faster
        pixels = np.empty(like.shape, np.uint8)
        yield lambda window, values: np.copyto(pixels[window.toslices()], values)
        staging.write(name, encode_png(pixels, tag, palette))
        return
    path = staging.folder / f"draft-{content}"
    with RasterDraft(path, like.shape, like.georeference, tag, content, palette) as draft:
        yield draft.write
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
