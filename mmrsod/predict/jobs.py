"""The files that one input is due, and what they are made from."""

from typing import Any, NamedTuple

from mmrsod.imaging.images import ImageReader
from mmrsod.predict.inputs import Input
from mmrsod.predict.options import OutputOptions, Tiling
from mmrsod.predict.provenance import as_mark, describe_work
from mmrsod.utils.digests import digest_of_location
from mmrsod.utils.records import Result


class Job(NamedTuple):
    """The names are paths within the output folder."""

    result: Result
    map: str
    mask: str | None
    overlay: str | None
    polygons: str | None

    @property
    def mark(self) -> str:
        return as_mark(self.result.provenance)


def make_job(
    item: Input, image: ImageReader, model: str, tiling: Tiling, options: OutputOptions
) -> Job:
    georeference = image.raster.georeference
    name = item.stem + (".tif" if georeference else ".png")
    mask = f"masks/{name}" if options.mask else None
    overlay = f"overlays/{item.stem}.png" if options.overlay else None
    polygons = f"{item.stem}.{options.polygons}" if options.polygons and georeference else None

    files: dict[str, Any] = {}
    if polygons:
        from mmrsod.geo.locating import Locator  # pyproj is slow to import

        Locator(georeference, image.shape, image.name)  # refuses a missing CRS before the work
        files[polygons] = dict(min_area=float(options.min_area))
    files |= dict.fromkeys(filter(None, (overlay, mask, name)))  # the map takes its name last
    provenance = describe_work(item.path, image, model, tiling, options.threshold)
    result = Result(item.stem, files, provenance, digest_of_location(item.path))
    return Job(result, name, mask, overlay, polygons)
