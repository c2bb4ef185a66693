"""Turns a network's output into an 8-bit map, and stores results beside no input."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from scipy.special import expit

from mmrsod.atomic import atomic_write
from mmrsod.errors import UserError

MARK = "Written by mmrsod"  # in each result's metadata
_MARK_WITHIN_BYTES = 2**18


def to_probability(seg_logits: NDArray, source: str) -> NDArray[np.float32]:
    """From mmseg's C x H x W `seg_logits` for the picture `source`.

    One channel already holds the probability; two hold logits.
    """
    if len(seg_logits) > 2:
        raise UserError(f"A saliency map needs 2 classes, but the model has {len(seg_logits)}.")
    probability = seg_logits[0] if len(seg_logits) == 1 else expit(seg_logits[1] - seg_logits[0])
    if np.isnan(probability).any():
        raise UserError(f"The model's output for {source} is not finite. Its weights are broken.")
    return probability


def to_levels(probability: NDArray[np.float32]) -> NDArray[np.uint8]:
    return (probability * 255).round().astype(np.uint8)


def to_map(seg_logits: NDArray, source: str) -> NDArray[np.uint8]:
    return to_levels(to_probability(seg_logits, source))


def write_png(pixels: NDArray[np.uint8], path: Path, inputs: Iterable[str]) -> None:
    """Write a result, unless it would replace or join the `inputs` that it came from."""
    for source in inputs:
        if path.parent.exists() and path.parent.samefile(Path(source).parent):
            raise UserError(
                f"{path.parent} holds the dataset's own files. Write to another folder."
            )
    save_png(pixels, path)


def save_png(pixels: NDArray[np.uint8], path: Path) -> None:
    notes = PngInfo()
    notes.add_text("Software", MARK)
    with atomic_write(path, sync=False) as file:
        Image.fromarray(pixels).save(file, "PNG", compress_level=3, pnginfo=notes)


def is_our_output(path: Path) -> bool:
    """Whether a file is an earlier result, and so may be replaced by a new one."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return MARK.encode() in file.read(_MARK_WITHIN_BYTES)
