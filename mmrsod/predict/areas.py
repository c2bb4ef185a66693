"""The part of an image to which the work is limited."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from mmrsod.imaging.images import ImageReader
from mmrsod.utils.errors import UserError

if TYPE_CHECKING:
    from shapely import Geometry

Area: TypeAlias = "str | os.PathLike[str] | Geometry"


def area_in(image: ImageReader, area: "Area | None", stem: str | None = None) -> "Geometry | None":
    """In the image's pixels, from a file of outlines or from a geometry that is in them already.

    `stem` is the name of the image's results. In a folder of areas, it comes before its own.
    """
    if area is None:
        return None
    import shapely  # slow to import

    if isinstance(area, str | os.PathLike):
        from mmrsod.imaging.label_files import is_folder, outline_files
        from mmrsod.imaging.labels import read_area

        path = Path(area).expanduser()
        if not (stem and is_folder(path) and stem in outline_files(path)):
            stem = Path(image.name).stem
        return read_area(path, stem, image.shape, image.raster.georeference, image.name)
    if not isinstance(area, shapely.Geometry) or not (
        area.is_empty or shapely.get_dimensions(area) == 2
    ):
        raise UserError(f"An area is a file or a shapely polygon, not {area!r:.60}.", "area")
    return shapely.make_valid(area, method="structure", keep_collapsed=False)
