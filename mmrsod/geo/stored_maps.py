"""The 8-bit encoding of saliency maps, and finding the objects in a stored map or mask."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from rasterio.windows import Window

from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.geo.raster_files import MAX_VALUE, NODATA, class_map_path
from mmrsod.imaging.maps import is_written_by_mmrsod, refuse_class_map, to_uint8
from mmrsod.imaging.masks import MAX_CLASSES, decode_if_mask, decode_mask
from mmrsod.imaging.rasters import MAX_PIXELS, Raster, iter_windows, window_shape
from mmrsod.imaging.sources import open_raster
from mmrsod.utils.errors import UserError

if TYPE_CHECKING:
    from mmrsod.geo.objects import Objects
    from mmrsod.geo.regions import Regions


def probability_scale(image: Raster) -> int:
    """Return the 8-bit value that stands for a probability of 1 in this image's map.

    It is 255 in a PNG, and 254 in a GeoTIFF, which keeps 255 for nodata.
    """
    return MAX_VALUE if image.georeference else 255


def quantize(probability: NDArray[np.float32], scale: int) -> NDArray[np.uint8]:
    """Convert probabilities to 8-bit values from 0 to `scale`, with 0 for NaN."""
    values = np.fmax(probability, 0)
    if scale == 255:
        return to_uint8(values)
    values *= scale  # in place, since this runs on every pixel of a scene
    values += 0.5
    return values.astype(np.uint8)


def objects_of_map(
    path: Path, object_filter: ObjectFilter, scratch: Path | None = None
) -> "Objects":
    """Find the objects in a stored 8-bit map. `scratch` is a folder for temporary files."""
    from mmrsod.geo.polygons import find_objects  # pyproj and shapely are slow to import
    from mmrsod.geo.transform import transformer_for

    with _open_map(path, class_map_path(Path(path)), object_filter) as (raster, windows, scale):
        transformer = transformer_for(raster)
        return find_objects(windows, scale, raster.shape, transformer, object_filter, scratch)


def regions_of_map(
    path: Path, class_path: Path, object_filter: ObjectFilter, scratch: Path | None
) -> "Regions":
    """Trace a stored map or a mosaic of maps, without growing or measuring its regions."""
    from mmrsod.geo.regions import trace_regions
    from mmrsod.geo.transform import transformer_for

    with _open_map(path, class_path, object_filter) as (raster, windows, scale):
        transformer = transformer_for(raster)
        return trace_regions(windows, scale, raster.shape, transformer, object_filter, scratch)


@contextmanager
def _open_map(
    path: Path, class_path: Path, object_filter: ObjectFilter
) -> Iterator[tuple[Raster, Iterator[tuple[Window, NDArray[np.uint8]]], int]]:
    """Yield a map, its windows as `find_objects` takes them, and its value for certainty."""
    with open_raster(path) as raster:
        scale = MAX_VALUE if _has_geotiff_scale(raster) else 255
        if not object_filter.classes:
            yield raster, _read_windows(raster), scale
            return
        check_class_map(path, class_path)
        with open_raster(class_path) as classes:
            windows = (
                (window, np.stack([values, np.multiply(*classes.read([1], window))[0]]))
                for window, values in _read_windows(raster)
            )
            yield raster, windows, scale


def check_class_map(path: Path, class_path: Path) -> None:
    """Raise `UserError` unless the raster of a map's classes is there, and has the map's size."""
    if class_path.is_file():
        with open_raster(path) as raster, open_raster(class_path) as classes:
            if classes.shape == raster.shape:
                return
    raise UserError(
        f"{path} needs the class of each pixel, but {class_path} is missing or has another size. "
        "Copy that file along with the map, or predict the image again."
    )


def objects_of_mask(
    path: Path, object_filter: ObjectFilter, scratch: Path | None = None
) -> "Objects":
    """Find the objects in a binary or indexed mask, each with a probability of 1."""
    from mmrsod.geo.geometry import trace_ids  # pyproj and shapely are slow to import
    from mmrsod.geo.polygons import find_objects, measure_regions
    from mmrsod.geo.regions import Regions
    from mmrsod.geo.transform import transformer_for

    with open_raster(path) as raster:
        shape, transformer = raster.shape, transformer_for(raster)
        if _is_8_bit_grey(raster):
            values = _distinct_values(raster)
            if np.count_nonzero(values) <= 1:  # read by windows, so that it may be of any size
                windows, scale = _read_windows(raster), max(int(values[-1]), 1)
                return find_objects(windows, scale, shape, transformer, object_filter, scratch)
        mask = decode_if_mask(raster)
        if mask is None:
            if _is_8_bit_grey(raster):
                decode_mask(raster)  # if its values are ambiguous, this error says why
            raise UserError(
                f"{path} is not a map, which has one band of 8-bit probabilities, nor a binary "
                "or indexed mask."
            )
        polygons = [part for parts in trace_ids(mask).values() for part in parts]
        regions = Regions.of_mask(polygons, transformer, object_filter)
        return measure_regions(regions, shape, transformer, object_filter)


class RasterKind(Enum):
    """What a file's own content says about whether it is a saliency map or a mask."""

    MAP = auto()
    MASK = auto()  # or neither: in any case it cannot be read as a map
    LIKELY_MASK = auto()  # 8-bit grey with flat regions, which a very faint map may also have
    EITHER = auto()  # only 0 and 255, which give the same objects both ways


def detect_kind(path: Path) -> RasterKind:
    """Return whether a file, which any program may have written, is a map or a mask."""
    refuse_class_map(path)
    with open_raster(path) as raster:
        if not _is_8_bit_grey(raster):
            return RasterKind.MASK
        if _has_geotiff_scale(raster):
            return RasterKind.MAP
        if is_written_by_mmrsod(path):  # our GeoTIFF masks are 0 and 1, with nodata and no scale
            return RasterKind.MASK if raster.bands[0].nodata == NODATA else RasterKind.MAP

        values = _distinct_values(raster).tolist()
        if set(values) <= {0, 255}:
            return RasterKind.EITHER
        if values == [1] or (len(values) == 2 and (values[0] == 0 or values[1] <= MAX_CLASSES)):
            return RasterKind.LIKELY_MASK
        if math.prod(raster.shape) > MAX_PIXELS and values[-1] > MAX_CLASSES:
            return RasterKind.MAP  # only a map can be read at this size
        return RasterKind.MAP if decode_if_mask(raster) is None else RasterKind.LIKELY_MASK


def _is_8_bit_grey(raster: Raster) -> bool:
    return len(raster.bands) == 1 and raster.bands[0].dtype == np.uint8 and raster.palette is None


def _has_geotiff_scale(raster: Raster) -> bool:
    """Return whether the band's scale is that of the GeoTIFF maps that `predict` writes."""
    return bool(np.isclose(raster.bands[0].scale, 1 / MAX_VALUE))


def _distinct_values(raster: Raster) -> NDArray[np.intp]:
    """Return the distinct values of an 8-bit raster, in ascending order."""
    counts = np.zeros(256, np.int64)
    for _, values in _read_windows(raster):
        counts += Image.fromarray(values).histogram()  # several times as fast as bincount
    return np.flatnonzero(counts)


def _read_windows(raster: Raster) -> Iterator[tuple[Window, NDArray[np.uint8]]]:
    """Yield the first band window by window, with 0 for nodata."""
    for window in iter_windows(raster.shape, *window_shape(raster)):
        values, valid = raster.read([1], window)
        yield window, values[0] * valid[0]
