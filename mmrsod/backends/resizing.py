"""Pillow's bilinear resizing, to the bit, on any device.

It weighs and rounds in integers. Torch's antialiasing rounds a few pixels the other way, and that
alone moves the shipped model's maps by several levels.
"""

import math
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

_BITS = 22  # of a weight


def resize_if_tall(image: NDArray[np.uint8], height: int, width: int) -> NDArray[np.uint8]:
    """Call it first. Which axis of a tall image Pillow takes first depends on its release."""
    lost_rows, lost_columns = image.shape[0] - height, image.shape[1] - width
    if lost_rows <= max(2 * lost_columns, 0):
        return image
    return np.asarray(Image.fromarray(image).resize((width, height), Image.Resampling.BILINEAR))


def resize_as_pillow(images: Tensor, height: int, width: int) -> Tensor:
    """From N x H x W x 3 bytes to N x `height` x `width` x 3."""
    across = _resize_rows(images.transpose(1, 2), width).transpose(1, 2)
    return _resize_rows(across, height)


def _resize_rows(images: Tensor, count: int) -> Tensor:
    rows, weights = _taps(images.shape[1], count, images.device)
    sums = (images[:, rows] * weights[:, :, None, None]).sum(2, dtype=torch.int32)
    return ((sums + 2 ** (_BITS - 1)) >> _BITS).clamp_(max=255).to(torch.uint8)


@lru_cache(256)
def _taps(old: int, new: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """For each new row, the old rows under its triangle, and their weights."""
    scale = old / new
    reach = max(scale, 1)
    centres = (np.arange(new)[:, None] + 0.5) * scale
    rows = (centres - reach + 0.5).astype(int).clip(min=0) + np.arange(2 * math.ceil(reach) + 1)
    weights = (1 - np.abs(rows - centres + 0.5) / reach).clip(min=0) * (rows < old)
    weights = (weights / weights.sum(1, keepdims=True) * 2**_BITS + 0.5).astype(np.int32)
    return (
        torch.from_numpy(rows.clip(max=old - 1)).to(device, non_blocking=True),
        torch.from_numpy(weights).to(device, non_blocking=True),
    )
