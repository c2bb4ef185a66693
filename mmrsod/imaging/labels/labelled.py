"""Labels as the rest of the package sees them, whatever their format."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import shapely

from mmrsod.imaging.labels.counts import AnnotationCounts
from mmrsod.imaging.labels.geometry import frame_of, rasterise
from mmrsod.imaging.masks import Mask
from mmrsod.imaging.rasters import check_fits_in_memory


class LabelledImage(NamedTuple):
    """Geometries are in pixels: x right, y down, and a pixel's edges at integers."""

    stem: str
    path: Path
    shape: tuple[int, int]
    objects: list[shapely.Geometry]  # one valid (Multi)Polygon each, clipped to the image
    area: shapely.Geometry | None = None  # where the labelling is complete; None is everywhere

    def to_mask(self) -> Mask:
        """By the pixels' centres."""
        check_fits_in_memory(str(self.path), self.shape)
        valid = rasterise([frame_of(self.shape) if self.area is None else self.area], self.shape)
        return Mask(rasterise(self.objects, self.shape) & valid, valid)


@dataclass(frozen=True)
class Labels:
    images: list[LabelledImage]
    notes: list[str]  # what was assumed, repaired or left out
    classes: list[str]  # those that were taken
    counts: AnnotationCounts
