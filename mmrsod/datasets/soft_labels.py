"""Labels between 0 and 1, which mmseg's own steps would round. For one-channel heads only."""

import numpy as np
import torch
from mmengine.structures import PixelData
from mmseg.datasets.transforms import PackSegInputs, Resize
from mmseg.registry import TRANSFORMS
from PIL import Image

from mmrsod.datasets.loading import Results


@TRANSFORMS.register_module()
class SoftResize(Resize):
    """`Resize`, with the mask interpolated bilinearly. Put it before any step that adds 255s."""

    def _resize_seg(self, results: Results) -> None:
        for key in results.get("seg_fields", ()):
            mask = Image.fromarray(results[key].astype(np.float32))
            size = results["img"].shape[1::-1]
            results[key] = np.array(mask.resize(size, Image.Resampling.BILINEAR)).clip(0, 1)


@TRANSFORMS.register_module()
class PackSoftSegInputs(PackSegInputs):
    """`PackSegInputs`, without the cast of labels to integers."""

    def transform(self, results: Results) -> Results:
        packed: Results = super().transform(results)
        labels = torch.from_numpy(results["gt_seg_map"].astype(np.float32))
        packed["data_samples"].gt_sem_seg = PixelData(data=labels[None])
        return packed
