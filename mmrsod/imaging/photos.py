"""Decodes the 8-bit formats of the benchmarks with Pillow, as the published tables did."""

import re
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, UnidentifiedImageError
from PIL.ExifTags import Base

from mmrsod.imaging.orientation import turn_upright
from mmrsod.imaging.rasters import MAX_PIXELS, RGBA, ArrayRaster, Band, Georeference, Raster
from mmrsod.utils.errors import UserError, first_line

# Named, because Pillow would otherwise hand a PostScript file to Ghostscript, whatever its suffix.
_FORMATS: tuple[str, ...] = ("PNG", "JPEG", "BMP", "WEBP", "GIF", "PPM")
_FORMATS += ("AVIF",) if find_spec("PIL.AvifImagePlugin") else ()  # since Pillow 11.2
_COLOURS = {"RGB": RGBA[:3], "RGBA": RGBA, "LA": ("gray", "alpha"), "P": ("palette",)}


def read_photo(path: Path, find_georeference: Callable[[], Georeference | None]) -> Raster | None:
    """None for what GDAL reads: another format, more than 8 bits, or too much to hold whole."""
    Image.preinit()  # the common formats; Pillow loads the others, slowly, once it needs them
    try:
        with Image.open(path, formats=_FORMATS) as photo:
            if photo.width * photo.height > MAX_PIXELS or _is_deep(photo):
                return None
            return raster_of_photo(photo, str(path), find_georeference)
    except (UnidentifiedImageError, Image.DecompressionBombError):
        return None
    except (UserError, MemoryError):
        raise
    except Exception as error:  # a damaged file fails in many ways
        message = f"{path} cannot be read ({first_line(error)}). Replace or remove it."
        raise UserError(message) from error


def raster_of_photo(
    photo: Image.Image,
    name: str,
    find_georeference: Callable[[], Georeference | None] = lambda: None,
) -> Raster:
    photo.load()
    is_lossy = photo.format in ("JPEG", "MPO")
    orientation = photo.getexif().get(Base.Orientation, 1)
    if photo.mode not in _COLOURS and len(photo.getbands()) > 1:
        photo = photo.convert("RGBA" if photo.has_transparency_data else "RGB")
    values = np.atleast_3d(np.asarray(photo)).transpose(2, 0, 1)
    if photo.mode == "1":
        values = values.view(np.uint8) > 0  # Pillow's True is a byte of 255
    bands = [Band(values.dtype, colour) for colour in _COLOURS.get(photo.mode, ("gray",))]

    palette = valid = None
    if photo.mode == "P":
        palette = _palette_of(photo)
    elif "transparency" in photo.info and photo.mode in ("L", "RGB"):  # PNG's way to say nodata
        key = np.atleast_1d(photo.info["transparency"])
        bands = [band._replace(nodata=int(level)) for band, level in zip(bands, key, strict=True)]
        valid = (values != key[:, None, None]).any(axis=0)
    raster = ArrayRaster(values, bands, name, valid, palette, find_georeference)
    raster.is_lossy = is_lossy
    return turn_upright(raster, orientation)


def _is_deep(photo: Image.Image) -> bool:
    """Of 16-bit colour Pillow keeps 8 bits, and only its decoding plan shows there were more."""
    if photo.mode[0] in "IF":
        return True
    plan = str([tile.args for tile in getattr(photo, "tile", [])[:1]])
    if photo.format == "PPM":
        return any(int(top) > 255 for top in re.findall(r"\d+", plan))
    return photo.format == "PNG" and ";16" in plan


def _palette_of(photo: Image.Image) -> np.ndarray:
    swatches = photo.crop((0, 0, 256, 1))  # keeps the palette and its transparency
    swatches.frombytes(bytes(range(256)))
    return np.asarray(swatches.convert("RGBA"))[0]
