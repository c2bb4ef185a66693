"""Converts a network's output to an 8-bit saliency map, and writes and recognises such files."""

import io
import struct
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.PngImagePlugin import PngImageFile, PngInfo

from mmrsod.imaging.folders import get_stem
from mmrsod.outputs import OutputFolder, plan_record
from mmrsod.utils.errors import UserError
from mmrsod.utils.files import digest_of_bytes, digest_of_file, digest_of_location

SOFTWARE_TAG = "Written by mmrsod"  # how the Software tag of every result begins
CLASS_MAP_ENTRY = "content classes"  # in the Software tag of a raster of class indexes
FLIPS = ((), (-1,), (-2,), (-2, -1))  # the flipped axes of each copy that TTA averages


def to_probability(seg_logits: NDArray, source: str) -> NDArray[np.float32]:
    """Convert mmseg's C x H x W `seg_logits` to H x W probabilities.

    One channel already holds the probability; two hold logits. `source` names the image in errors.
    """
    if len(seg_logits) > 2:
        raise UserError(f"A saliency map needs 2 classes, but the model has {len(seg_logits)}.")
    probability = seg_logits[0]
    if len(seg_logits) == 2:
        probability = (1 + np.tanh((seg_logits[1] - seg_logits[0]) / 2)) / 2  # the sigmoid
    if np.isnan(probability).any():
        raise UserError(f"The model's output for {source} is not finite. Its weights are broken.")
    return probability


def to_uint8(probability: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Scale probabilities to 8-bit values, with 255 for a probability of 1."""
    return (probability * 255).round().astype(np.uint8)


def to_map(seg_logits: NDArray, source: str) -> NDArray[np.uint8]:
    """Convert mmseg's C x H x W `seg_logits` to an 8-bit saliency map."""
    return to_uint8(to_probability(seg_logits, source))


def encode_png(
    pixels: NDArray[np.uint8],
    software_tag: str = SOFTWARE_TAG,
    palette: NDArray[np.uint8] | None = None,
) -> bytes:
    """Encode grey values, RGB, or indexes into an N x 3 `palette`, as a PNG with a Software tag."""
    metadata = PngInfo()
    metadata.add_text("Software", software_tag)
    image, content = Image.fromarray(pixels), io.BytesIO()
    if palette is not None:
        image.putpalette(palette.tobytes().ljust(256 * 3, b"\0"))  # in full, to keep 8 bits
    image.save(content, "PNG", compress_level=3, pnginfo=metadata)
    return content.getvalue()


def write_png(
    pixels: NDArray[np.uint8], folder: Path, inputs: Sequence[str], metainfo: Mapping[str, Any]
) -> None:
    """Write a dataset sample's map or visualization as `folder/STEM.png`.

    Args:
        pixels: A grey or RGB array.
        folder: The output folder, which must not be one of the dataset's own.
        inputs: The paths of the sample's image and, if it has one, its mask.
        metainfo: The dataset's `metainfo`.
    """
    dataset_folders = [*(Path(path).parent for path in inputs), *metainfo.get("class_roots", ())]
    if folder.exists() and any(map(folder.samefile, dataset_folders)):
        raise UserError(f"{folder} holds the dataset's own files. Write to another folder.")
    image, content = Path(inputs[0]), encode_png(pixels)
    stem = get_stem(image, with_class=True) if metainfo.get("stems_repeat") else image.stem
    path = folder / f"{stem}.png"
    provenance = dict(input=digest_of_file(image), content=digest_of_bytes(content))
    record = plan_record(path.stem, {path.name: None}, provenance, origin=digest_of_location(image))
    with OutputFolder(path.parent) as output:
        output.write(record, {path.name: content})


def read_software_tag(path: Path) -> str:
    """Return the Software tag of a PNG or TIFF file, or "" for any other or a broken file."""
    if not path.is_file():
        return ""
    # Not `Image.open`, which refuses very large images and TIFFs that it cannot decode.
    with path.open("rb") as file:
        header = file.read(16)
        try:
            if header.startswith(b"\x89PNG"):
                file.seek(0)
                return str(PngImageFile(file).info.get("Software", ""))
            from PIL import TiffImagePlugin  # slow to import

            is_big_tiff = header[2:3] == b"+"
            tags = TiffImagePlugin.ImageFileDirectory_v2(header if is_big_tiff else header[:8])
            file.seek(tags.next)
            tags.load(file)
            return str(tags.get(TiffImagePlugin.SOFTWARE, ""))
        except (OSError, SyntaxError, ValueError, struct.error):  # Pillow's errors for a bad file
            return ""


def is_class_map(path: Path) -> bool:
    """Return whether `predict` wrote this image to hold the class of each pixel of a map."""
    return f"({CLASS_MAP_ENTRY};" in read_software_tag(path)


def refuse_class_map(path: Path) -> None:
    """Raise `UserError` for a raster of class indexes, which would pass for a faint map."""
    if is_class_map(path):
        raise UserError(
            f"{path} holds the class of each pixel, and is not a saliency map. Give the map of "
            "the same name, or its folder."
        )


def is_written_by_mmrsod(path: Path) -> bool:
    """Return whether mmrsod wrote this image, whether or not it has been edited since."""
    return read_software_tag(path).startswith(SOFTWARE_TAG)
