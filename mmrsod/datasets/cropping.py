"""Cut rotated and zoomed square crops, with their labels, from an image of any size.

This is separate from `object_crops` because shapely and rasterio are slow to import.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image
from rasterio.features import rasterize
from rasterio.transform import Affine
from rasterio.windows import Window

from mmrsod.datasets.object_targets import ObjectTarget, target_regions
from mmrsod.imaging.images import ImageReader, Pixels, open_image
from mmrsod.imaging.masks import IGNORE_INDEX
from mmrsod.imaging.rasters import iter_windows, window_shape
from mmrsod.labels import LabelledImage
from mmrsod.labels.dataset import indices_in_area, labelled_area

_MAX_ZOOM_WITHOUT_ANTIALIASING = 1.25


class Crop(NamedTuple):
    """The geometry of a square crop."""

    centre: tuple[float, float]  # x and y, inside the image
    zoom: float  # image pixels per crop pixel
    degrees: float
    side: int  # in crop pixels

    @property
    def transform(self) -> Affine:
        """Return the transform from crop pixels to image pixels."""
        angle = np.radians(self.degrees)
        cosine, sine = self.zoom * np.cos(angle), self.zoom * np.sin(angle)
        x = self.centre[0] - (cosine - sine) * self.side / 2
        y = self.centre[1] - (sine + cosine) * self.side / 2
        return Affine(cosine, -sine, x, sine, cosine, y)

    def window(self, shape: tuple[int, int]) -> Window:
        """Return the window that contains the crop, in an image of this shape."""
        angle = np.radians(self.degrees)
        half_extent = self.side / 2 * (abs(np.cos(angle)) + abs(np.sin(angle)))
        radius = self.zoom * (half_extent + 2)  # with a margin for interpolation
        x, y = self.centre
        left, top = max(int(x - radius), 0), max(int(y - radius), 0)
        right, bottom = min(int(x + radius) + 1, shape[1]), min(int(y + radius) + 1, shape[0])
        return Window(left, top, right - left, bottom - top)

    def warp(self, pixels: NDArray[np.uint8], window: Window, mirror: bool) -> NDArray[np.uint8]:
        """Resample the `pixels` of `window` to the crop, padding by mirroring or else with 0."""
        matrix = np.reshape(self.transform, (3, 3))[:2].copy()
        matrix[:, 2] -= window.col_off, window.row_off
        if self.zoom > _MAX_ZOOM_WITHOUT_ANTIALIASING:  # prediction also shrinks with antialiasing
            size = [max(round(side / self.zoom), 1) for side in (window.width, window.height)]
            pixels = np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))
            matrix *= np.array([[size[0] / window.width], [size[1] / window.height]])
        matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV counts from pixel centres
        border = cv2.BORDER_REFLECT if mirror else cv2.BORDER_CONSTANT
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = [self.side, self.side]
        return np.asarray(cv2.warpAffine(pixels, matrix, size, flags=flags, borderMode=border))

    def rasterize(self, geometries: Sequence[shapely.Geometry]) -> NDArray[np.float32]:
        """Rasterize geometries in image coordinates to the crop, with ids counted from 1."""
        ids = np.zeros((self.side, self.side), np.float32)
        shapes = [(shape, index) for index, shape in enumerate(geometries, 1) if not shape.is_empty]
        if shapes:
            rasterize(shapes, out=ids, transform=self.transform)
        return ids


class CropSource:
    """A labelled image from which crops are cut.

    Args:
        image: The image and its objects.
        bands: The bands to read.
        cached: Keep the image in memory. Otherwise each crop reads a window of the file.
        downscale: The factor by which a cached image is shrunk.
        target, zoom: What the crops' labels show, as for `target_regions`.

    Attributes:
        object_points: By class name, the x and y of each object in the labelled area.
    """

    def __init__(
        self,
        image: LabelledImage,
        bands: Sequence[int] | None,
        cached: bool,
        downscale: int = 1,
        target: ObjectTarget = ObjectTarget(),  # noqa: B008
        zoom: float = 1.0,
    ) -> None:
        self.image = image
        self.area = labelled_area(image)
        self.object_points: dict[str, list[NDArray]] = {}
        for index in indices_in_area(image):
            point = shapely.get_coordinates(image.objects[index].point_on_surface())[0]
            name = image.classes[index] if target.classes else ""
            self.object_points.setdefault(name, []).append(point)
        self._bands = bands
        self._downscale = downscale if cached else 1
        regions = target_regions(image, target, zoom)
        self._region_index = shapely.STRtree([geometry for geometry, _ in regions])
        self._region_labels = np.array([label for _, label in regions], np.uint8)
        triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(self.area))
        self._triangle_corners = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3]
        self._triangle_areas = shapely.area(triangles)
        with open_image(image.path, bands) as reader:
            self._rendering = reader.rendering  # measured once, so a crop reads only its window
            self._pixels = _read_downscaled(reader, downscale) if cached else None

    def random_point(self) -> NDArray[np.float64]:
        """Draw an x and y uniformly from the labelled area."""
        weights = self._triangle_areas / self._triangle_areas.sum()
        corners = self._triangle_corners[np.random.choice(len(weights), p=weights)]
        return np.random.dirichlet(np.ones(3)) @ corners

    def cut(self, crop: Crop) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
        """Return a crop's RGB pixels and labels.

        The labels are the ignore index at nodata, and outside the image or its labelled area.
        """
        factor = self._downscale
        x, y = crop.centre
        downscaled = crop._replace(centre=(x / factor, y / factor), zoom=crop.zoom / factor)
        window = downscaled.window(_downscaled_shape(self.image.shape, factor))
        rgb, has_data = self._read(window)
        (top, bottom), (left, right) = np.array(window.toranges()) * factor
        box = shapely.box(left, top, right, bottom)

        valid = downscaled.warp(has_data * np.uint8(255), window, mirror=False) > 127
        if self.image.area is not None:
            valid &= crop.rasterize([self.area.intersection(box)]) > 0
        indices = np.sort(self._region_index.query(box))
        ids = crop.rasterize(self._region_index.geometries[indices].tolist())
        labels = np.append(np.uint8(0), self._region_labels[indices])[ids.astype(np.intp)]
        is_ignored = labels == IGNORE_INDEX
        labels *= _separate_touching_objects(ids * ~is_ignored)
        labels[is_ignored | ~valid] = IGNORE_INDEX
        return downscaled.warp(rgb, window, mirror=True), labels

    def _read(self, window: Window) -> Pixels:
        if self._pixels:
            slices = window.toslices()
            return Pixels(self._pixels.rgb[slices], self._pixels.valid[slices])
        with open_image(self.image.path, self._bands) as reader:
            reader.rendering = self._rendering
            return reader.read(window)


def _separate_touching_objects(ids: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Return the foreground with a gap where objects touch, so a model learns to split them."""
    kernel = np.ones((3, 3), np.uint8)
    highest_neighbour = cv2.dilate(ids, kernel)
    lowest_neighbour = cv2.erode(np.where(ids > 0, ids, np.inf).astype(np.float32), kernel)
    return (ids > 0) & (lowest_neighbour == highest_neighbour)


def _downscaled_shape(shape: tuple[int, int], factor: int) -> tuple[int, int]:
    return math.ceil(shape[0] / factor), math.ceil(shape[1] / factor)


def _read_downscaled(reader: ImageReader, factor: int) -> Pixels:
    """Read and shrink an image window by window, so that only the result must fit in memory."""
    shape = _downscaled_shape(reader.shape, factor)
    result = Pixels(np.empty((*shape, 3), np.uint8), np.empty(shape, bool))
    height, width = (math.ceil(side / factor) * factor for side in window_shape(reader.raster))
    for window in iter_windows(reader.shape, height, width):
        rgb, valid = reader.read(window)
        part = np.asarray(Image.fromarray(rgb).reduce(factor))
        top, left = window.row_off // factor, window.col_off // factor
        slices = np.s_[top : top + part.shape[0], left : left + part.shape[1]]
        result.rgb[slices] = part
        result.valid[slices] = valid[::factor, ::factor]
    return result
