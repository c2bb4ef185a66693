"""One input's files of objects."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote, unquote

from mmrsod.geo.object_rules import ObjectRules
from mmrsod.imaging.images import read_image
from mmrsod.imaging.maps import encode_png
from mmrsod.imaging.rasters import MAX_PIXELS, Raster
from mmrsod.utils.outputs import Drafts

if TYPE_CHECKING:
    from mmrsod.predict.outcomes import Finding

_LABELME_OPENS = (".jpg", ".jpeg", ".png", ".bmp")  # it garbles or refuses many a TIFF


class ObjectFiles(NamedTuple):
    """The names are paths within the output folder."""

    polygons: str | None = None
    labelme: str | None = None
    image_path: str = ""  # from the LabelMe file to its image

    @classmethod
    def of(
        cls, stem: str, raster: Raster, polygon_format: str | None, image: Path, out: Path
    ) -> "ObjectFiles":
        if not polygon_format:
            return cls()
        if raster.georeference:
            from mmrsod.geo.locating import Locator  # pyproj is slow to import

            Locator(raster.georeference, raster.shape, raster.name)  # refuses before the work
        is_gpkg = polygon_format == "gpkg" and raster.georeference
        polygons = f"{stem}.{'gpkg' if is_gpkg else 'geojson'}"
        if polygon_format != "labelme":
            return cls(polygons)
        return cls(polygons, f"labelme/{stem}.json", path_from(out / "labelme", image))

    def settings(self, rules: ObjectRules) -> dict[str, Any]:
        """By name, what each alone depends on."""
        files: dict[str, Any] = {self.polygons: rules._asdict()} if self.polygons else {}
        if self.labelme:
            files[self.labelme] = rules._asdict() | dict(image=self.image_path)
        return files

    def draft(self, finding: "Finding", mark: str, drafts: Drafts) -> None:
        from mmrsod.geo.label_files import as_labelme  # shapely is slow to import
        from mmrsod.geo.vector_files import write_objects

        objects = finding.objects
        if self.polygons:
            write_objects(objects, drafts.path(self.polygons), mark)
        if self.labelme:
            png = _for_labelme(finding.image, objects.shape, finding.bands)
            drafts.write(
                self.labelme,
                as_labelme(objects, self.image_path, png, mark, class_name_of(finding)),
            )


def class_provenance(classes: Sequence[str] | None) -> dict[str, str]:
    """Return the entry that records a model's class in a result, and in its map's ASCII metadata.

    A model does not tell its classes apart, so the first stands for all. Shapes with that label
    are objects again when they are read with the same classes.
    """
    return {"class": quote(classes[0], safe="")} if classes else {}


def class_name_of(finding: "Finding") -> str:
    """Return the label of exported LabelMe and COCO shapes."""
    return unquote(finding.result.provenance.get("class", "object"))


def _for_labelme(image: Path, shape: tuple[int, int], bands: Sequence[int] | None) -> bytes | None:
    if image.suffix.lower() in _LABELME_OPENS or math.prod(shape) > MAX_PIXELS:
        return None
    return encode_png(read_image(image, bands))


def path_from(folder: Path, file: Path) -> str:
    file = file.parent.resolve() / file.name
    try:
        return Path(os.path.relpath(file, folder.resolve())).as_posix()
    except ValueError:  # on another of Windows' drives
        return file.as_posix()
