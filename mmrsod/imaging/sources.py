"""Opens a file, an array, a Pillow image or a rasterio dataset as one kind of raster."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mmrsod.imaging.arrays import raster_of_array
from mmrsod.imaging.orientation import read_photo_orientation, read_tiff_orientation, turn_upright
from mmrsod.imaging.photos import raster_of_photo, read_photo
from mmrsod.imaging.rasters import Georeference, Raster, check_fits_in_memory
from mmrsod.utils.errors import UserError

if TYPE_CHECKING:  # rasterio is slow to import, and scoring PNG files does without it
    from rasterio.io import DatasetReader

Source: TypeAlias = "str | os.PathLike[str] | NDArray | Image.Image | DatasetReader"
_PHOTO_DRIVERS = ("PNG", "JPEG", "BMP", "WEBP", "GIF", "PNM")
_PLACED_BY_SIDECARS_ONLY = (".jpg", ".jpeg", ".png", ".bmp")
_BAND_ELEMENTS = re.compile(
    rb'<(NoDataValue|Scale|Offset|Description|ColorInterp|ColorTable)\b|"NODATA_VALUES"', re.I
)
_MAX_NAMES_LISTED = 1000  # as in GDAL, which past that only tries the usual names


@contextmanager
def open_raster(source: Source) -> Iterator[Raster]:
    if path := _file_behind(source):
        with _open_file(path) as raster:
            yield raster
    elif isinstance(source, Image.Image):
        check_fits_in_memory("The image", (source.height, source.width))
        yield raster_of_photo(source, "The image")
    elif hasattr(source, "read_masks"):
        yield _raster_of_dataset(source)
    else:
        yield raster_of_array(np.asanyarray(source))


def _file_behind(source: Source) -> Path | None:
    """A file that holds the same image. Reading that gives exactly what its path gives."""
    if isinstance(source, str | os.PathLike):
        return source if isinstance(source, Path) else Path(source)
    if isinstance(source, Image.Image):
        name = os.fsdecode(getattr(source, "filename", ""))
        return Path(name) if os.path.isfile(name) and _is_as_stored(source, name) else None
    if getattr(source, "driver", None) in _PHOTO_DRIVERS and getattr(source, "mode", None) == "r":
        name = getattr(source, "name", "")
        return Path(name) if os.path.isfile(name) else None
    return None


def _is_as_stored(photo: Image.Image, name: str) -> bool:
    """Pillow drops bits, bands and nodata, but the user may have drawn on it since."""
    opener = "JPEG" if photo.format == "MPO" else str(photo.format)  # MPO has none of its own
    try:
        with Image.open(name, formats=[opener]) as stored:
            return stored.size == photo.size and stored.tobytes() == photo.tobytes()
    except KeyError:  # a format with no opener; the pixels in memory will do
        return False
    except (OSError, ValueError):  # what Pillow cannot decode, nobody has changed
        return True


@contextmanager
def _open_file(path: Path) -> Iterator[Raster]:
    if not path.is_file():
        raise UserError(f"{path} cannot be read (there is no such file). Check the path.")
    # These can hold nodata, scales, the names of bands and a georeference.
    sidecars = [Path(name) for name in (f"{path}.aux.xml", f"{path}.msk") if os.path.isfile(name)]
    needs_gdal = any(map(_describes_bands, sidecars))
    if photo := None if needs_gdal else read_photo(path, lambda: _georeference_beside(path)):
        photo.files = [path, *sidecars] if sidecars else ()
        yield photo
        return
    from mmrsod.imaging.gdal import open_dataset

    with open_dataset(path) as dataset:
        yield _raster_of_dataset(dataset, path)


def _describes_bands(sidecar: Path) -> bool:
    """Return whether it changes how the pixels are read. A viewer's statistics do not."""
    if sidecar.suffix == ".msk":
        return True
    try:
        return bool(_BAND_ELEMENTS.search(sidecar.read_bytes()))
    except OSError:  # GDAL passes over it too
        return False


def _raster_of_dataset(dataset: "DatasetReader", path: Path | None = None) -> Raster:
    from mmrsod.imaging.gdal import GdalRaster

    if dataset.closed:
        raise UserError(f"{dataset.name} is closed. Give it while it is open, or give its path.")
    path = path or Path(dataset.name)
    raster = GdalRaster(dataset, str(path))
    orientation = 1
    if dataset.driver == "JPEG":
        orientation = int(dataset.tags().get("EXIF_Orientation", 1))
    elif dataset.driver in ("PNG", "WEBP") and os.path.isfile(path):
        orientation = read_photo_orientation(path)
    elif dataset.driver == "GTiff" and os.path.isfile(path):
        orientation = read_tiff_orientation(path)
        colour_space = dataset.tags(ns="IMAGE_STRUCTURE").get("SOURCE_COLOR_SPACE")
        if orientation > 1 and colour_space in ("CMYK", "LAB"):  # which GDAL turns only in part
            raise UserError(f"{path} is {colour_space} and stored rotated. Save it upright.")
    return turn_upright(raster, orientation)


def _has_no_namesake(path: Path) -> bool:
    """Whether no file beside it can be its world file or the like, in any case of letters."""
    try:
        with os.scandir(path.parent) as entries:
            names = [entry.name for entry in islice(entries, _MAX_NAMES_LISTED)]
    except OSError:
        return False
    starts = tuple(path.stem.lower() + mark for mark in "._")
    namesakes = [name for name in names if name.lower().startswith(starts)]
    return len(names) < _MAX_NAMES_LISTED and namesakes == [path.name]


def _georeference_beside(path: Path) -> Georeference | None:
    if path.suffix.lower() in _PLACED_BY_SIDECARS_ONLY and _has_no_namesake(path):
        return None  # several times as fast as asking GDAL
    from mmrsod.imaging.gdal import GdalRaster, open_dataset

    try:
        with open_dataset(path) as dataset:
            raster = GdalRaster(dataset, str(path))
            return raster.georeference
    except UserError as error:
        if isinstance(error.__cause__, OSError):  # a format that only Pillow reads, such as AVIF
            return None
        raise
