"""Turns a network's output into an 8-bit map, and stores results beside no input."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from mmrsod.atomic import atomic_write
from mmrsod.errors import UserError

MARK = "Written by mmrsod"  # in each result's metadata
_MARK_WITHIN_BYTES = 2**18
FLIPS = ((), (-1,), (-2,), (-2, -1))  # the axes of each view that TTA averages


def to_probability(seg_logits: NDArray, source: str) -> NDArray[np.float32]:
    """From mmseg's C x H x W `seg_logits` for the picture `source`.

    One channel already holds the probability; two hold logits.
    """
    if len(seg_logits) > 2:
        raise UserError(f"A saliency map needs 2 classes, but the model has {len(seg_logits)}.")
    probability = seg_logits[0]
    if len(seg_logits) == 2:
        probability = (1 + np.tanh((seg_logits[1] - seg_logits[0]) / 2)) / 2  # the sigmoid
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
    check_is_ours(path)
    save_png(pixels, path)


def save_png(pixels: NDArray[np.uint8], path: Path, mark: str = MARK) -> None:
    notes = PngInfo()
    notes.add_text("Software", mark)
    with atomic_write(path, sync=False) as file:
        Image.fromarray(pixels).save(file, "PNG", compress_level=3, pnginfo=notes)


def mark_for(source: Path) -> str:
    """A mark that tells one input's results from another's, without giving its path away."""
    return f"{MARK} for {hashlib.sha256(bytes(source.resolve())).hexdigest()[:16]}"


def mark_in(path: Path) -> str | None:
    """The mark of an earlier result; None for any other file."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        found = re.search(rb"%s( for \w{16})?" % MARK.encode(), file.read(_MARK_WITHIN_BYTES))
    return found[0].decode() if found else None


def check_is_ours(path: Path) -> None:
    if path.exists() and not mark_in(path):
        raise UserError(
            f"A result would replace {path}, which mmrsod did not write. Move that file, or write "
            "to another folder."
        )
