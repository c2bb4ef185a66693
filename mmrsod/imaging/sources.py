"""Open a file, a URL, a NumPy array, a Pillow image or a rasterio dataset as a `Raster`."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mmrsod.imaging.photos import (
    apply_orientation,
    raster_from_photo,
    read_photo,
    read_photo_orientation,
    read_tiff_orientation,
)
from mmrsod.imaging.rasters import (
    RGBA,
    ArrayRaster,
    Band,
    Georeference,
    Raster,
    check_fits_in_memory,
)
from mmrsod.imaging.urls import Url
from mmrsod.utils.errors import UserError, first_line, without_url_secrets

if TYPE_CHECKING:  # rasterio is slow to import, and scoring PNG files does not need it
    from rasterio.io import DatasetReader
    from rasterio.transform import Affine

Source: TypeAlias = "str | os.PathLike[str] | Url | NDArray | Image.Image | DatasetReader | Raster"

_PHOTO_DRIVERS = ("PNG", "JPEG", "BMP", "WEBP", "GIF", "PNM")
_GEOREFERENCED_ONLY_BY_SIDECARS = (".jpg", ".jpeg", ".png", ".bmp")
_BAND_METADATA = re.compile(
    rb'<(NoDataValue|Scale|Offset|Description|ColorInterp|ColorTable)\b|"NODATA_VALUES"', re.I
)
_MAX_FILES_LISTED = 1000  # GDAL has the same limit when it lists a folder to find sidecars
_COMMON_BAND_COUNTS = (1, 3, 4)


@contextmanager
def open_raster(source: Source) -> Iterator[Raster]:
    """Open any supported source as an upright `Raster`."""
    if isinstance(source, Raster):
        yield source
    elif isinstance(source, Url):
        from mmrsod.imaging.remote import open_url

        with open_url(source) as raster:
            yield raster
    elif path := _find_source_file(source):
        with _open_file(path) as raster:
            yield raster
    elif isinstance(source, Image.Image):
        check_fits_in_memory("The image", (source.height, source.width))
        yield raster_from_photo(source, "The image")
    elif hasattr(source, "read_masks"):  # a rasterio dataset, recognized without importing rasterio
        yield _raster_from_dataset(source)
    else:
        yield _raster_from_array(np.asanyarray(source))


def _find_source_file(source: Source) -> Path | None:
    """Return the file to read for this source, so that an open image gives what its path gives."""
    if isinstance(source, str | os.PathLike):
        return source if isinstance(source, Path) else Path(source)
    if isinstance(source, Image.Image):
        # Pillow drops bits, bands and nodata, so the file is better unless the image was edited.
        name = os.fsdecode(getattr(source, "filename", ""))
        return Path(name) if os.path.isfile(name) and _matches_file(source, name) else None
    if getattr(source, "driver", None) in _PHOTO_DRIVERS and getattr(source, "mode", None) == "r":
        name = getattr(source, "name", "")
        return Path(name) if os.path.isfile(name) else None
    return None


def _matches_file(photo: Image.Image, name: str) -> bool:
    """Return whether a Pillow image still has the pixels of the file that it came from."""
    file_format = "JPEG" if photo.format == "MPO" else str(photo.format)  # MPO opens as JPEG
    try:
        with Image.open(name, formats=[file_format]) as stored:
            return stored.size == photo.size and stored.tobytes() == photo.tobytes()
    except KeyError:  # Pillow cannot open this format by name, so use the pixels in memory
        return False
    except (OSError, ValueError):  # Pillow cannot decode it, so it cannot have been edited
        return True


@contextmanager
def _open_file(path: Path) -> Iterator[Raster]:
    """Open a file with Pillow if it is an ordinary photo, and otherwise with GDAL."""
    if not path.is_file():
        raise UserError(f"{path} cannot be read (there is no such file). Check the path.")
    # GDAL's sidecar files can hold nodata, scales, band names and a georeference.
    sidecars = [Path(name) for name in (f"{path}.aux.xml", f"{path}.msk") if os.path.isfile(name)]
    if not any(map(_sidecar_affects_pixels, sidecars)):
        photo = read_photo(path, lambda: _read_photo_georeference(path))
        if photo:
            photo.files = [path, *sidecars] if sidecars else ()
            yield photo
            return

    from mmrsod.imaging.gdal import open_dataset

    with open_dataset(path) as dataset:
        yield _raster_from_dataset(dataset, path)


def _sidecar_affects_pixels(sidecar: Path) -> bool:
    """Return whether a sidecar holds a mask or band metadata, not just a viewer's statistics."""
    if sidecar.suffix == ".msk":
        return True
    try:
        return bool(_BAND_METADATA.search(sidecar.read_bytes()))
    except OSError:  # GDAL also ignores an unreadable sidecar
        return False


def _read_photo_georeference(path: Path) -> Georeference | None:
    """Ask GDAL for the georeference of a file that Pillow decoded."""
    if path.suffix.lower() in _GEOREFERENCED_ONLY_BY_SIDECARS and not _may_have_sidecar(path):
        return None  # several times faster than asking GDAL

    from mmrsod.imaging.gdal import GdalRaster, open_dataset

    try:
        with open_dataset(path) as dataset:
            return GdalRaster(dataset, str(path)).georeference
    except UserError as error:
        if isinstance(error.__cause__, OSError):  # a format that only Pillow reads, such as AVIF
            return None
        raise


def _may_have_sidecar(path: Path) -> bool:
    """Return whether another file in the folder could be its world file or a similar sidecar."""
    try:
        with os.scandir(path.parent) as entries:
            names = [entry.name for entry in islice(entries, _MAX_FILES_LISTED)]
    except OSError:
        return True
    stem = path.stem.lower()
    similar_names = [name for name in names if name.lower().startswith((f"{stem}.", f"{stem}_"))]
    return len(names) >= _MAX_FILES_LISTED or similar_names != [path.name]


def _raster_from_dataset(dataset: "DatasetReader", path: Path | None = None) -> Raster:
    """Wrap an open rasterio dataset, and apply the orientation that GDAL ignores."""
    from mmrsod.imaging.gdal import GdalRaster

    if dataset.closed:
        raise UserError(f"{dataset.name} is closed. Give it while it is open, or give its path.")
    path = path or Path(dataset.name)
    raster = GdalRaster(dataset, without_url_secrets(str(path)))
    orientation = 1
    if dataset.driver == "JPEG":
        orientation = int(dataset.tags().get("EXIF_Orientation", 1))
    elif dataset.driver in ("PNG", "WEBP") and os.path.isfile(path):
        orientation = read_photo_orientation(path)
    elif dataset.driver == "GTiff" and os.path.isfile(path):
        orientation = read_tiff_orientation(path)
        colour_space = dataset.tags(ns="IMAGE_STRUCTURE").get("SOURCE_COLOR_SPACE")
        if orientation > 1 and colour_space in ("CMYK", "LAB"):  # GDAL partly reorients these
            raise UserError(f"{path} is {colour_space} and stored rotated. Save it upright.")
    return apply_orientation(raster, orientation)


def georeference_array(array: Source, transform: "Affine | None", crs: Any) -> Raster:
    """Wrap an array that has a transform, and perhaps a CRS in any form that rasterio takes."""
    from rasterio.crs import CRS
    from rasterio.transform import Affine

    if not isinstance(array, np.ndarray):
        raise UserError("Only a NumPy array can be given a transform and a CRS.", "transform")
    # Six plain numbers could be in GDAL's order or in rasterio's.
    if not isinstance(transform, Affine) or transform.is_degenerate:
        raise UserError(
            "The transform must be an Affine that gives the pixels an area, such as "
            f"dataset.transform or dataset.window_transform(window), not {transform!r:.80}.",
            "transform",
        )
    try:
        crs = CRS.from_user_input(crs) if crs else None
    except ValueError as error:
        raise UserError(f"{crs!r:.80} is not a CRS ({first_line(error)}).", "crs") from error
    is_identity = transform.is_identity  # what rasterio reports for a file without one
    return _raster_from_array(array, None if is_identity else Georeference(crs, transform))


def _raster_from_array(array: NDArray, georeference: Georeference | None = None) -> Raster:
    """Wrap a plain or masked array: H x W, H x W x C (Pillow) or C x H x W (rasterio)."""
    if array.ndim not in (2, 3) or not array.size:
        raise UserError(f"An image must be H x W, H x W x C or C x H x W, not {array.shape}.")
    if array.dtype.kind not in "buif":
        raise UserError(f"An image must hold real numbers, not {array.dtype}.")
    has_bands_last = array.ndim == 2 or _has_bands_last(array.shape)
    if has_bands_last:
        array = array[None] if array.ndim == 2 else np.moveaxis(array, 2, 0)

    values = np.ma.getdata(array)
    masked = np.ma.getmaskarray(array) if np.ma.is_masked(array) else None
    # Use the colours that GDAL would give the bands of a file that names none.
    is_rgb = len(values) in (3, 4) and (has_bands_last or values.dtype == np.uint8)
    colours = RGBA[: len(values)] if is_rgb else ("undefined",) * len(values)
    if masked is not None and _is_masked_by_last_band(values, masked):
        colours, masked = (*colours[:-1], "alpha"), None

    bands = [Band(values.dtype, colour) for colour in colours]
    valid = None if masked is None else ~masked
    raster = ArrayRaster(values, bands, "The image", valid, find_georeference=lambda: georeference)
    is_16_bit = values.dtype.kind in "iu" and values.itemsize == 2
    raster.is_sensor_array = np.ma.isMaskedArray(array) or is_16_bit or len(values) > 4
    raster.is_rasterio_array = not has_bands_last or np.ma.isMaskedArray(array)
    return raster


def _has_bands_last(shape: tuple[int, ...]) -> bool:
    """Guess whether a shape is H x W x C rather than C x H x W."""
    first, _, last = shape
    if first in _COMMON_BAND_COUNTS or last in _COMMON_BAND_COUNTS:
        return last in _COMMON_BAND_COUNTS
    return last < min(shape[:2])


def _is_masked_by_last_band(values: NDArray, masked: NDArray[np.bool_]) -> bool:
    """Return whether rasterio derived the mask from an "alpha" band, which may be infrared."""
    if len(values) not in (2, 4) or masked[-1].any():
        return False
    return bool((masked[:-1] == (values[-1] == 0)).all())
