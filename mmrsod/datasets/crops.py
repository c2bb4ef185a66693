"""Cuts a turned and zoomed square from an image, and draws its objects as that square's labels."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio.features import rasterize
from rasterio.transform import Affine
from rasterio.windows import Window

from mmrsod.datasets.transforms.loading import IGNORE_INDEX

_GAP = np.ones((3, 3), np.uint8)


class Crop(NamedTuple):
    """`zoom` is the image's pixels per pixel of the crop, and `centre` is x and y in the image."""

    centre: tuple[float, float]
    zoom: float
    degrees: float
    side: int

    @property
    def to_image(self) -> Affine:
        angle = np.radians(self.degrees)
        cosine, sine = self.zoom * np.cos(angle), self.zoom * np.sin(angle)
        x = self.centre[0] - (cosine - sine) * self.side / 2
        y = self.centre[1] - (sine + cosine) * self.side / 2
        return Affine(cosine, -sine, x, sine, cosine, y)

    def window(self, shape: tuple[int, int]) -> Window:
        """The part of the image that it needs. The centre lies within the image."""
        angle = np.radians(self.degrees)
        reach = self.zoom * (self.side / 2 * (abs(np.cos(angle)) + abs(np.sin(angle))) + 2)
        left, top = (max(int(middle - reach), 0) for middle in self.centre)
        right = min(int(self.centre[0] + reach) + 1, shape[1])
        bottom = min(int(self.centre[1] + reach) + 1, shape[0])
        return Window(left, top, right - left, bottom - top)

    def cut(self, pixels: NDArray[np.uint8], window: Window, mirror: bool) -> NDArray[np.uint8]:
        """From the `pixels` of `window`. Beyond the image it is mirrored, or else 0."""
        matrix = np.reshape(self.to_image, (3, 3))[:2].copy()
        matrix[:, 2] -= window.col_off, window.row_off
        if self.zoom > 1.25:  # a warp alone would alias, which the resizing in predict does not
            size = [max(round(side / self.zoom), 1) for side in (window.width, window.height)]
            pixels = np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))
            matrix *= np.array([[size[0] / window.width], [size[1] / window.height]])
        matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV counts from pixels' centres
        border = cv2.BORDER_REFLECT if mirror else cv2.BORDER_CONSTANT
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = [self.side, self.side]
        return np.asarray(cv2.warpAffine(pixels, matrix, size, flags=flags, borderMode=border))

    def draw(self, geometries: Sequence[shapely.Geometry]) -> NDArray[np.float32]:
        """Each geometry's number, from 1, on the pixels whose centres it covers."""
        numbers = np.zeros((self.side, self.side), np.float32)
        shapes = [(one, number) for number, one in enumerate(geometries, 1) if not one.is_empty]
        if shapes:
            rasterize(shapes, out=numbers, transform=self.to_image)
        return numbers


def labels_with_gaps(numbers: NDArray[np.float32], valid: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Objects give up the pixels at which they touch, so that a map keeps them apart."""
    highest = cv2.dilate(numbers, _GAP)
    lowest = cv2.erode(np.where(numbers > 0, numbers, np.inf).astype(np.float32), _GAP)
    is_object = (numbers > 0) & (lowest == highest)
    return np.where(valid, is_object, IGNORE_INDEX).astype(np.uint8)
