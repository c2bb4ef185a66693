"""What a result was made from: the input's content, the model and the settings."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mmrsod.imaging.georeference import Georeference
from mmrsod.imaging.images import ImageReader
from mmrsod.imaging.maps import MARK
from mmrsod.imaging.offline import local_sources
from mmrsod.predict.views import View
from mmrsod.utils.digests import digest_of_bytes, digest_of_file, digest_of_values
from mmrsod.utils.version import __version__

if TYPE_CHECKING:
    from shapely import Geometry

# A GIS adds these on merely showing a file. What they change is in the metadata as it is read.
_VIEWERS_SIDECARS = (".aux.xml", ".ovr")
_DIGITS = 16
_MARK_WITHIN_BYTES = 2**22  # a COG may have its control points first


def describe_work(
    source: Path,
    image: ImageReader,
    model: str,
    view: View,
    threshold: float,
    area: "Geometry | None",
) -> dict[str, Any]:
    provenance: dict[str, Any] = dict(
        version=__version__,
        model=model[:_DIGITS],
        input=_digest_of_input(source, image)[:_DIGITS],
        bands=",".join(map(str, image.indexes)),
        threshold=float(threshold),
    )
    if area is not None:
        provenance["area"] = digest_of_bytes(area.normalize().wkb)[:_DIGITS]
    if view.tile is None:
        return provenance | dict(tile="whole")
    if view.resolution is not None:
        return provenance | dict(resolution=view.resolution, overlap=float(view.overlap))
    return provenance | dict(tile=view.tile[0], overlap=float(view.overlap))


def as_mark(provenance: dict[str, Any]) -> str:
    """For a file's own metadata, which travels with it. It holds no path."""
    return f"{MARK} ({'; '.join(f'{name} {value}' for name, value in provenance.items())})"


def read_mark(path: Path) -> dict[str, str]:
    """What `as_mark` put in a file; nothing if it is another program's."""
    with path.open("rb") as file:
        found = re.search(MARK.encode() + rb" \(([ -(*-~]*)\)", file.read(_MARK_WITHIN_BYTES))
    parts = found[1].decode().split("; ") if found else []
    return dict(part.partition(" ")[::2] for part in parts)


def _digest_of_input(source: Path, image: ImageReader) -> str:
    raster = image.raster
    files = dict.fromkeys([*local_sources(source), *(path.resolve() for path in raster.files)])
    contents = [
        digest_of_file(path)
        for path in files
        if os.path.isfile(path) and not path.name.lower().endswith(_VIEWERS_SIDECARS)
    ]
    palette = None if raster.palette is None else raster.palette.tolist()
    return digest_of_values(contents, raster.bands, palette, _as_values(raster.georeference))


def _as_values(georeference: Georeference | None) -> object:
    if georeference is None:
        return None
    crs, transform, gcps, rpcs, area_or_point = georeference
    points = [(point.row, point.col, point.x, point.y, point.z) for point in gcps]
    return crs and crs.to_wkt(), transform, points, rpcs and rpcs.to_dict(), area_or_point
