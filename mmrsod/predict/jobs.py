"""Plans one input's result: the names of its files, and its provenance.

The provenance is a dict of what the files are made from: the input's content, the model and the
settings. It is stored in the result's record, which decides what is up to date. A copy goes into
each file's Software tag, so that a map can be vectorized even after it has lost its record.
"""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from mmrsod.backends.base import Backend
from mmrsod.geo.object_filter import ObjectFilter
from mmrsod.geo.raster_files import class_map_path
from mmrsod.imaging.gdal import local_sources
from mmrsod.imaging.images import ImageReader
from mmrsod.imaging.maps import CLASS_MAP_ENTRY, SOFTWARE_TAG
from mmrsod.imaging.rasters import Georeference, Raster
from mmrsod.imaging.urls import Url
from mmrsod.outputs import Record, plan_record
from mmrsod.predict.inputs import Input
from mmrsod.predict.options import POLYGON_FORMATS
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

    `area` is in the image's pixels. `record` lists only the class map, if there is one, and the
    map. The other files are made from those.
    """

    input: Input
    image: ImageReader
    plan: TilePlan
    area: "Geometry | None"
    object_filter: ObjectFilter
    record: Record

    @property
    def map_name(self) -> str:
        """The map's name in the output folder."""
        return self.record.names[-1]


def plan_job(
    item: Input,
    image: ImageReader,
    backend: Backend,
    plan: TilePlan,
    area: "Geometry | None",
    object_filter: ObjectFilter,
    out: Path,
    digests: Mapping[str, str],
) -> Job:
    """Name an input's map in the folder `out`, and note what it is made from.

    `digests` has that of the `input` and, for a joined input, that of its `neighbours`.
    """
    map_name = item.stem + (".tif" if image.raster.georeference else ".png")
    class_maps = [class_map_path(Path(map_name)).as_posix()] if object_filter.classes else []
    record = plan_record(
        item.stem,
        dict.fromkeys([*class_maps, map_name], object_filter.to_tag() or None),
        _provenance(image, backend, plan, object_filter.threshold, area, digests),
        origin=digest_of_location(item.path),
        source=relative_path(item.source, out),
    )
    return Job(item, image, plan, area, object_filter, record)


def file_names(
    stem: str, raster: Raster, kinds: Collection[str], warnings: list[str] | None = None
) -> dict[str, str]:
    """Return the names of the files that are made from an input's map, each with its kind.

    A kind is `mask`, `overlay` or a polygon format. `raster` is the input or its map.
    """
    names = {}
    if formats := set(kinds) & set(POLYGON_FORMATS):
        has_crs = False
        if raster.georeference:
            from mmrsod.geo.transform import transformer_for  # pyproj is slow to import

            has_crs = transformer_for(raster) is not None  # and it refuses a broken grid
            if not has_crs and warnings is not None:
                warnings.append(
                    "Cannot be located on Earth (no CRS, a local CRS or only RPCs), so its "
                    "polygons and sizes are in pixels."
                )
        if formats != {"gpkg"} or not has_crs:
            names[f"{stem}.geojson"] = "geojson"
        if "gpkg" in formats and has_crs:
            names[f"{stem}.gpkg"] = "gpkg"
    others = _names_in_subfolders(stem, raster)
    return names | {name: kind for kind, name in others.items() if kind in kinds}


def all_file_names(stem: str, raster: Raster) -> tuple[str, ...]:
    """Return the names of all files that can be made from an input's map."""
    others = _names_in_subfolders(stem, raster)
    layers = [f"{stem}.geojson"]
    if raster.georeference and raster.georeference.crs:
        layers.append(f"{stem}.gpkg")
    return *layers, *others.values(), others["mask"] + ".aux.xml"


def _names_in_subfolders(stem: str, raster: Raster) -> dict[str, str]:
    return dict(
        labelme=f"{LABELME_FOLDER}/{stem}.json",
        overlay=f"overlays/{stem}.png",
        mask=f"masks/{stem}.tif" if raster.georeference else f"masks/{stem}.png",
    )


def kind_of_file(name: str) -> str | None:
    """Return the kind of a file that `file_names` names, or None for any other file."""
    folders = {LABELME_FOLDER: "labelme", "overlays": "overlay", "masks": "mask"}
    folder, suffix = name.rpartition("/")[0], name.rpartition(".")[2]
    if folder:
        return None if suffix == "xml" else folders.get(folder)
    return suffix if suffix in ("geojson", "gpkg") else None


def relative_path(file: Path | Url, folder: Path) -> str:
    """Return a file's path relative to `folder` with forward slashes, or a URL without secrets."""
    if isinstance(file, Url):
        return str(file)
    file = file.parent.resolve() / file.name
    try:
        return Path(os.path.relpath(file, folder.resolve())).as_posix()
    except ValueError:  # it is on another Windows drive
        return file.as_posix()


def format_software_tag(
    record: Record, object_filter: ObjectFilter, is_class_map: bool = False
) -> str:
    """Return the Software tag of a result's files, which holds no path.

    For example: `Written by mmrsod (version 0.2.0; threshold 0.5; tile whole; min_area 50.0)`.
    """
    values = record.provenance | object_filter.to_tag()
    entries = [CLASS_MAP_ENTRY] * is_class_map + [f"{key} {value}" for key, value in values.items()]
    return f"{SOFTWARE_TAG} ({'; '.join(entries)})"


def parse_software_tag(text: str) -> dict[str, str]:
    """Return the values of the first tag from `format_software_tag` in `text`, if there is one."""
    match = re.search(rf"{SOFTWARE_TAG} \(([^)]*)\)", text)
    entries = [entry.partition(" ") for entry in match[1].split("; ")] if match else []
    return {name: value for name, _, value in entries}


def _provenance(
    image: ImageReader,
    backend: Backend,
    plan: TilePlan,
    threshold: float,
    area: "Geometry | None",
    digests: Mapping[str, str],
) -> dict[str, Any]:
    """Return all that a map and its mask depend on."""
    provenance: dict[str, Any] = dict(
        version=__version__,
        model=backend.identity[:DIGEST_LENGTH],
        **digests,
        bands=",".join(map(str, image.indexes)),
        threshold=float(threshold),
    )
    if area is not None:
        provenance["area"] = digest_of_area(area)
    if plan.tile is None:
        provenance.update(tile="whole")
    elif plan.resolution is not None:
        provenance.update(resolution=plan.resolution, overlap=float(plan.overlap))
    else:
        provenance.update(tile=plan.tile[0], overlap=float(plan.overlap))
    if classes := backend.defaults.classes:
        # If the model does not tell its classes apart, the first stands for all. A tag is ASCII.
        provenance["class"] = quote(classes[0], safe="")
    return provenance


def digest_of_area(area: "Geometry | None") -> str | None:
    """Return the digest of an area that the provenance holds."""
    return None if area is None else digest_of_bytes(area.normalize().wkb)[:DIGEST_LENGTH]


def digest_of_input(path: Path, raster: Raster) -> str:
    """Return a digest of the input's files, such as a VRT's sources, and of its metadata."""
    if raster.is_remote:
        contents = [raster.fingerprint]
    else:
        files = dict.fromkeys([*local_sources(path), *(file.resolve() for file in raster.files)])
        contents = [
            digest_of_file(file)
            for file in files
            if os.path.isfile(file) and not file.name.lower().endswith(_VIEWER_SIDECARS)
        ]
    palette = None if raster.palette is None else raster.palette.tolist()
    georeference = _as_json(raster.georeference)
    return digest_of_values(contents, raster.bands, palette, georeference)[:DIGEST_LENGTH]


def _as_json(georeference: Georeference | None) -> object:
    """Return a georeference as plain values."""
    if georeference is None:
        return None
    crs, transform, gcps, rpcs, area_or_point = georeference
    points = [(point.row, point.col, point.x, point.y, point.z) for point in gcps]
    return crs and crs.to_wkt(), transform, points, rpcs and rpcs.to_dict(), area_or_point
