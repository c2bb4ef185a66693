"""One labelled image, from which crops are cut."""

import math
from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio.windows import Window

from mmrsod.datasets.crops import Crop, labels_with_gaps
from mmrsod.imaging import MAX_PIXELS, open_image
from mmrsod.imaging.images import Pixels
from mmrsod.imaging.labels import LabelledImage
from mmrsod.imaging.labels.holding_out import area_of, objects_in_area


class CropSource:
    def __init__(self, image: LabelledImage, bands: Sequence[int] | None, cached: bool) -> None:
        self.image, self._bands = image, bands
        self.area = area_of(image)
        self.object_points = shapely.get_coordinates(
            shapely.point_on_surface(objects_in_area(image))
        )
        self._index = shapely.STRtree(image.objects)
        triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(self.area))
        self._triangles = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3]
        self._triangle_areas = shapely.area(triangles)
        with open_image(image.path, bands) as reader:
            self._rendering = reader.rendering  # measured once, so a crop reads only its window
            is_held = cached and math.prod(image.shape) <= MAX_PIXELS
            self._pixels = reader.read() if is_held else None

    def random_point(self) -> NDArray[np.float64]:
        """Uniformly within the labelled area."""
        shares = self._triangle_areas / self._triangle_areas.sum()
        corners = self._triangles[np.random.choice(len(shares), p=shares)]
        return np.random.dirichlet(np.ones(3)) @ corners

    def cut(self, crop: Crop) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """RGB, and labels that are 255 beyond the image, its data and its labelled area."""
        window = crop.window(self.image.shape)
        rgb, has_data = self._read(window)
        (top, bottom), (left, right) = window.toranges()
        box = shapely.box(left, top, right, bottom)
        valid = crop.cut(has_data * np.uint8(255), window, mirror=False) > 127
        if self.image.area is not None:
            valid &= crop.draw([self.area.intersection(box)]) > 0
        numbers = crop.draw(self._index.geometries[self._index.query(box)].tolist())
        return crop.cut(rgb, window, mirror=True), labels_with_gaps(numbers, valid)

    def _read(self, window: Window) -> Pixels:
        if self._pixels:
            return Pixels(*(layer[window.toslices()] for layer in self._pixels))
        with open_image(self.image.path, self._bands) as reader:
            reader.rendering = self._rendering
            return reader.read(window)
