"""Decode ordinary 8-bit image formats with Pillow, and apply EXIF orientation.

Published benchmark scores were computed from Pillow's pixels, and GDAL decodes JPEG differently.
"""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, UnidentifiedImageError
from PIL.ExifTags import Base

from mmrsod.imaging.rasters import (
    MAX_PIXELS,
    RGBA,
    ArrayRaster,
    Band,
    Georeference,
    Raster,
    check_fits_in_memory,
)
from mmrsod.utils.errors import UserError, first_line

# Without this list, Pillow would hand a PostScript file to Ghostscript, whatever its suffix.
_FORMATS: tuple[str, ...] = ("PNG", "JPEG", "BMP", "WEBP", "GIF", "PPM")
_FORMATS += ("AVIF",) if find_spec("PIL.AvifImagePlugin") else ()  # since Pillow 11.2
_BAND_COLOURS = {"RGB": RGBA[:3], "RGBA": RGBA, "LA": ("gray", "alpha"), "P": ("palette",)}
# For each EXIF orientation: whether to transpose, and then which axes of C x H x W to flip.
_ORIENTATIONS = {
    2: (False, (2,)),
    3: (False, (1, 2)),
    4: (False, (1,)),
    5: (True, ()),
    6: (True, (2,)),
    7: (True, (1, 2)),
    8: (True, (1,)),
}
_UPRIGHT = 1
_BIGTIFF_VERSION = 43


def read_photo(path: Path, find_georeference: Callable[[], Georeference | None]) -> Raster | None:
    """Decode a file with Pillow, or return None if it should be read with GDAL.

    GDAL reads other formats, more than 8 bits per band, and images too large to hold in memory.
    """
    try:
        with path.open("rb") as file:
            if file.peek(2).startswith((b"II", b"MM")):  # a TIFF, which Pillow is slow to refuse
                return None
        Image.preinit()  # loads the common formats; Pillow loads the others, slowly, on demand
        with Image.open(path, formats=_FORMATS) as photo:
            if photo.width * photo.height > MAX_PIXELS or _has_more_than_8_bits(photo):
                return None
            return raster_from_photo(photo, str(path), find_georeference)
    except (UnidentifiedImageError, Image.DecompressionBombError):
        return None
    except (UserError, MemoryError):
        raise
    except Exception as error:  # a damaged file can raise almost anything
        message = f"{path} cannot be read ({first_line(error)}). Replace or remove it."
        raise UserError(message) from error


def raster_from_photo(
    photo: Image.Image,
    name: str,
    find_georeference: Callable[[], Georeference | None] = lambda: None,
) -> Raster:
    """Convert a Pillow image to an upright raster."""
    photo.load()
    is_lossy = photo.format in ("JPEG", "MPO")
    orientation = photo.getexif().get(Base.Orientation, _UPRIGHT)
    if photo.mode not in _BAND_COLOURS and len(photo.getbands()) > 1:  # CMYK, for example
        photo = photo.convert("RGBA" if photo.has_transparency_data else "RGB")
    values = np.atleast_3d(np.asarray(photo)).transpose(2, 0, 1)
    if photo.mode == "1":
        values = values.view(np.uint8) > 0  # Pillow stores True as 255, and NumPy expects 1
    bands = [Band(values.dtype, colour) for colour in _BAND_COLOURS.get(photo.mode, ("gray",))]

    palette = valid = None
    if photo.mode == "P":
        palette = _read_palette(photo)
    elif "transparency" in photo.info and photo.mode in ("L", "RGB"):  # how a PNG declares nodata
        nodata = np.atleast_1d(photo.info["transparency"])
        bands = [band._replace(nodata=int(n)) for band, n in zip(bands, nodata, strict=True)]
        valid = (values != nodata[:, None, None]).any(axis=0)
    raster = ArrayRaster(values, bands, name, valid, palette, find_georeference)
    raster.is_lossy = is_lossy
    return apply_orientation(raster, orientation)


def _has_more_than_8_bits(photo: ImageFile.ImageFile) -> bool:
    """Return whether a file that is not yet decoded stores more than 8 bits per band.

    Pillow reports 16-bit colour as plain RGB. Only the decoder's arguments show the real depth.
    """
    if photo.mode[0] in "IF":
        return True
    if photo.format not in ("PNG", "PPM") or not photo.tile:
        return False
    arguments = photo.tile[0].args
    if photo.format == "PNG":  # the raw mode, such as "RGB;16B"
        return isinstance(arguments, str) and ";16" in arguments
    max_value = arguments[-1] if isinstance(arguments, tuple) else None
    return isinstance(max_value, int) and max_value > 255


def _read_palette(photo: Image.Image) -> NDArray[np.uint8]:
    """Return the RGBA colours of all 256 indices."""
    swatches = photo.crop((0, 0, 256, 1))  # a crop keeps the palette and its transparency
    swatches.frombytes(bytes(range(256)))
    return np.asarray(swatches.convert("RGBA"))[0]


def apply_orientation(raster: Raster, orientation: int) -> Raster:
    """Rotate and flip a raster by its EXIF orientation, as an image viewer does.

    A georeferenced raster is not changed, because its georeference describes the stored pixels.
    """
    if orientation not in _ORIENTATIONS or raster.georeference:
        return raster
    check_fits_in_memory(f"{raster.name}, which is stored rotated,", raster.shape)
    transpose, flipped_axes = _ORIENTATIONS[orientation]

    def orient(array: NDArray) -> NDArray:
        return np.flip(array.swapaxes(1, 2) if transpose else array, flipped_axes)

    values, valid = raster.read(range(1, len(raster.bands) + 1))
    upright = ArrayRaster(orient(values), raster.bands, raster.name, orient(valid), raster.palette)
    upright.is_lossy = raster.is_lossy
    return upright


def read_photo_orientation(path: Path) -> int:
    """Read the EXIF orientation from the header of a PNG or WebP file, which GDAL ignores."""
    exif = Image.Exif()
    try:
        with Image.open(path, formats=("PNG", "WEBP")) as photo:
            exif.load(photo.info.get("exif", b""))  # `getexif` would decode the pixels
        return exif.get(Base.Orientation, _UPRIGHT)
    except (OSError, SyntaxError, Image.DecompressionBombError):
        return _UPRIGHT


def read_tiff_orientation(path: Path) -> int:
    """Read the orientation tag of a TIFF file, which GDAL neither applies nor reports."""
    from PIL.TiffImagePlugin import ImageFileDirectory_v2  # scoring PNG files does not need it

    with path.open("rb") as file:
        header = file.read(8)
        if header[2] == _BIGTIFF_VERSION:
            header += file.read(8)
        elif header[3] == _BIGTIFF_VERSION:
            return _UPRIGHT  # Pillow cannot read the tags of a big-endian BigTIFF
        tags = ImageFileDirectory_v2(header)
        file.seek(tags.next)
        tags.load(file)
    return tags.get(Base.Orientation, _UPRIGHT)
