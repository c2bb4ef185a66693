"""Convert the pixels of a mask or saliency map to grey values, and threshold a soft-edged mask."""

from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

from mmrsod.imaging.rasters import Raster, border_pixels, check_fits_in_memory
from mmrsod.utils.errors import UserError

MAX_CLASSES = 32
MAX_BLACK = 32  # values up to this count as black, which allows for JPEG ringing
VIRIDIS_ZERO = (68, 1, 84)  # the background of a mask that was saved by matplotlib
_MIN_COLOUR_STRENGTH = 64
_MAX_MIDDLE_GREY = 160
_FLAT_PATCH_SIZE = 7
_MAX_FLAT_PATCHES = 4096


class AmbiguousMaskError(UserError):
    """A mask's values are neither ids nor the shades of soft edges."""


def ambiguous_mask_error(name: str, reason: str) -> AmbiguousMaskError:
    """Return the error for a mask that could be read in more than one way."""
    return AmbiguousMaskError(
        f"{name} is ambiguous as a mask: {reason}. Save it with 0 for background and 255 for "
        "objects, and declare any value to ignore as nodata."
    )


class Layers(NamedTuple):
    """The pixels of a mask or saliency map, split into values, alpha and validity."""

    values: NDArray  # H x W as stored if grey, and otherwise 8-bit H x W x 3; 0 at nodata
    alpha: NDArray[np.uint8] | None  # None if every pixel is opaque
    valid: NDArray[np.bool_]
    indices: NDArray | None = None  # H x W palette indices, if the values came from a palette


def read_layers(raster: Raster) -> Layers:
    """Read a whole grey, RGB or palette raster, with or without alpha."""
    check_fits_in_memory(raster.name, raster.shape)
    count = len(raster.bands)
    has_alpha = count == 4 or (count == 2 and raster.alpha_index == 2)
    colour_count = count - has_alpha
    if colour_count not in (1, 3):
        raise UserError(f"{raster.name} has {count} bands. Save a mask or a map with one band.")

    values, band_valid = raster.read(range(1, count + 1))
    if any(band_valid.strides):
        valid = np.logical_or.reduce(band_valid[:colour_count])
    else:  # NumPy is slow to reduce a broadcast array
        valid = np.full(raster.shape, band_valid[0, 0, 0])
    if raster.bands[0].nodata == 0:  # GIS tools often declare the background as nodata
        valid |= values[0] == 0
    if values.dtype.kind == "f":
        valid &= ~np.isnan(values).any(axis=0)

    indices = None
    if raster.palette is not None and count == 1:
        indices = np.where(valid, values[0], 0)
        values, has_alpha = raster.apply_palette(indices), True
    elif values.dtype == bool:
        values = values * np.uint8(255)

    alpha = None
    if has_alpha:
        values, alpha = values[:-1], _channels_to_8_bits(values[-1])
        alpha = np.where(valid, alpha, np.uint8(255))
        if alpha.min() == 255:
            alpha = None
        elif _alpha_marks_nodata(raster, values, alpha):
            valid, alpha = valid & (alpha > 0), None

    if not valid.all():
        values = np.where(valid, values, values.dtype.type(0))
    is_grey = len(values) == 1 or (values[1:] == values[0]).all()
    values = values[0] if is_grey else np.moveaxis(_channels_to_8_bits(values), 0, 2)
    return Layers(values, alpha, valid, indices)


def _alpha_marks_nodata(raster: Raster, values: NDArray, alpha: NDArray[np.uint8]) -> bool:
    """Return whether transparent pixels are nodata, as in a warped raster, and not background.

    A warped raster has an opaque black background, whereas a drawing has a transparent one.
    """
    has_opaque_black = bool((~values.any(axis=0) & (alpha == 255)).any())
    return has_opaque_black and raster.georeference is not None


def _channels_to_8_bits(values: NDArray) -> NDArray[np.uint8]:
    """Convert colour or alpha channels of any dtype to 8 bits."""
    if values.dtype == np.uint8:
        return values
    values = np.nan_to_num(values.astype(np.float64)).clip(0, 65535)
    return scale_to_8_bits(values, is_0_to_1=values.max() <= 1)


def scale_to_8_bits(values: NDArray, is_0_to_1: bool) -> NDArray[np.uint8]:
    """Convert values from the range 0-1, 0-255 or 0-65535 to 8 bits."""
    if is_0_to_1:
        factor = 255.0
    elif values.max() <= 255:  # 8-bit values in a wider dtype
        factor = 1.0
    else:
        factor = 1 / 257
    return np.rint(values * factor).clip(0, 255).astype(np.uint8)


def luminance(rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Convert H x W x 3 RGB to grey, as Pillow does."""
    return np.asarray(Image.fromarray(rgb).convert("L"))


def mask_to_grey(layers: Layers, name: str) -> NDArray:
    """Return a mask's H x W grey values, as it would appear on a black background."""
    grey, alpha = layers.values, layers.alpha
    if grey.ndim == 3:
        grey = _colours_to_grey(grey, name, has_transparency=alpha is not None)
    if alpha is None:
        return grey
    on_black = grey * (alpha / 255)
    if grey.dtype.kind != "f":
        on_black = on_black.round().astype(grey.dtype)
    if on_black.any():
        return on_black
    # Black objects on a transparent background show only in the alpha. But an alpha channel that
    # is all zero, over varying values, is simply unused.
    return alpha if np.ptp(alpha) or not np.ptp(grey) else grey


def _colours_to_grey(rgb: NDArray[np.uint8], name: str, has_transparency: bool) -> NDArray:
    """Convert a coloured mask to grey, in which a saturated colour such as red becomes white."""
    red, green, blue = channels = list(np.moveaxis(rgb, 2, 0).copy())
    strength = np.maximum.reduce(channels)
    strength[(red == VIRIDIS_ZERO[0]) & (green == VIRIDIS_ZERO[1]) & (blue == VIRIDIS_ZERO[2])] = 0
    is_saturated = np.minimum.reduce(channels) < strength // 2
    grey = np.where(is_saturated, strength, np.minimum(luminance(rgb), strength))

    is_one_colour = all(np.ptp(channel) <= MAX_BLACK for channel in channels)
    has_black_background = has_transparency or bool((strength <= MAX_BLACK).any())
    if not (has_black_background or is_one_colour):
        if is_saturated.any() and (border_pixels(grey) >= 128).mean() > 0.5:
            raise ambiguous_mask_error(name, "it has several colours and no black background")
        return grey

    # Scale reds, greens and blues separately, so that the most common strength of each is 255.
    for channel in channels:
        has_this_hue = is_saturated & (channel == strength)
        strengths = strength[has_this_hue & (strength >= _MIN_COLOUR_STRENGTH)]
        if strengths.size and (has_black_background or strengths.min() >= 128):
            scaled = strength[has_this_hue] * (255 / np.bincount(strengths).argmax())
            grey[has_this_hue] = scaled.round().clip(0, 255)
    return grey


def threshold_soft_mask(
    grey: NDArray, valid: NDArray[np.bool_], raster: Raster
) -> NDArray[np.bool_]:
    """Return the foreground of a soft-edged mask.

    The threshold is 128 of 255, or half the objects' value if they are all one darker grey.
    """
    maximum, name = grey.max(), raster.name
    if maximum > 65535:
        raise ambiguous_mask_error(name, f"it has several values, up to {maximum:g}")
    if maximum <= 1:
        grey = grey * 255
    elif maximum > 255:
        grey = grey / 257  # a division, so that 128 * 257 gives exactly 128
    foreground = grey > 128
    values = grey[valid]
    if _looks_like_photo(values):
        raise AmbiguousMaskError(
            f"{name} looks like an image, not a mask: most of it is neither black nor "
            "white. Check that the folders of images and masks are not swapped."
        )

    is_ambiguous = values.min() > 128 and np.ptp(values) > MAX_BLACK  # there is no background
    # A low tolerance keeps the soft edges of white objects from counting as flat grey.
    tolerance = 24 if raster.is_lossy or values.max() < 192 else 8
    flat_greys = _find_flat_greys(grey, tolerance)
    if flat_greys.size and values.min() <= MAX_BLACK:
        object_grey = np.median(flat_greys)
        if np.ptp(flat_greys) <= MAX_BLACK and values.max() <= object_grey * 1.5:
            return grey > object_grey / 2
        is_ambiguous |= flat_greys.min() <= 128  # the threshold would drop the darker classes
    if is_ambiguous or not foreground.any() or _has_class_indices(grey):
        examples = ", ".join(f"{value:g}" for value in np.unique(values)[:6])
        reason = f"its values ({examples}, ... of 255) may be classes or shades"
        raise ambiguous_mask_error(name, reason)
    return foreground


def _find_flat_greys(grey: NDArray, tolerance: int) -> NDArray:
    """Return a sample of the values inside flat areas of dark or middle grey."""
    size = _FLAT_PATCH_SIZE
    is_grey = (grey > MAX_BLACK) & (grey <= _MAX_MIDDLE_GREY)
    eroded = is_grey
    for _ in range(2):  # erode along one axis and then the other, without importing SciPy
        length = max(len(eroded) - size + 1, 0)
        eroded = reduce(np.logical_and, (eroded[start:][:length] for start in range(size))).T
    if not eroded.any():
        return np.empty(0)

    step = np.count_nonzero(eroded) // _MAX_FLAT_PATCHES + 1
    rows, columns = (positions[::step] for positions in np.nonzero(eroded))
    patches = sliding_window_view(grey, (size, size))[rows, columns]
    is_flat = np.ptp(patches, axis=(1, 2)) <= tolerance
    centres = patches[is_flat, size // 2, size // 2]
    # A wide blur is also flat, but only in the small areas around its peaks and saddles.
    return centres if centres.size * step > np.count_nonzero(is_grey) / 20 else np.empty(0)


def _looks_like_photo(values: NDArray) -> bool:
    """Return whether most values are varied greys rather than black or white."""
    greys = values[(values > 8) & (values < 247)].astype(np.uint8)
    if greys.size <= values.size / 2:
        return False
    counts = np.bincount(greys)
    return bool(np.count_nonzero(counts) > 8 and counts.max() < values.size / 2)


def _has_class_indices(grey: NDArray) -> bool:
    """Return whether small class indices occur beside a large fill value.

    Thresholding would invert such a mask. Soft edges also have small values, but together with
    middle ones, and stray specks are few and scattered.
    """
    between = (grey > 0) & (grey < grey.max())
    if not between.any() or grey[between].max() > MAX_CLASSES:
        return False
    fills_2x2_block = between[1:, 1:] & between[1:, :-1] & between[:-1, 1:] & between[:-1, :-1]
    return bool(between.mean() > 0.001 or fills_2x2_block.sum() >= 4)
