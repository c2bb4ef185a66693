"""The papers' augmentations that mmseg lacks. Neither interpolates."""

from collections.abc import Callable

import numpy as np
from mmcv.transforms import BaseTransform
from mmseg.registry import TRANSFORMS
from numpy.typing import NDArray

from mmrsod.datasets.transforms.loading import Results


def _apply(results: Results, change: Callable[[NDArray], NDArray]) -> Results:
    for key in ("img", *results.get("seg_fields", ())):
        results[key] = np.ascontiguousarray(change(results[key]))
    results["img_shape"] = results["img"].shape[:2]
    return results


@TRANSFORMS.register_module()
class RandomFlipTurn(BaseTransform):
    """One of the eight flips and quarter turns, each as likely as the others."""

    def transform(self, results: Results) -> Results:
        turns, flip = divmod(np.random.randint(8), 2)
        return _apply(results, lambda array: np.rot90(array[:, ::-1] if flip else array, turns))


@TRANSFORMS.register_module()
class RandomBorderCrop(BaseTransform):
    """Removes up to `border` rows and as many columns from the edges, but never over half."""

    def __init__(self, border: int = 30) -> None:
        self.border = border

    def transform(self, results: Results) -> Results:
        window = []
        for side in results["img"].shape[:2]:
            removed = np.random.randint(min(self.border, side // 2) + 1)
            start = np.random.randint(removed + 1)
            window.append(slice(start, start + side - removed))
        return _apply(results, lambda array: array[tuple(window)])
