"""Labels between 0 and 1, which mmseg's own steps would round. For one-channel heads only."""

from collections.abc import Callable

import numpy as np
import torch
from mmengine.structures import PixelData
from mmseg.datasets.transforms import PackSegInputs, Resize
from mmseg.registry import TRANSFORMS
from numpy.typing import NDArray
from PIL import Image

from mmrsod.datasets.transforms.loading import IGNORE_INDEX, Results


def resample_labels(labels: NDArray, resample: Callable[[NDArray], NDArray]) -> NDArray:
    """Interpolate among the labels that count. A pixel made mostly of ignored ones is ignored."""
    counts = labels != IGNORE_INDEX
    if counts.all():
        return resample(labels).clip(0, 1)
    weight = resample(counts.astype(labels.dtype))
    soft = resample(labels * counts) / np.maximum(weight, 0.5)
    return np.where(weight > 0.5, soft.clip(0, 1), np.float32(IGNORE_INDEX))


@TRANSFORMS.register_module()
class SoftResize(Resize):
    """`Resize`, with the mask interpolated bilinearly."""

    def _resize_seg(self, results: Results) -> None:
        def resize(labels: NDArray) -> NDArray:
            mask = Image.fromarray(labels.astype(np.float32))
            return np.array(mask.resize(results["img"].shape[1::-1], Image.Resampling.BILINEAR))

        for key in results.get("seg_fields", ()):
            results[key] = resample_labels(results[key], resize)


@TRANSFORMS.register_module()
class PackSoftSegInputs(PackSegInputs):
    """`PackSegInputs`, without the cast of labels to integers."""

    def transform(self, results: Results) -> Results:
        packed: Results = super().transform(results)
        labels = torch.from_numpy(results["gt_seg_map"].astype(np.float32))
        packed["data_samples"].gt_sem_seg = PixelData(data=labels[None])
        return packed
