"""Transforms that keep labels between 0 and 1, which mmseg would round. For one-channel heads."""

from collections.abc import Callable

import numpy as np
import torch
from mmengine.structures import PixelData
from mmseg.datasets.transforms import PackSegInputs, Resize
from mmseg.registry import TRANSFORMS
from numpy.typing import NDArray
from PIL import Image

from mmrsod.datasets.transforms.loading import Results
from mmrsod.imaging.masks import IGNORE_INDEX


def resample_labels(labels: NDArray, resample: Callable[[NDArray], NDArray]) -> NDArray:
    """Interpolate labels with `resample`, without blending in the ignore index.

    An output pixel is ignored if it is made mostly of ignored pixels.
    """
    valid = labels != IGNORE_INDEX
    if valid.all():
        return resample(labels).clip(0, 1)
    weight = resample(valid.astype(labels.dtype))
    soft = resample(labels * valid) / np.maximum(weight, 0.5)
    return np.where(weight > 0.5, soft.clip(0, 1), np.float32(IGNORE_INDEX))


@TRANSFORMS.register_module()
class SoftResize(Resize):
    """Resize like mmseg's `Resize`, with the same arguments, but interpolate masks bilinearly."""

    def _resize_seg(self, results: Results) -> None:
        def resize(labels: NDArray) -> NDArray:
            mask = Image.fromarray(labels.astype(np.float32))
            return np.array(mask.resize(results["img"].shape[1::-1], Image.Resampling.BILINEAR))

        for key in results.get("seg_fields", ()):
            results[key] = resample_labels(results[key], resize)


@TRANSFORMS.register_module()
class PackSoftSegInputs(PackSegInputs):
    """Pack like mmseg's `PackSegInputs`, with the same arguments, but keep labels as floats."""

    def transform(self, results: Results) -> Results:
        packed: Results = super().transform(results)
        labels = torch.from_numpy(results["gt_seg_map"].astype(np.float32))
        packed["data_samples"].gt_sem_seg = PixelData(data=labels[None])
        return packed
