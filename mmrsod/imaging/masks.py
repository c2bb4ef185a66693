"""The one reader of masks: binary, soft-edged or indexed, on the grid of their image."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from mmrsod.imaging.grids import get_grid, resample
from mmrsod.imaging.images import Pixels, load_image
from mmrsod.imaging.mask_values import Layers, luminance, read_layers
from mmrsod.imaging.rasters import Raster
from mmrsod.imaging.sources import Source, open_raster
from mmrsod.utils.errors import UserError, some_of

IGNORE_INDEX = 255  # mmseg's and VOC's, for a pixel that counts in no loss and no metric
MAX_CLASSES = 32
_BLACK = 32  # up to here, which leaves room for JPEG's ringing
_WEAKEST_PAINT = 64
_VIRIDIS_ZERO = (68, 1, 84)  # the background of a mask that matplotlib saved
_VOC_FIRST_COLOURS = [[0, 0, 0], [128, 0, 0], [0, 128, 0], [128, 128, 0]]
_VOC_IGNORE_COLOUR = (224, 224, 192)
_USUAL_FILLS = (254, 9999, 32767, 65535)
_MAX_ID = 2**31 - 2
_SAMPLED_VALUES, _SAMPLES_PER_VALUE = 64, 8


UseOf255: TypeAlias = Literal["ignored", "only object"] | None


class AmbiguousMaskError(UserError):
    """The values are neither ids nor the shades of a soft-edged mask."""


class Mask(NamedTuple):
    foreground: NDArray[np.bool_]  # False where there is no data
    valid: NDArray[np.bool_]


class MaskIds(NamedTuple):
    ids: NDArray  # H x W, 0 for background and where not valid; booleans unless it is indexed
    valid: NDArray[np.bool_]  # False at nodata, at the ignore index and outside the mask's extent
    kind: Literal["binary", "soft", "indexed"]
    use_of_255: UseOf255 = None

    def to_mask(self) -> Mask:
        return Mask(self.ids.astype(bool, copy=False), self.valid)


def read_mask(source: Source) -> NDArray[np.bool_]:
    """Return a mask's foreground as H x W booleans."""
    return load_mask(source).foreground


def load_mask(source: Source, image: "Source | None" = None) -> Mask:
    """Return a mask's foreground and validity. See `load_ids`."""
    return load_mask_ids(source, image).to_mask()


def load_mask_ids(source: Source, image: "Source | None" = None) -> MaskIds:
    """Read a mask, and resample it to the grid of `image` if both are georeferenced."""
    with open_raster(source) as raster:
        mask, grid = decode_mask(raster), None if image is None else get_grid(raster)
    if image is None or grid is None:
        return mask
    with open_raster(image) as raster:
        ids, valid = resample(mask.ids, mask.valid, grid, get_grid(raster))
    return mask._replace(ids=ids, valid=valid)


def check_use_of_255(uses: Mapping[str, UseOf255]) -> None:
    """Refuse masks, by name, that hold only 0 and 255 in a set where 255 is the ignore index."""
    unclear = [name for name, use in uses.items() if use == "only object"]
    if 0 < len(unclear) <= list(uses.values()).count("ignored"):
        raise UserError(
            f"255 is the ignore index in other masks, but would be the object in {some_of(unclear)}"
            ", which use no other id. Declare 255 as nodata, or save their objects as 1."
        )


def decode_mask(raster: Raster) -> MaskIds:
    """Decide whether a mask is binary, soft-edged or indexed, and return its ids."""
    layers, name = read_layers(raster), raster.name
    if not raster.is_lossy and (coloured := _ids_of_colours(raster, layers)):
        return coloured
    levels = _levels_on_black(layers, name)
    if layers.indices is not None and np.ptp(layers.indices) and not levels.any():
        levels = layers.indices  # the palette was left black
    low, top = levels.min(), levels.max()
    if not (low >= 0 and np.isfinite(top)):
        raise UserError(
            f"{name} holds negative or infinite values. Declare them as nodata, or save "
            "the mask as 0/255."
        )
    nonzero = levels > 0
    has_one_level = top == 0 or np.count_nonzero(levels == top) == np.count_nonzero(nonzero)
    if (low == 0 or top == 1) and has_one_level:
        return MaskIds(nonzero, layers.valid, "binary", "only object" if top == 255 else None)
    could_be_ids = layers.values.ndim == 2 and not raster.is_lossy
    if could_be_ids and (grey := _ids_of_greys(levels, layers.valid, name)):
        return grey
    return MaskIds(_threshold(levels, layers.valid, raster), layers.valid, "soft")


def _indexed(ids: NDArray, valid: NDArray[np.bool_], ignored: int | None) -> MaskIds:
    use: UseOf255 = None
    if ignored is not None and (is_ignored := ids == ignored).any():
        valid, use = valid & ~is_ignored, "ignored"
    return MaskIds(
        (ids * valid).astype(np.uint8 if ids.itemsize == 1 else np.int32), valid, "indexed", use
    )


def _used_values(values: NDArray) -> NDArray:
    """Return the distinct values other than 0, in order."""
    flat = values.ravel()
    starts = np.append(flat[0], flat[1:][flat[1:] != flat[:-1]])  # one pixel of each run is enough
    used = np.flatnonzero(np.bincount(starts)) if flat.dtype == np.uint8 else np.unique(starts)
    return used[used > 0].astype(np.float64 if values.dtype.kind == "f" else np.int64)


def are_indices(used: NDArray) -> bool:
    """Return whether sorted values are class numbers or a run of ids, rather than shades."""
    is_run = 2 < len(used) > np.ptp(used) / 2
    return bool(used[-1] <= MAX_CLASSES or is_run)


def _are_apart_from_255(used: NDArray) -> bool:
    """Return False if 255 would continue these sorted ids, or their even spread over the greys."""
    if not used.size or used[-1] == 254:
        return False
    return are_indices(used) or bool(used[0] <= min(MAX_CLASSES, (255 - used[-1]) / 4))


def _ids_of_greys(levels: NDArray, valid: NDArray[np.bool_], name: str) -> MaskIds | None:
    """Return the grey values as ids, or None if they are the shades of soft edges."""
    used = _used_values(levels)
    top, others = used[-1], used[:-1]
    if (used % 1).any():
        return None
    if top > _MAX_ID or (top in _USUAL_FILLS and others.size and others[-1] < top / 4):
        if top > _MAX_ID or _has_flat_regions(levels, others):
            raise _ambiguous(name, f"{top:g} may be an object or a fill value")
        return None
    has_ignore_index = top == IGNORE_INDEX and _are_apart_from_255(others)
    ids = others if has_ignore_index else used
    if levels.min() > 0 and not are_indices(ids):
        return None  # the background may be a dark grey

    if has_ignore_index and others[-1] <= _BLACK:  # or they are specks on the black of 0/255
        is_indexed = np.count_nonzero((levels > 0) & (levels < top)) >= 9
        is_indexed = is_indexed and _has_flat_regions(levels, others, may_be_thin=False)
    elif top <= 8:  # too dark for shades
        is_indexed = True
    else:
        may_be_enlarged = top > 128 and len(used) > 2 and not has_ignore_index
        is_indexed = _has_flat_regions(levels, others, may_be_enlarged=may_be_enlarged)
    return (
        _indexed(levels, valid, IGNORE_INDEX if has_ignore_index else None) if is_indexed else None
    )


def _ids_of_colours(raster: Raster, layers: Layers) -> MaskIds | None:
    """Return palette indices or colours as ids, or None if they must be read by brightness."""
    rgb, alpha, valid, indices = layers
    if rgb.ndim == 2:
        return None
    if indices is not None and _is_background_index_zero(raster, indices):
        assert raster.palette is not None
        used = _used_values(indices)
        is_voc = raster.palette[:4, :3].tolist() == _VOC_FIRST_COLOURS
        if is_voc or len(used) == 1 or _has_flat_regions(indices, used[:-1]):
            if used.tolist() == [IGNORE_INDEX]:
                return MaskIds(indices > 0, valid, "binary", "only object")
            return _indexed(indices, valid, None if 254 in used else IGNORE_INDEX)

    colours = _pack(*np.moveaxis(rgb, 2, 0))
    colours[colours == _pack(*_VIRIDIS_ZERO)] = 0
    if alpha is not None:
        if ((alpha > 0) & (alpha < 255)).any():
            return None
        colours[alpha == 0] = 0
    used = _used_values(colours)
    if len(used) < 2 or not (colours == 0)[valid].any():
        return None
    ignored = int(_pack(*_VOC_IGNORE_COLOUR))
    brightest = np.max([used >> 16, used >> 8 & 255, used & 255], axis=0)
    may_have_specks = brightest.min() <= _BLACK < brightest.max()
    if not _has_flat_regions(colours, used[used != ignored], may_be_thin=not may_have_specks):
        return None
    return _indexed(colours, valid, ignored)


def _pack(red: NDArray | int, green: NDArray | int, blue: NDArray | int) -> NDArray[np.int32]:
    """Return each colour as the number 0xRRGGBB."""
    return np.asarray(red, np.int32) << 16 | np.asarray(green, np.int32) << 8 | blue


def _is_background_index_zero(raster: Raster, indices: NDArray) -> bool:
    """A paint program numbers its colours in any order, so black may have another index."""
    assert raster.palette is not None
    colours = raster.paint(np.append(0, _used_values(indices))[None])[:, 0]
    is_black = (colours[:3].max(axis=0) == 0) | (colours[3] == 0)
    border = np.concatenate([indices[[0, -1]].ravel(), indices[:, [0, -1]].ravel()])
    return bool(is_black[0] or (border == 0).mean() > 0.5)


def _has_flat_regions(
    ids: NDArray, values: NDArray, may_be_thin: bool = True, may_be_enlarged: bool = False
) -> bool:
    """Return whether most of `values` fill regions, as ids do and the shades of an edge do not.

    Each value has the same vote, however many pixels it has.

    Args:
        ids: H x W.
        values: Some of those in `ids`.
        may_be_thin: Also count a point or a line that touches only the background.
        may_be_enlarged: Do not count the blocks of a soft edge that was enlarged pixel by pixel.
    """
    values = values[:: -(-len(values) // _SAMPLED_VALUES) or 1]
    positions = np.flatnonzero((ids > 0) & (ids <= values.max(initial=0).astype(ids.dtype)))
    found = ids.ravel()[positions]
    order = found.argsort(kind="stable")
    starts, ends = (found[order].searchsorted(values, side) for side in ("left", "right"))
    shares = (np.arange(_SAMPLES_PER_VALUE) + 0.5) / _SAMPLES_PER_VALUE
    picked = starts[:, None] + ((ends - starts)[:, None] * shares).astype(np.intp)
    rows, columns = np.unravel_index(positions[order[picked.ravel()]], ids.shape)
    patches = sliding_window_view(np.pad(ids, 4), (9, 9))[rows, columns]

    near = patches[:, 3:6, 3:6]
    is_same = near == near[:, 1:2, 1:2]
    is_flat = sliding_window_view(is_same, (2, 2), (1, 2)).all(axis=(3, 4)).any(axis=(1, 2))
    if may_be_thin:
        is_flat |= (is_same | (near == 0)).all(axis=(1, 2))
    if may_be_enlarged:  # such a block is small, lies below a brighter one, and recurs elsewhere
        centres = patches[:, 4:5, 4:5]
        is_step = ((patches == centres).mean(axis=(1, 2)) < 0.5) & (patches > centres).any(
            axis=(1, 2)
        )
        spread = np.ptp(np.reshape([rows, columns], (2, *picked.shape)), axis=2).min(axis=0)
        is_flat &= ~(is_step & (spread > 9).repeat(_SAMPLES_PER_VALUE))
    return bool(is_flat.sum() > len(is_flat) / 2)


def _threshold(levels: NDArray, valid: NDArray[np.bool_], raster: Raster) -> NDArray[np.bool_]:
    """Return the foreground of a soft-edged mask: above 128 of 255, or half of a darker grey."""
    top, name = levels.max(), raster.name
    if top > 65535:
        raise _ambiguous(name, f"it has several levels, up to {top:g}")
    # Divided, not multiplied, so that 128 * 257 is exactly 128.
    levels = levels * 255 if top <= 1 else levels / 257 if top > 255 else levels
    foreground = levels > 128
    seen = levels[valid]
    if _is_a_photo(seen):
        raise AmbiguousMaskError(
            f"{name} looks like an image, not a mask: most of it is neither black nor "
            "white. Check that the folders of images and masks are not swapped."
        )
    is_unclear = seen.min() > 128 and np.ptp(seen) > _BLACK  # it has no background
    noise = 24 if raster.is_lossy or seen.max() < 192 else 8  # strict with soft white objects
    if (greys := _flat_greys(levels, noise)).size and seen.min() <= _BLACK:
        grey = np.median(greys)
        if np.ptp(greys) <= _BLACK and seen.max() <= grey * 1.5:
            return levels > grey / 2
        is_unclear |= greys.min() <= 128  # classes with soft edges, of which some would be lost
    if is_unclear or not foreground.any() or _holds_class_indices(levels):
        shown = ", ".join(f"{level:g}" for level in np.unique(seen)[:6])
        raise _ambiguous(name, f"its levels ({shown}, ... of 255) may be classes or shades")
    return foreground


def _flat_greys(levels: NDArray, noise: int) -> NDArray:
    """Return the levels of the pixels that lie inside an even area of dark or middle grey."""
    inside = (levels > _BLACK) & (levels <= 160)
    grey_area = np.count_nonzero(inside)
    for _ in range(2):  # erode by 7 x 7, along one axis and then the other
        length = max(len(inside) - 6, 0)
        inside = reduce(np.logical_and, (inside[start:][:length] for start in range(7))).T
    if not inside.any():
        return np.empty(0)
    step = np.count_nonzero(inside) // 4096 + 1
    rows, columns = (found[::step] for found in np.nonzero(inside))
    patches = sliding_window_view(levels, (7, 7))[rows, columns]
    greys = patches[np.ptp(patches, axis=(1, 2)) <= noise, 3, 3]
    # A wide blur is even too, but only at its peaks and saddles.
    return greys if greys.size * step > grey_area / 20 else np.empty(0)


def _ambiguous(name: str, reason: str) -> UserError:
    return AmbiguousMaskError(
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
    """Whether faint classes lie beside a fill, so that a threshold would invert the mask.

    A soft edge also has low levels, but beside middle ones; stray specks are few and apart.
    """
    is_between = (levels > 0) & (levels < levels.max())
    if not is_between.any() or levels[is_between].max() > MAX_CLASSES:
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


def load_pair(image: str, mask: str, bands: Sequence[int] | None) -> tuple[Pixels, Mask]:
    """Return an image and its mask on the same grid. The mask is valid only where the image is."""
    pixels, (foreground, valid) = load_image(image, bands), load_mask(mask, image)
    if valid.shape != pixels.valid.shape:
        raise UserError(f"{mask} and {image} differ in size. Make them equal.")
    valid = valid & pixels.valid
    return pixels, Mask(foreground & valid, valid)


load_ids = load_mask_ids  # SHIM
ids_of = decode_mask  # SHIM
