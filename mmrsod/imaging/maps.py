"""Turns a network's output into an 8-bit map, and stores results beside no input."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from mmrsod.imaging.pairing import stem_of
from mmrsod.utils.digests import digest_of_bytes, digest_of_file, digest_of_location
from mmrsod.utils.errors import UserError
from mmrsod.utils.outputs import OutputFolder
from mmrsod.utils.records import Result

MARK = "Written by mmrsod"  # in each result's metadata
_MARK_WITHIN_BYTES = 2**18
FLIPS = ((), (-1,), (-2,), (-2, -1))  # the axes of each view that TTA averages


def to_probability(seg_logits: NDArray, source: str) -> NDArray[np.float32]:
    """From mmseg's C x H x W `seg_logits` for the image `source`.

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


def encode_png(pixels: NDArray[np.uint8], mark: str = MARK) -> bytes:
    notes, content = PngInfo(), io.BytesIO()
    notes.add_text("Software", mark)
    Image.fromarray(pixels).save(content, "PNG", compress_level=3, pnginfo=notes)
    return content.getvalue()


def write_png(
    pixels: NDArray[np.uint8], folder: Path, inputs: Sequence[str], metainfo: Mapping[str, Any]
) -> None:
    """Write what was made of an image and its mask, unless it would join their folders.

    `metainfo` is their dataset's.
    """
    for home in *(Path(source).parent for source in inputs), *metainfo.get("class_roots", ()):
        if folder.exists() and folder.samefile(home):
            raise UserError(f"{folder} holds the dataset's own files. Write to another folder.")
    image, content = Path(inputs[0]), encode_png(pixels)
    stem = stem_of(image, with_class=True) if metainfo.get("stems_repeat") else image.stem
    path = folder / f"{stem}.png"
    provenance = dict(input=digest_of_file(image), content=digest_of_bytes(content))
    result = Result(path.stem, {path.name: None}, provenance, digest_of_location(image))
    with OutputFolder(path.parent) as output:
        output.write(result, {path.name: content})


def is_marked(path: Path) -> bool:
    """Whether it began as a result, edited since or not."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return MARK.encode() in file.read(_MARK_WITHIN_BYTES)
