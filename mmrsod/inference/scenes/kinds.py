"""Decides from a file's header how it is predicted."""

from enum import Enum, auto
from pathlib import Path

from rasterio.enums import ColorInterp
from rasterio.errors import RasterioError
from rasterio.io import DatasetReader

from mmrsod.errors import UserError
from mmrsod.imaging import MAX_PIXELS
from mmrsod.imaging.pairing import SUFFIXES
from mmrsod.inference.scenes.bands import choose_bands
from mmrsod.inference.scenes.gdal import open_dataset, reason_of
from mmrsod.inference.settings import Tiling

MAX_WHOLE_SIDE = 4096
MAX_SCENE_SIDE, MAX_SCENE_PIXELS = 500_000, 65536 * 65536
_MAX_BLOCK_PIXELS = 4096 * 4096  # GDAL decodes a block whole
_PICTURE_DRIVERS = ("PNG", "JPEG", "BMP", "GTiff", "WEBP", "GIF", "PNM", "JP2OpenJPEG")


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
    except (RasterioError, UnicodeError) as error:
        if path.suffix.lower() in SUFFIXES:
            # Pillow reads a few files and names that GDAL does not, and explains the rest.
            return Kind.TILED_PICTURE if tiling.is_asked_for else Kind.WHOLE
        raise UserError(f"{path} cannot be read ({reason_of(error)}).") from error


def _kind(dataset: DatasetReader, tiling: Tiling) -> Kind:
    if dataset.crs or dataset.gcps[0] or dataset.rpcs or not dataset.transform.is_identity:
        return Kind.GEOREFERENCED
    holds_measurements = dataset.driver == "GTiff" and (
        dataset.nodata is not None
        or dataset.dtypes[0] not in ("uint8", "uint16")
        or (dataset.count > 2 and dataset.colorinterp[0] is not ColorInterp.red)
    )
    if (
        holds_measurements
        or tiling.bands
        or dataset.driver not in _PICTURE_DRIVERS
        or dataset.height * dataset.width > MAX_PIXELS
    ):
        return Kind.RASTER
    return Kind.WHOLE if is_taken_whole(*dataset.shape, tiling=tiling) else Kind.TILED_PICTURE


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
