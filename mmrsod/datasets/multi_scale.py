"""Multi-scale training: one random size for each batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from mmengine.dataset import pseudo_collate
from mmengine.registry import FUNCTIONS
from mmengine.structures import PixelData
from numpy.typing import NDArray
from torch import Tensor

from mmrsod.datasets.transforms.soft_labels import resample_labels
from mmrsod.utils.errors import UserError


@FUNCTIONS.register_module()
def multi_scale_collate(
    samples: Sequence[dict[str, Any]], scales: Sequence[float] = (0.75, 1, 1.25), divisor: int = 32
) -> dict[str, Any]:
    """Collate a training batch, and resize it by a random scale. Use it as a `collate_fn`.

    Soft labels are interpolated bilinearly, and integer labels by nearest neighbour.

    Args:
        samples: The packed samples of one batch.
        scales: The factors to choose from, with equal probability.
        divisor: At any scale but 1, each side is rounded to a multiple of this.

    Returns:
        The batch, in the format of mmengine's `pseudo_collate`.
    """
    if not (isinstance(scales, Sequence) and scales and min(scales) > 0 and divisor >= 1):
        raise UserError(
            "multi_scale_collate needs scales such as [0.75, 1, 1.25] and a divisor of 1 or more; "
            f"not scales={scales} and divisor={divisor}."
        )
    batch: dict[str, Any] = pseudo_collate(samples)
    scale = scales[np.random.randint(len(scales))]
    if scale == 1 or "inputs" not in batch:  # a batch that carries a worker's error has none
        return batch
    for index, sample in enumerate(batch["data_samples"]):
        image = batch["inputs"][index]
        size = tuple(max(round(side * scale / divisor), 1) * divisor for side in image.shape[1:])
        batch["inputs"][index] = _resize(image, size)
        for name in {"gt_sem_seg", "gt_edge_map"}.intersection(sample.keys()):
            setattr(sample, name, PixelData(data=_resize_labels(sample.get(name).data, size)))
        sample.set_metainfo(dict(img_shape=size))
    return batch


def _resize(maps: Tensor, size: Sequence[int]) -> Tensor:
    return F.interpolate(maps[None], size, mode="bilinear", antialias=True)[0]


def _resize_labels(labels: Tensor, size: Sequence[int]) -> Tensor:
    if not labels.is_floating_point():
        return F.interpolate(labels[None].float(), size, mode="nearest-exact")[0].to(labels.dtype)

    def resample(array: NDArray) -> NDArray:
        return _resize(torch.from_numpy(array), size).numpy()

    return torch.from_numpy(resample_labels(labels.numpy(), resample))
