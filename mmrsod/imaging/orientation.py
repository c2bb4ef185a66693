"""Turns an image upright, as a viewer shows it."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.ExifTags import Base

from mmrsod.imaging.rasters import ArrayRaster, Raster, check_fits_in_memory

# EXIF's orientations: whether rows and columns swap, and then the axes to flip.
_TURNS = {
    2: (False, (2,)),
    3: (False, (1, 2)),
    4: (False, (1,)),
    5: (True, ()),
    6: (True, (2,)),
    7: (True, (1, 2)),
    8: (True, (1,)),
}
_BIG_TIFF = 43


def turn_upright(raster: Raster, orientation: int) -> Raster:
    """A georeference describes the pixels as they are stored, so then they stay."""
    if orientation not in _TURNS or raster.georeference:
        return raster
    check_fits_in_memory(f"{raster.name}, which is stored rotated,", raster.shape)
    swaps, flipped_axes = _TURNS[orientation]

    def turn(layers: NDArray) -> NDArray:
        return np.flip(layers.swapaxes(1, 2) if swaps else layers, flipped_axes)

    values, valid = raster.read(range(1, len(raster.bands) + 1))
    turned = ArrayRaster(turn(values), raster.bands, raster.name, turn(valid), raster.palette)
    turned.is_lossy = raster.is_lossy
    return turned


def read_photo_orientation(path: Path) -> int:
    """Return the EXIF orientation in the header of a PNG or WebP file, which GDAL passes over."""
    exif = Image.Exif()
    try:
        with Image.open(path, formats=("PNG", "WEBP")) as photo:
            exif.load(photo.info.get("exif", b""))  # `getexif` would decode the pixels
        return exif.get(Base.Orientation, 1)
    except (OSError, SyntaxError, Image.DecompressionBombError):
        return 1


def read_tiff_orientation(path: Path) -> int:
    """GDAL neither applies this tag nor reports it."""
    from PIL.TiffImagePlugin import ImageFileDirectory_v2  # scoring PNG files does without it

    with path.open("rb") as file:
        header = file.read(8)
        if header[2] == _BIG_TIFF:
            header += file.read(8)
        elif header[3] == _BIG_TIFF:
            return 1  # Pillow does not read the tags of a big-endian BigTIFF
        tags = ImageFileDirectory_v2(header)
        file.seek(tags.next)
        tags.load(file)
    return tags.get(Base.Orientation, 1)
