"""Decides from a file's header how it is predicted."""

from enum import Enum, auto
from pathlib import Path

from rasterio.enums import ColorInterp
from rasterio.errors import RasterioError
from rasterio.io import DatasetReader

from mmrsod.errors import UserError
from mmrsod.imaging import MAX_PIXELS
from mmrsod.imaging.pairing import SUFFIXES
from mmrsod.imaging.read import LEAST_16_BIT_PEAK
from mmrsod.inference.scenes.bands import choose_bands
from mmrsod.inference.scenes.gdal import open_dataset, reason_of
from mmrsod.inference.settings import Tiling

MAX_WHOLE_SIDE = 4096
MAX_SCENE_SIDE, MAX_SCENE_PIXELS = 500_000, 65536 * 65536
_MAX_BLOCK_PIXELS = 4096 * 4096  # GDAL decodes a block whole
_PICTURE_DRIVERS = ("PNG", "JPEG", "BMP", "GTiff", "WEBP", "GIF", "PNM", "JP2OpenJPEG")
_COLOURS = ("gray", "red green blue", "red green blue alpha")  # GDAL shows CMYK as the last
_TIFF_CHANNELS = dict(uint8=(*_COLOURS, "palette", "gray alpha"), uint16=_COLOURS)


class Kind(Enum):
    WHOLE = auto()  # a picture, shrunk to the model's input as in the benchmarks
    TILED_PICTURE = auto()  # a picture, decoded whole and predicted in tiles
    RASTER = auto()  # read piece by piece, with no place on the ground
    GEOREFERENCED = auto()


def is_taken_whole(*sides: int, tiling: Tiling) -> bool:
    return max(sides) <= MAX_WHOLE_SIDE and not tiling.is_asked_for


def kind_of(path: Path, tiling: Tiling) -> Kind:
    if not path.is_file():
        raise UserError(f"{path} is not a file or a folder. Check the path.")
    try:
        with open_dataset(path) as dataset:
            _check_size(dataset, path)
            kind = _kind(dataset, tiling)
            if kind in (Kind.RASTER, Kind.GEOREFERENCED):
                _check_readable_in_pieces(dataset, path)
                choose_bands(dataset, tiling.bands, path)
            return kind
    except (OSError, RasterioError, UnicodeError) as error:
        suffix = path.suffix.lower()
        if isinstance(error, UnicodeError) and suffix in (".tif", ".tiff", ".jp2"):
            raise UserError(f"{path} may be a scene, but GDAL needs a path in UTF-8.") from error
        if suffix in SUFFIXES:
            # Pillow reads a few files and names that GDAL does not, and explains the rest.
            return Kind.TILED_PICTURE if tiling.is_asked_for else Kind.WHOLE
        raise UserError(f"{path} cannot be read ({reason_of(error)}).") from error


def _kind(dataset: DatasetReader, tiling: Tiling) -> Kind:
    if dataset.crs or dataset.gcps[0] or dataset.rpcs or not dataset.transform.is_identity:
        return Kind.GEOREFERENCED
    if tiling.bands or dataset.height * dataset.width > MAX_PIXELS or not _is_picture(dataset):
        return Kind.RASTER
    if is_taken_whole(*dataset.shape, tiling=tiling):
        return Kind.WHOLE
    return Kind.RASTER if ColorInterp.alpha in dataset.colorinterp else Kind.TILED_PICTURE


def _is_picture(dataset: DatasetReader) -> bool:
    """Whether it holds colours as a viewer shows them, and not measurements."""
    if dataset.driver not in _PICTURE_DRIVERS:
        return False
    dtype = dataset.dtypes[0]
    if dataset.driver == "GTiff":
        channels = " ".join(meaning.name for meaning in dataset.colorinterp)
        structure = dataset.tags(ns="IMAGE_STRUCTURE")
        is_planar = dataset.count > 1 and structure.get("INTERLEAVE") == "BAND"
        if (
            channels not in _TIFF_CHANNELS.get(dtype, ())
            or dataset.nodata is not None
            or (is_planar and (dtype, dataset.count) != ("uint8", 3))
            or structure.get("COMPRESSION", "").startswith(("LERC", "WEBP", "JXL"))
        ):
            return False
    if dtype != "uint16":
        return True
    colours = [i for i in dataset.indexes if dataset.colorinterp[i - 1] is not ColorInterp.alpha]
    return any(dataset.read(band).max() >= LEAST_16_BIT_PEAK for band in colours)


def _check_size(dataset: DatasetReader, path: Path) -> None:
    if not dataset.count:
        raise UserError(f"{path} has no bands of its own. Extract one with gdal_translate.")
    if max(dataset.shape) > MAX_SCENE_SIDE or dataset.height * dataset.width > MAX_SCENE_PIXELS:
        raise UserError(
            f"{path} is {dataset.width} x {dataset.height}, past the limit of "
            f"{MAX_SCENE_PIXELS:,} pixels and {MAX_SCENE_SIDE:,} a side. Cut it into parts."
        )


def _check_readable_in_pieces(dataset: DatasetReader, path: Path) -> None:
    rows, columns = dataset.block_shapes[0]
    if rows * columns > _MAX_BLOCK_PIXELS:
        raise UserError(
            f"{path} is stored in blocks of {columns} x {rows}, past the limit of "
            f"{_MAX_BLOCK_PIXELS:,} pixels. Rewrite it with gdal_translate -of COG."
        )
    if dataset.driver == "JPEG" and dataset.tags().get("EXIF_Orientation", "1") != "1":
        raise UserError(
            f"{path} has an EXIF rotation, which is ambiguous in a scene or a picture this "
            "large. Save it upright."
        )
