"""Plans one input's result: the names of its files, and its provenance.

The provenance is a dict of what the files are made from: the input's content, the model and the
settings. It is stored in the result's record, which decides what is up to date. A copy goes into
each file's Software tag, so that a map can be vectorized even after it has lost its record.
"""

import os
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from mmrsod.backends.base import Backend
from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.imaging.gdal import local_sources
from mmrsod.imaging.images import ImageReader
from mmrsod.imaging.maps import SOFTWARE_TAG
from mmrsod.imaging.rasters import Georeference, Raster
from mmrsod.outputs import Record, plan_record
from mmrsod.predict.inference import model_filter
from mmrsod.predict.inputs import Input
from mmrsod.predict.options import OutputOptions
from mmrsod.predict.tiling import TilePlan
from mmrsod.utils.files import digest_of_bytes, digest_of_file, digest_of_location, digest_of_values
from mmrsod.utils.version import __version__

if TYPE_CHECKING:
    from shapely import Geometry

LABELME_FOLDER = "labelme"
DIGEST_LENGTH = 16
# A GIS adds these when it merely displays a file. Any real change shows in the raster's metadata.
_VIEWER_SIDECARS = (".aux.xml", ".ovr")


@dataclass(frozen=True)
class Job:
    """All that is decided about an input before it is predicted.

    `area` is in the image's pixels. The names are paths within the output folder.
    """

    input: Input
    image: ImageReader
    plan: TilePlan
    area: "Geometry | None"
    object_filter: ObjectFilter
    record: Record
    map_name: str
    mask_name: str | None
    overlay_name: str | None


def plan_job(
    item: Input,
    image: ImageReader,
    backend: Backend,
    plan: TilePlan,
    area: "Geometry | None",
    options: OutputOptions,
    out: Path,
) -> Job:
    """Decide which files an input gets in the folder `out`, and what they are made from."""
    object_filter = options.apply_to(model_filter(backend, image, plan))
    map_name = item.stem + (".tif" if image.raster.georeference else ".png")
    mask_name = f"masks/{map_name}" if options.mask else None
    overlay_name = f"overlays/{item.stem}.png" if options.overlay else None

    files = plan_polygon_files(item.stem, image.raster, item.path, options, object_filter, out)
    files |= {name: None for name in (overlay_name, mask_name) if name}
    files[map_name] = object_filter.min_areas or None  # last, so it is renamed into place last
    record = plan_record(
        item.stem,
        files,
        _provenance(item.path, image, backend, plan, object_filter.threshold, area),
        origin=digest_of_location(item.path),
        source=relative_path(item.path, out),
    )
    return Job(item, image, plan, area, object_filter, record, map_name, mask_name, overlay_name)


def plan_polygon_files(
    stem: str,
    raster: Raster,
    image_path: Path,
    options: OutputOptions,
    object_filter: ObjectFilter,
    out: Path,
) -> dict[str, Any]:
    """Return the names of an input's polygon files, each with the settings that it depends on."""
    if not options.polygons:
        return {}
    if raster.georeference:
        from mmrsod.geo.transform import PixelTransformer  # pyproj is slow to import

        # This refuses a georeference that cannot locate polygons, before the costly prediction.
        PixelTransformer(raster.georeference, raster.shape, raster.name)
    suffix = ".gpkg" if options.polygons == "gpkg" and raster.georeference else ".geojson"
    settings = asdict(object_filter)
    files = {stem + suffix: settings}
    if options.polygons == "labelme":
        image = relative_path(image_path, out / LABELME_FOLDER)
        files[f"{LABELME_FOLDER}/{stem}.json"] = settings | dict(image=image)
    return files


def relative_path(file: Path, folder: Path) -> str:
    """Return a file's path relative to `folder`, with forward slashes."""
    file = file.parent.resolve() / file.name
    try:
        return Path(os.path.relpath(file, folder.resolve())).as_posix()
    except ValueError:  # it is on another Windows drive
        return file.as_posix()


def format_software_tag(record: Record, object_filter: ObjectFilter) -> str:
    """Return the Software tag of a result's files, which holds no path.

    For example: `Written by mmrsod (version 0.2.0; threshold 0.5; tile whole; min_area 50.0)`.
    """
    values = record.provenance | object_filter.min_areas
    entries = "; ".join(f"{name} {value}" for name, value in values.items())
    return f"{SOFTWARE_TAG} ({entries})"


def parse_software_tag(text: str) -> dict[str, str]:
    """Return the values of the first tag from `format_software_tag` in `text`, if there is one."""
    match = re.search(rf"{SOFTWARE_TAG} \(([^)]*)\)", text)
    entries = [entry.partition(" ") for entry in match[1].split("; ")] if match else []
    return {name: value for name, _, value in entries}


def _provenance(
    path: Path,
    image: ImageReader,
    backend: Backend,
    plan: TilePlan,
    threshold: float,
    area: "Geometry | None",
) -> dict[str, Any]:
    """Return all that a map and its mask depend on."""
    provenance: dict[str, Any] = dict(
        version=__version__,
        model=backend.identity[:DIGEST_LENGTH],
        input=_digest_of_input(path, image.raster)[:DIGEST_LENGTH],
        bands=",".join(map(str, image.indexes)),
        threshold=float(threshold),
    )
    if area is not None:
        provenance["area"] = digest_of_bytes(area.normalize().wkb)[:DIGEST_LENGTH]
    if plan.tile is None:
        provenance.update(tile="whole")
    elif plan.resolution is not None:
        provenance.update(resolution=plan.resolution, overlap=float(plan.overlap))
    else:
        provenance.update(tile=plan.tile[0], overlap=float(plan.overlap))
    if classes := backend.defaults.classes:
        # A model does not tell its classes apart, so the first stands for all. A tag is ASCII.
        provenance["class"] = quote(classes[0], safe="")
    return provenance


def _digest_of_input(path: Path, raster: Raster) -> str:
    """Return a digest of the input's files, such as a VRT's sources, and of its metadata."""
    files = dict.fromkeys([*local_sources(path), *(file.resolve() for file in raster.files)])
    contents = [
        digest_of_file(file)
        for file in files
        if os.path.isfile(file) and not file.name.lower().endswith(_VIEWER_SIDECARS)
    ]
    palette = None if raster.palette is None else raster.palette.tolist()
    return digest_of_values(contents, raster.bands, palette, _as_json(raster.georeference))


def _as_json(georeference: Georeference | None) -> object:
    """Return a georeference as plain values."""
    if georeference is None:
        return None
    crs, transform, gcps, rpcs, area_or_point = georeference
    points = [(point.row, point.col, point.x, point.y, point.z) for point in gcps]
    return crs and crs.to_wkt(), transform, points, rpcs and rpcs.to_dict(), area_or_point
