"""Turns a network's output into an 8-bit map, and stores results beside no input."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.special import expit

from mmrsod.atomic import atomic_write
from mmrsod.errors import UserError


def to_map(seg_logits: NDArray, source: str) -> NDArray[np.uint8]:
    """mmseg's C x H x W `seg_logits` for the picture `source`, as probability times 255.

    One channel already holds the probability; two hold logits.
    """
    if len(seg_logits) > 2:
        raise UserError(f"A saliency map needs 2 classes, but the model has {len(seg_logits)}.")
    probability = seg_logits[0] if len(seg_logits) == 1 else expit(seg_logits[1] - seg_logits[0])
    if np.isnan(probability).any():
        raise UserError(f"The model's output for {source} is not finite. Its weights are broken.")
    return (probability * 255).round().astype(np.uint8)


def write_png(pixels: NDArray[np.uint8], path: Path, inputs: Iterable[str]) -> None:
    """Write a result, unless it would replace or join the `inputs` that it came from."""
    for source in inputs:
        if path.parent.exists() and path.parent.samefile(Path(source).parent):
            raise UserError(
                f"{path.parent} holds the dataset's own files. Write to another folder."
            )
    with atomic_write(path, sync=False) as file:
        Image.fromarray(pixels).save(file, "PNG", compress_level=3)
