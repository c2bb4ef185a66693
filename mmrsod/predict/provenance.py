"""What a result was made from: the input's content, the model and the settings."""

import os
from pathlib import Path
from typing import Any

from mmrsod.imaging.georeference import Georeference
from mmrsod.imaging.images import ImageReader
from mmrsod.imaging.maps import MARK
from mmrsod.imaging.offline import local_sources
from mmrsod.predict.options import Tiling
from mmrsod.predict.views import is_taken_whole
from mmrsod.utils.digests import digest_of_file, digest_of_values
from mmrsod.utils.version import __version__

# A GIS adds these on merely showing a file. What they change is in the metadata as it is read.
_VIEWERS_SIDECARS = (".aux.xml", ".ovr")
_DIGITS = 16


def describe_work(
    source: Path, image: ImageReader, model: str, tiling: Tiling, threshold: float
) -> dict[str, Any]:
    provenance: dict[str, Any] = dict(
        version=__version__,
        model=model[:_DIGITS],
        input=_digest_of_input(source, image)[:_DIGITS],
        bands=",".join(map(str, image.indexes)),
        threshold=float(threshold),
    )
    if is_taken_whole(image, tiling):
        return provenance | dict(tile="whole")
    if tiling.resolution is not None:
        return provenance | dict(resolution=float(tiling.resolution), overlap=float(tiling.overlap))
    return provenance | dict(tile=tiling.side, overlap=float(tiling.overlap))


def as_mark(provenance: dict[str, Any]) -> str:
    """For a file's own metadata, which travels with it. It holds no path."""
    return f"{MARK} ({'; '.join(f'{name} {value}' for name, value in provenance.items())})"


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
