"""The files that one input is due, and what they are made from."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mmrsod.backends.base import Backend
from mmrsod.geo.object_rules import LEAST_SIZES, ObjectRules
from mmrsod.imaging.images import ImageReader
from mmrsod.predict.inputs import Input
from mmrsod.predict.object_files import ObjectFiles, class_provenance, path_from
from mmrsod.predict.options import OutputOptions
from mmrsod.predict.provenance import as_mark, describe_work
from mmrsod.predict.views import View, rules_at
from mmrsod.utils.digests import digest_of_location
from mmrsod.utils.records import Result

if TYPE_CHECKING:
    from shapely import Geometry


class Job(NamedTuple):
    """The names are paths within the output folder."""

    result: Result
    view: View
    area: "Geometry | None"
    rules: ObjectRules
    map: str
    mask: str | None
    overlay: str | None
    object_files: ObjectFiles

    @property
    def mark(self) -> str:
        """With the least size, so that objects remade from the map alone are the same."""
        return as_mark(self.result.provenance | least_size(self.rules))


def least_size(rules: ObjectRules) -> dict[str, float]:
    sizes = {name: getattr(rules, name) for name in LEAST_SIZES}
    return {name: size for name, size in sizes.items() if size}


def make_job(
    item: Input,
    image: ImageReader,
    backend: Backend,
    view: View,
    area: "Geometry | None",
    options: OutputOptions,
    out: Path,
) -> Job:
    name = item.stem + (".tif" if image.raster.georeference else ".png")
    mask = f"masks/{name}" if options.mask else None
    overlay = f"overlays/{item.stem}.png" if options.overlay else None
    rules = rules_at(view, backend, image, options)
    object_files = ObjectFiles.of(item.stem, image.raster, options.polygons, item.path, out)

    files = object_files.settings(rules) | dict.fromkeys(filter(None, (overlay, mask)))
    files[name] = least_size(rules) or None  # the map takes its name last
    provenance = describe_work(item.path, image, backend.identity, view, rules.threshold, area)
    provenance |= class_provenance(backend.defaults.classes)
    origin, source = digest_of_location(item.path), path_from(out, item.path)
    result = Result(item.stem, files, provenance, origin, source)
    return Job(result, view, area, rules, name, mask, overlay, object_files)
