"""One labelled image, from which crops are cut."""

import math
from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image
from rasterio.windows import Window

from mmrsod.datasets.crops import Crop, labels_with_gaps
from mmrsod.imaging import open_image
from mmrsod.imaging.images import ImageReader, Pixels
from mmrsod.imaging.labels import LabelledImage
from mmrsod.imaging.labels.holding_out import area_of, objects_in_area
from mmrsod.imaging.sampling import cover, window_shape


class CropSource:
    """`cached` holds it in memory, shrunk `reduction` times. Otherwise each crop reads a window."""

    def __init__(
        self, image: LabelledImage, bands: Sequence[int] | None, cached: bool, reduction: int = 1
    ) -> None:
        self.image, self._bands, self._reduction = image, bands, reduction if cached else 1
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
            self._pixels = _read_reduced(reader, reduction) if cached else None

    def random_point(self) -> NDArray[np.float64]:
        """Uniformly within the labelled area."""
        shares = self._triangle_areas / self._triangle_areas.sum()
        corners = self._triangles[np.random.choice(len(shares), p=shares)]
        return np.random.dirichlet(np.ones(3)) @ corners

    def cut(self, crop: Crop) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """RGB, and labels that are 255 beyond the image, its data and its labelled area."""
        times = self._reduction
        reduced = Crop(
            (crop.centre[0] / times, crop.centre[1] / times), crop.zoom / times, *crop[2:]
        )
        window = reduced.window(_reduced_shape(self.image.shape, times))
        rgb, has_data = self._read(window)
        (top, bottom), (left, right) = np.array(window.toranges()) * times
        box = shapely.box(left, top, right, bottom)
        valid = reduced.cut(has_data * np.uint8(255), window, mirror=False) > 127
        if self.image.area is not None:
            valid &= crop.draw([self.area.intersection(box)]) > 0
        numbers = crop.draw(self._index.geometries[self._index.query(box)].tolist())
        return reduced.cut(rgb, window, mirror=True), labels_with_gaps(numbers, valid)

    def _read(self, window: Window) -> Pixels:
        if self._pixels:
            return Pixels(*(layer[window.toslices()] for layer in self._pixels))
        with open_image(self.image.path, self._bands) as reader:
            reader.rendering = self._rendering
            return reader.read(window)


def _reduced_shape(shape: tuple[int, int], times: int) -> tuple[int, int]:
    return math.ceil(shape[0] / times), math.ceil(shape[1] / times)


def _read_reduced(reader: ImageReader, times: int) -> Pixels:
    """By windows, so that only the result need fit in memory."""
    shape = _reduced_shape(reader.shape, times)
    result = Pixels(np.empty((*shape, 3), np.uint8), np.empty(shape, bool))
    rows, columns = (math.ceil(side / times) * times for side in window_shape(reader.raster))
    for window in cover(reader.shape, rows, columns):
        rgb, valid = reader.read(window)
        part = np.asarray(Image.fromarray(rgb).reduce(times))
        top, left = window.row_off // times, window.col_off // times
        place = np.s_[top : top + part.shape[0], left : left + part.shape[1]]
        result.rgb[place], result.valid[place] = part, valid[::times, ::times]
    return result
