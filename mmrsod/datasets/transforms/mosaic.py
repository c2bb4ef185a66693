"""Training images that look like a scene's tiles."""

from collections import deque

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS
from numpy.typing import NDArray

from mmrsod.datasets.transforms.loading import IGNORE_INDEX, Results
from mmrsod.datasets.transforms.soft_labels import resample_labels
from mmrsod.utils.errors import UserError


@TRANSFORMS.register_module()
class RandomMosaicView(BaseTransform):
    """A window at a random place on a grid of this image and recent ones, at the same size.

    A model that has seen only whole images takes any patch of different ground for an object.
    Put it after the step that fixes the size. Labels come out soft, as from `RandomView`.
    A resumed run starts with no recent images, so it differs from an unbroken one by chance.

    Args:
        prob: How often the image is replaced.
        span: The range of the window's side, in images.
        remember: How many recent images the neighbours are drawn from.
    """

    def __init__(
        self, prob: float = 0.4, span: tuple[float, float] = (0.9, 1.3), remember: int = 64
    ) -> None:
        self.prob, self.span = prob, span
        self.recent: deque[tuple[NDArray, NDArray]] = deque(maxlen=remember)

    def transform(self, results: Results) -> Results:
        own = results["img"], results["gt_seg_map"].astype(np.float32)
        if own[1].max() > 1 and ((own[1] > 1) & (own[1] != IGNORE_INDEX)).any():
            raise UserError("RandomMosaicView blends labels, so they must lie from 0 to 1.")
        if self.recent and self.recent[0][0].shape != own[0].shape:
            self.recent.clear()
        self.recent.append(own)
        if np.random.rand() >= self.prob:
            return results

        size = np.array(own[1].shape)
        window = (size * np.random.uniform(*self.span)).round().astype(int)
        start = np.random.randint(size)
        rows, columns = -(-(start + window) // size)
        drawn = np.random.randint(len(self.recent), size=(rows, columns))
        drawn[tuple((start + window // 2) // size)] = -1  # its own image is under the centre

        def cut(layer: int) -> NDArray:
            grid = np.vstack([np.hstack([self.recent[i][layer] for i in row]) for row in drawn])
            return grid[start[0] :, start[1] :][: window[0], : window[1]]

        def resize(array: NDArray) -> NDArray:
            return cv2.resize(array, size[::-1].tolist(), interpolation=cv2.INTER_AREA)

        results["img"], results["gt_seg_map"] = resize(cut(0)), resample_labels(cut(1), resize)
        return results
