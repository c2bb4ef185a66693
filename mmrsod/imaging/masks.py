"""The one reader of masks, however a file encodes its objects."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mmrsod.imaging.layers import Layers, luminance, read_layers
from mmrsod.imaging.rasters import Raster
from mmrsod.imaging.sources import Source, open_raster
from mmrsod.utils.errors import UserError

_BLACK = 32  # up to here, which leaves room for JPEG's ringing
_WEAKEST_PAINT = 64
_MOST_CLASSES = 32
_VIRIDIS_ZERO = (68, 1, 84)  # the background of a mask that matplotlib saved


class Mask(NamedTuple):
    foreground: NDArray[np.bool_]  # False where there is no data
    valid: NDArray[np.bool_]


def read_mask(source: Source) -> NDArray[np.bool_]:
    """A mask's foreground as H x W booleans."""
    return load_mask(source).foreground


def load_mask(source: Source) -> Mask:
    with open_raster(source) as raster:
        return mask_of(raster)


def mask_of(raster: Raster) -> Mask:
    """Zero and one other level: that level is foreground. More levels: those above 128 of 255."""
    layers = read_layers(raster)
    levels = _levels_on_black(layers, raster.name)
    low, top = levels.min(), levels.max()
    if not (low >= 0 and np.isfinite(top)):
        raise UserError(
            f"{raster.name} holds negative or infinite values. Declare them as nodata, or save "
            "the mask as 0/255."
        )
    nonzero = levels > 0
    has_one_level = top == 0 or np.count_nonzero(levels == top) == np.count_nonzero(nonzero)
    if (low == 0 or top == 1) and has_one_level:
        return Mask(nonzero, layers.valid)

    if top > 65535:
        raise _ambiguous(raster.name, f"it has several levels, up to {top:g}")
    # Divided, not multiplied, so that 128 * 257 is exactly 128.
    levels = levels * 255 if top <= 1 else levels / 257 if top > 255 else levels
    foreground = levels > 128
    seen = levels[layers.valid]
    if _is_a_photo(seen):
        raise UserError(
            f"{raster.name} looks like an image, not a mask: most of it is neither black nor "
            "white. Check that the folders of images and masks are not swapped."
        )
    has_no_background = seen.min() > 128 and np.ptp(seen) > _BLACK
    if has_no_background or not foreground.any() or _holds_class_indices(levels):
        shown = ", ".join(f"{level:g}" for level in np.unique(seen)[:6])
        raise _ambiguous(raster.name, f"its levels ({shown}, ... of 255) may be classes or shades")
    return Mask(foreground, layers.valid)


def _ambiguous(name: str, reason: str) -> UserError:
    return UserError(
        f"{name} is ambiguous as a mask: {reason}. Save it with 0 for background and 255 for "
        "objects, and declare any value to ignore as nodata."
    )


def _is_a_photo(levels: NDArray) -> bool:
    middle = levels[(levels > 8) & (levels < 247)].astype(np.uint8)
    if middle.size <= levels.size / 2:
        return False
    counts = np.bincount(middle)
    return bool(np.count_nonzero(counts) > 8 and counts.max() < levels.size / 2)


def _holds_class_indices(levels: NDArray) -> bool:
    """Whether faint classes lie beside a fill, as in mmseg's 0, 1 and 255, which would invert.

    A soft edge also has low levels, but beside middle ones; stray specks are few and apart.
    """
    is_between = (levels > 0) & (levels < levels.max())
    if not is_between.any() or levels[is_between].max() > _MOST_CLASSES:
        return False
    is_solid = is_between[1:, 1:] & is_between[1:, :-1] & is_between[:-1, 1:] & is_between[:-1, :-1]
    return bool(is_between.mean() > 0.001 or is_solid.sum() >= 4)


def _levels_on_black(layers: Layers, name: str) -> NDArray:
    """One brightness per pixel, as seen on a black ground."""
    levels, alpha = layers.values, layers.alpha
    if levels.ndim == 3:
        levels = _levels_of_colours(levels, name, has_clear_ground=alpha is not None)
    if alpha is None:
        return levels
    on_black = levels * (alpha / 255)
    on_black = on_black if levels.dtype.kind == "f" else on_black.round().astype(levels.dtype)
    if on_black.any():
        return on_black
    # Black paint on a clear ground shows only in the alpha, and an unused alpha may be all zero.
    return alpha if np.ptp(alpha) or not np.ptp(levels) else levels


def _levels_of_colours(rgb: NDArray[np.uint8], name: str, has_clear_ground: bool) -> NDArray:
    """Paint (red, say) counts at its full strength; a tinted grey edge by its luminance."""
    red, green, blue = channels = list(np.moveaxis(rgb, 2, 0).copy())
    strongest = np.maximum.reduce(channels)
    strongest[(red == _VIRIDIS_ZERO[0]) & (green == 1) & (blue == _VIRIDIS_ZERO[2])] = 0
    is_paint = np.minimum.reduce(channels) < strongest // 2
    levels = np.where(is_paint, strongest, np.minimum(luminance(rgb), strongest))

    is_flat = all(np.ptp(channel) <= _BLACK for channel in channels)
    has_black_ground = has_clear_ground or bool((strongest <= _BLACK).any())
    if has_black_ground or is_flat:
        for channel in channels:
            is_this_paint = is_paint & (channel == strongest)
            strengths = strongest[is_this_paint & (strongest >= _WEAKEST_PAINT)]
            if strengths.size and (has_black_ground or strengths.min() >= 128):
                scaled = strongest[is_this_paint] * (255 / np.bincount(strengths).argmax())
                levels[is_this_paint] = scaled.round().clip(0, 255)
        return levels
    border = np.concatenate([levels[[0, -1]].ravel(), levels[:, [0, -1]].ravel()])
    if is_paint.any() and (border >= 128).mean() > 0.5:
        raise _ambiguous(name, "it has several colours and no black background")
    return levels
