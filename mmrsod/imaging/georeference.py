"""Where an image lies on the ground, as its file states it."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mmrsod.utils.errors import UserError, first_line

if TYPE_CHECKING:  # rasterio is slow to import, and scoring PNG files does without it
    from rasterio.control import GroundControlPoint
    from rasterio.crs import CRS
    from rasterio.io import DatasetReader
    from rasterio.rpc import RPC
    from rasterio.transform import Affine


class Georeference(NamedTuple):
    """A grid, or else control points, in `crs`. Any part may be absent."""

    crs: "CRS | None"
    transform: "Affine | None"
    gcps: "tuple[GroundControlPoint, ...]" = ()
    rpcs: "RPC | None" = None
    area_or_point: str | None = None


def read_georeference(dataset: "DatasetReader") -> Georeference | None:
    gcps, gcps_crs = dataset.gcps
    transform = None if dataset.transform.is_identity else dataset.transform
    if transform:
        crs, gcps = dataset.crs, []
    else:
        crs = gcps_crs or dataset.crs
    if not (crs or transform or gcps or dataset.rpcs):
        return None
    if not crs and (transform or gcps):
        crs = _read_prj(Path(dataset.name))
    area_or_point = dataset.tags().get("AREA_OR_POINT")
    return Georeference(crs or None, transform, tuple(gcps), dataset.rpcs, area_or_point)


def find_prj(image: Path) -> Path | None:
    """The CRS that goes with a world file. GDAL reads it for only a few formats."""
    candidates = (image.parent / f"{image.stem}{suffix}" for suffix in (".prj", ".PRJ"))
    return next(filter(Path.is_file, candidates), None)


def _read_prj(image: Path) -> "CRS | None":
    from rasterio.crs import CRS

    if not (prj := find_prj(image)):
        return None
    try:
        return CRS.from_wkt(prj.read_text("utf-8-sig"))
    except ValueError as error:
        raise UserError(f"{prj} is not a CRS in WKT ({first_line(error)}). Replace it.") from error
