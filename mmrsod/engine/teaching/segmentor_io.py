"""Passes pixels and predictions between segmentors that normalise and classify differently."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor


def to_input(segmentor: Any, pixels: Tensor) -> Tensor:
    """From N x 3 x H x W levels, as a pipeline gives them, to what the backbone takes."""
    preprocessor = segmentor.data_preprocessor
    if preprocessor.channel_conversion:
        pixels = pixels.flip(1)
    return (pixels - getattr(preprocessor, "mean", 0)) / getattr(preprocessor, "std", 1)


def to_pixels(segmentor: Any, inputs: Tensor) -> Tensor:
    """Undoes `to_input`."""
    preprocessor = segmentor.data_preprocessor
    pixels = inputs * getattr(preprocessor, "std", 1) + getattr(preprocessor, "mean", 0)
    return pixels.flip(1) if preprocessor.channel_conversion else pixels


def levels_of(output: Any) -> tuple[Tensor, ...]:
    """A backbone's maps. Outside training, some give their last one alone."""
    return (output,) if isinstance(output, Tensor) else tuple(output)


def main_logits(output: Any) -> Tensor:
    """Heads such as `DAHead` and `EncHead` follow their logits with others, for their losses."""
    return output if isinstance(output, Tensor) else output[0]


def class_logits(logits: Tensor, size: torch.Size) -> Tensor:
    """One channel per class, at `size`. A sigmoid of x is the softmax of (0, x)."""
    logits = F.interpolate(
        logits.float(), size, mode="bilinear", antialias=not logits.requires_grad
    )
    return torch.cat([torch.zeros_like(logits), logits], 1) if logits.shape[1] == 1 else logits
