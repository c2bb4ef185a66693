"""The one picture reader and the one mask reader."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from PIL.ExifTags import Base

from mmrsod.errors import UserError

MAX_PIXELS = 8192 * 8192
LEAST_16_BIT_PEAK = 4096
_SIXTEEN_BITS = "mmrsod_16_bits"
# Named, because Pillow would otherwise hand a PostScript file to Ghostscript, whatever its suffix.
_FORMATS = ("PNG", "JPEG", "BMP", "TIFF", "WEBP", "GIF", "PPM", "JPEG2000")


def open_picture(path: str | Path) -> Image.Image:
    """Decode a file, turned upright as a viewer would show it."""
    try:
        with Image.open(path, formats=_FORMATS) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise UserError(
                    f"{path} is {picture.width} x {picture.height}, past the limit of "
                    f"{MAX_PIXELS:,} pixels. Cut it into tiles or shrink it."
                )
            tags = getattr(picture, "tag_v2", {})
            is_planar = tags.get(Base.PlanarConfiguration) == 2
            if is_planar and tags.get(Base.BitsPerSample, ())[:2] == (16, 16):
                raise ValueError("Pillow garbles 16-bit bands that are stored one after another")
            # Pillow keeps only the upper 8 bits of colour, and then no trace that there were 16.
            picture.info[_SIXTEEN_BITS] = bool(re.search(r";16[BLN]", str(picture.tile[:1])))
            ImageOps.exif_transpose(picture, in_place=True)
            return picture
    except UserError:
        raise
    except Exception as error:  # a damaged file fails in many ways
        raise UserError(f"{path} cannot be read ({error}). Replace or remove it.") from error


def _is_deep(picture: Image.Image) -> bool:
    """Whether it has over 8 bits per pixel, which Pillow's `convert` would clip, not scale."""
    return picture.mode[0] in "IF"


def read_image(path: str | Path) -> NDArray[np.uint8]:
    """Return a picture as H x W x 3 RGB. 16-bit files are scaled from their full range."""
    return rgb_of(open_picture(path), path)


def rgb_of(picture: Image.Image, path: str | Path) -> NDArray[np.uint8]:
    is_16_bit = _is_deep(picture) or picture.info.get(_SIXTEEN_BITS)
    if _is_deep(picture):
        values = np.asarray(picture)
        if picture.mode == "F" or values.min() < 0 or values.max() > 65535:
            raise UserError(f"{path} has no known brightness range. Save it as 8-bit or 16-bit.")
        picture = Image.fromarray((values >> 8).astype(np.uint8))
    pixels = np.array(picture.convert("RGB"))
    if is_16_bit:
        check_range_is_used(pixels, path)
    return pixels


def check_range_is_used(pixels: NDArray[np.uint8], path: str | Path) -> None:
    """Refuse a sensor's 12 bits or fewer in a 16-bit picture, which would be all but black."""
    if pixels.max() < LEAST_16_BIT_PEAK >> 8:
        raise UserError(
            f"{path} has 16 bits but no value reaches {LEAST_16_BIT_PEAK}, so its brightness range "
            "is unknown. Stretch it to 8 or 16 bits."
        )


def read_mask(path: str | Path) -> NDArray[np.bool_]:
    """Return a mask's foreground as H x W booleans, however the file encodes it.

    Zero and one other level: that level is foreground. More levels: those above 128 of 255 are.
    """
    levels = _mask_levels(open_picture(path), path)
    low, top = levels.min(), levels.max()
    if not (low >= 0 and np.isfinite(top)):
        raise UserError(f"{path} holds negative or undefined values. Save the mask as 0/255.")
    nonzero = levels > 0
    if (low == 0 or top == 1) and np.array_equal(nonzero, (levels == top) & nonzero):
        return nonzero

    # Divided, not multiplied, so that 128 * 257 is exactly 128.
    levels = levels * 255 if top <= 1 else levels / 257 if top > 255 else levels
    foreground = levels > 128
    class_indices = low <= 1 and top == 255 and _holds_class_indices(levels)
    if class_indices or not foreground.any():
        shown = ", ".join(f"{level:g}" for level in np.unique(levels)[:6])
        raise UserError(
            f"{path} is ambiguous as a mask: its levels ({shown}, ... of 255) may be classes or "
            "shades. Save it with 0 for background and 255 for objects."
        )
    return foreground


def _holds_class_indices(levels: NDArray) -> bool:
    """Whether it follows mmseg's convention (0, 1, ... and 255 to ignore), which would invert.

    A soft edge also has low levels, but beside middle ones; stray specks are too few to matter.
    """
    between = levels[(levels > 0) & (levels < 255)]
    return between.size > 0.001 * levels.size and bool(between.max() <= 2)


def _mask_levels(picture: Image.Image, path: str | Path) -> NDArray:
    """One brightness per pixel, as seen on a black ground."""
    if _is_deep(picture) or picture.mode == "L":
        return np.asarray(picture)
    rgba = picture.convert("RGBA")
    *channels, alpha = map(np.asarray, rgba.split())
    strongest = np.maximum.reduce(channels)
    # Paint (red, say) counts at full strength; a tinted grey edge by its luminance, as is usual.
    is_paint = np.minimum.reduce(channels) < strongest // 2
    strongest[strongest == 128] = 255  # the VOC palette's colours
    colour = np.where(is_paint, strongest, np.asarray(rgba.convert("L")))
    if alpha.min() == 255:
        if picture.mode == "P" and colour.min() == colour.max() and np.ptp(np.asarray(picture)):
            raise UserError(
                f"{path} is ambiguous as a mask: its palette colours are equally bright. "
                "Save it with 0 for background and 255 for objects."
            )
        return colour
    on_black = (colour * (alpha / 255)).round().astype(np.uint8)
    if on_black.any():
        return on_black
    # Black paint on a clear ground shows only in the alpha, and an unused alpha may be all zero.
    return alpha if np.ptp(alpha) or not np.ptp(colour) else colour
