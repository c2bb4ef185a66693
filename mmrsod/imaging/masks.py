"""Read ground-truth masks, for training and scoring alike.

A mask is one of three kinds, which `decode_mask` tells apart by its values:

- binary: background and one other value;
- indexed: each grey value, palette index or colour is the id of a class or an instance;
- soft: the values between black and white are the shades of anti-aliased or compressed edges.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from mmrsod.imaging.grids import get_grid, resample
from mmrsod.imaging.images import Pixels, load_image
from mmrsod.imaging.mask_values import (
    MAX_BLACK,
    MAX_CLASSES,
    VIRIDIS_ZERO,
    AmbiguousMaskError,
    Layers,
    ambiguous_mask_error,
    mask_to_grey,
    read_layers,
    threshold_soft_mask,
)
from mmrsod.imaging.rasters import Raster, border_pixels
from mmrsod.imaging.sources import Source, open_raster
from mmrsod.utils.errors import UserError, some_of

IGNORE_INDEX = 255  # as in mmseg and Pascal VOC: the pixel counts in no loss and no metric
_VOC_FIRST_COLOURS = [[0, 0, 0], [128, 0, 0], [0, 128, 0], [128, 128, 0]]
_VOC_IGNORE_COLOUR = (224, 224, 192)
_COMMON_FILL_VALUES = (254, 9999, 32767, 65535)
_MAX_ID = 2**31 - 2
_MAX_SAMPLED_VALUES = 64
_SAMPLES_PER_VALUE = 8

UseOf255: TypeAlias = Literal["ignored", "only object"] | None


class Mask(NamedTuple):
    """A binary mask with its validity, both H x W."""

    foreground: NDArray[np.bool_]  # False at nodata
    valid: NDArray[np.bool_]


class MaskIds(NamedTuple):
    """A mask that keeps its class or instance ids."""

    ids: NDArray  # H x W, 0 for background and invalid pixels; boolean unless the mask is indexed
    valid: NDArray[np.bool_]  # False at nodata, at the ignore index and outside the mask's extent
    kind: Literal["binary", "soft", "indexed"]
    use_of_255: UseOf255 = None

    def to_mask(self) -> Mask:
        """Return the binary mask in which every id is foreground."""
        return Mask(self.ids.astype(bool, copy=False), self.valid)


def read_mask(source: Source) -> NDArray[np.bool_]:
    """Read the foreground of a binary, soft-edged or indexed mask.

    Args:
        source: A path, an open rasterio dataset, a Pillow image or an array.

    Returns:
        An H x W boolean array, which is False at background, nodata and ignored pixels.
    """
    return load_mask(source).foreground


def load_mask(source: Source, image: "Source | None" = None) -> Mask:
    """Read a mask's foreground and validity. `image` is as for `load_mask_ids`."""
    return load_mask_ids(source, image).to_mask()


def load_mask_ids(
    source: Source, image: "Source | None" = None, require_background: bool = True
) -> MaskIds:
    """Read a mask's ids, resampled to the grid of `image` if both are georeferenced.

    `require_background` is as for `decode_mask`.
    """
    with open_raster(source) as raster:
        mask = decode_mask(raster, require_background)
        grid = None if image is None else get_grid(raster)
    if image is None or grid is None:
        return mask
    with open_raster(image) as raster:
        ids, valid = resample(mask.ids, mask.valid, grid, get_grid(raster))
    return mask._replace(ids=ids, valid=valid)


def load_pair(image: str, mask: str, bands: Sequence[int] | None) -> tuple[Pixels, Mask]:
    """Read an image and its mask on the same grid. The mask is valid only where the image is."""
    pixels = load_image(image, bands)
    foreground, valid = load_mask(mask, image)
    if valid.shape != pixels.valid.shape:
        raise UserError(f"{mask} and {image} differ in size. Make them equal.")
    valid = valid & pixels.valid
    return pixels, Mask(foreground & valid, valid)


def check_use_of_255(uses: Mapping[str, UseOf255]) -> None:
    """Refuse masks that hold only 0 and 255 in a dataset where 255 is the ignore index.

    Args:
        uses: `MaskIds.use_of_255` for each mask's name.
    """
    ambiguous = [name for name, use in uses.items() if use == "only object"]
    if 0 < len(ambiguous) <= list(uses.values()).count("ignored"):
        raise UserError(
            "255 is the ignore index in other masks, but would be the object in "
            f"{some_of(ambiguous)}, which use no other id. Declare 255 as nodata, or save their "
            "objects as 1."
        )


def decode_mask(raster: Raster, require_background: bool = True) -> MaskIds:
    """Read an open raster as a mask.

    Args:
        raster: A binary, indexed or soft-edged mask.
        require_background: Refuse an indexed mask without any 0, in which one of the ids probably
            means background. Pass False if the user has said which ids are objects.
    """
    mask = _decode_unless_soft(raster)
    if mask.kind == "soft":
        return mask._replace(ids=threshold_soft_mask(mask.ids, mask.valid, raster))
    if require_background and mask.kind == "indexed":
        ids = mask.ids[mask.valid]
        lies_inside_one_object = not mask.use_of_255 and (ids == ids[:1]).all()
        if ids.all() and not lies_inside_one_object:
            raise ambiguous_mask_error(raster.name, "it has no 0, so any id may be the background")
    return mask


def decode_if_mask(raster: Raster) -> MaskIds | None:
    """Return the ids of a mask of flat regions, or None for what may be a saliency map."""
    try:
        mask = _decode_unless_soft(raster)
    except AmbiguousMaskError:
        return None
    if mask.kind == "soft" or (mask.kind == "indexed" and mask.ids.all()):
        return None
    if mask.kind == "binary" or mask.ids.max() <= 1:
        return mask
    is_flat = _has_flat_regions(mask.ids, _distinct_nonzero(mask.ids))
    return mask if is_flat and _has_sharp_edges(mask.ids) else None


def _has_sharp_edges(ids: NDArray) -> bool:
    """Return whether many edges skip a value. A faint map is flat too, but rises in steps of 1."""
    edges = jumps = 0
    for first, second in (ids[1:], ids[:-1]), (ids[:, 1:], ids[:, :-1]):
        differs = first != second
        high = np.maximum(first[differs], second[differs])
        low = np.minimum(first[differs], second[differs])
        edges += int((high > 1).sum())  # an edge between 0 and 1 is evidence of neither
        jumps += int((high - low > 1).sum())
    return bool(jumps > edges / 3)


def _decode_unless_soft(raster: Raster) -> MaskIds:
    """Decide whether a mask is binary, indexed or soft. Return its ids, or a soft one's greys."""
    layers = read_layers(raster)
    if not raster.is_lossy and layers.values.ndim == 3:
        mask = _decode_palette_ids(raster, layers) or _decode_colour_ids(layers)
        if mask:
            return mask

    grey = mask_to_grey(layers, raster.name)
    if layers.indices is not None and np.ptp(layers.indices) and not grey.any():
        grey = layers.indices  # the whole palette is black
    minimum, maximum = grey.min(), grey.max()
    if not (minimum >= 0 and np.isfinite(maximum)):
        raise UserError(
            f"{raster.name} holds negative or infinite values. Declare them as nodata, or save "
            "the mask as 0/255."
        )
    nonzero = grey > 0
    has_one_value = maximum == 0 or np.count_nonzero(grey == maximum) == np.count_nonzero(nonzero)
    if (minimum == 0 or maximum == 1) and has_one_value:
        return MaskIds(nonzero, layers.valid, "binary", "only object" if maximum == 255 else None)

    if not raster.is_lossy and layers.values.ndim == 2:
        mask = _decode_grey_ids(grey, layers.valid, raster.name)
        if mask:
            return mask
    return MaskIds(grey, layers.valid, "soft")


def _decode_grey_ids(grey: NDArray, valid: NDArray[np.bool_], name: str) -> MaskIds | None:
    """Return the grey values as ids, or None if they are the shades of soft edges."""
    values = _distinct_nonzero(grey)
    if (values % 1).any():
        return None
    maximum, lower_values = values[-1], values[:-1]
    # Among instance ids of more than 8 bits, 254 and 255 are ids like any other.
    is_ordinary_id = grey.itemsize > 1 and maximum <= 255 and (lower_values > MAX_CLASSES).any()
    is_far_above_others = lower_values.size and lower_values[-1] < maximum / 4
    may_be_fill = maximum in _COMMON_FILL_VALUES and is_far_above_others and not is_ordinary_id
    if maximum > _MAX_ID or (may_be_fill and _has_flat_regions(grey, lower_values)):
        raise ambiguous_mask_error(name, f"{maximum:g} may be an object or a fill value")
    if may_be_fill:
        return None

    has_ignore_index = (
        maximum == IGNORE_INDEX and not is_ordinary_id and _is_255_separate(lower_values)
    )
    if grey.min() > 0 and not are_indices(lower_values if has_ignore_index else values):
        return None  # the background may be a dark grey

    if has_ignore_index and lower_values[-1] <= MAX_BLACK:
        # These could also be specks on the black background of a 0/255 mask.
        has_enough_pixels = np.count_nonzero((grey > 0) & (grey < maximum)) >= 9
        is_indexed = has_enough_pixels and _has_flat_regions(grey, lower_values, may_be_thin=False)
    elif maximum <= 8:  # too dark to be shades
        is_indexed = True
    else:
        may_be_upscaled = maximum > 128 and len(values) > 2 and not has_ignore_index
        is_indexed = _has_flat_regions(grey, lower_values, may_be_upscaled=may_be_upscaled)
    if not is_indexed:
        return None
    if has_ignore_index and _may_255_be_objects(grey, lower_values):
        raise ambiguous_mask_error(name, "255 may be the objects or the ignore index")
    return _indexed_mask(grey, valid, IGNORE_INDEX if has_ignore_index else None)


def _may_255_be_objects(grey: NDArray, ids: NDArray) -> bool:
    """Return whether this may be a 0/255 mask in which some of the background is not quite 0."""
    is_255 = grey == IGNORE_INDEX
    is_id = (grey > 0) & ~is_255
    area_of_255, area_of_ids = np.count_nonzero(is_255), np.count_nonzero(is_id)
    interior = is_255 & ~_dilate(~is_255)
    if np.count_nonzero(interior) <= area_of_255 / 2:
        return False  # thin lines, like the ignored outlines of Pascal VOC
    near_255 = _dilate(is_255)
    ids_are_stray_patches = area_of_255 > area_of_ids and not (near_255 & is_id).any()
    id_is_background = (
        len(ids) == 1 and area_of_ids > grey.size / 2 and not (near_255 & (grey == 0)).any()
    )
    return bool(ids_are_stray_patches or id_is_background)


def _dilate(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Add the four neighbours of each pixel, without importing SciPy."""
    padded = np.pad(mask, 1)
    return mask | padded[:-2, 1:-1] | padded[2:, 1:-1] | padded[1:-1, :-2] | padded[1:-1, 2:]


def are_indices(values: NDArray) -> bool:
    """Return whether sorted values look like class indices or consecutive ids, not shades."""
    are_mostly_consecutive = len(values) > 2 and len(values) > np.ptp(values) / 2
    return bool(values[-1] <= MAX_CLASSES or are_mostly_consecutive)


def _is_255_separate(ids: NDArray) -> bool:
    """Return False if 255 would continue these sorted ids, consecutively or in even steps."""
    if not ids.size or ids[-1] == 254:
        return False
    return are_indices(ids) or bool(ids[0] <= min(MAX_CLASSES, (255 - ids[-1]) / 4))


def _decode_palette_ids(raster: Raster, layers: Layers) -> MaskIds | None:
    """Return the palette indices as ids, or None if there are none or they are not ids."""
    indices = layers.indices
    if indices is None or raster.palette is None or not _is_index_0_background(raster, indices):
        return None
    black = _black_indices(raster, _distinct_nonzero(indices))
    if black.size:
        indices = np.where(np.isin(indices, black), 0, indices)
    values = _distinct_nonzero(indices)
    is_voc = raster.palette[:4, :3].tolist() == _VOC_FIRST_COLOURS
    if not (is_voc or len(values) == 1 or _has_flat_regions(indices, values[:-1])):
        return None
    if values.tolist() == [IGNORE_INDEX]:
        return MaskIds(indices > 0, layers.valid, "binary", "only object")
    return _indexed_mask(indices, layers.valid, None if 254 in values else IGNORE_INDEX)


def _is_index_0_background(raster: Raster, indices: NDArray) -> bool:
    """Return whether index 0 is the background. A paint program numbers colours in any order."""
    black = _black_indices(raster, np.append(0, _distinct_nonzero(indices)))
    if black.size:
        return bool(black[0] == 0)
    return bool((border_pixels(indices) == 0).mean() > 0.5)


def _black_indices(raster: Raster, indices: NDArray) -> NDArray:
    """Return those of the indices that are black or transparent, except for the ignore index."""
    rgba = raster.apply_palette(indices[None])[:, 0]
    is_black = (rgba[:3].max(axis=0) == 0) | (rgba[3] == 0)
    return indices[is_black & (indices != IGNORE_INDEX)]


def _decode_colour_ids(layers: Layers) -> MaskIds | None:
    """Return the colours as ids, or None if the mask must be read by brightness."""
    rgb, alpha, valid, _ = layers
    colours = _pack_rgb(*np.moveaxis(rgb, 2, 0))
    colours[colours == _pack_rgb(*VIRIDIS_ZERO)] = 0
    if alpha is not None:
        if ((alpha > 0) & (alpha < 255)).any():
            return None
        colours[alpha == 0] = 0
    values = _distinct_nonzero(colours)
    has_background = (colours == 0)[valid].any()
    if len(values) < 2 or not has_background:
        return None

    ignored = int(_pack_rgb(*_VOC_IGNORE_COLOUR))
    brightness = np.max([values >> 16, values >> 8 & 255, values & 255], axis=0)
    may_have_specks = brightness.min() <= MAX_BLACK < brightness.max()
    if not _has_flat_regions(colours, values[values != ignored], may_be_thin=not may_have_specks):
        return None
    return _indexed_mask(colours, valid, ignored)


def _pack_rgb(red: NDArray | int, green: NDArray | int, blue: NDArray | int) -> NDArray[np.int32]:
    """Return each colour as the number 0xRRGGBB."""
    return np.asarray(red, np.int32) << 16 | np.asarray(green, np.int32) << 8 | blue


def _indexed_mask(ids: NDArray, valid: NDArray[np.bool_], ignored_id: int | None) -> MaskIds:
    """Build an indexed mask in which the pixels of `ignored_id` are invalid."""
    use_of_255: UseOf255 = None
    if ignored_id is not None and (is_ignored := ids == ignored_id).any():
        valid, use_of_255 = valid & ~is_ignored, "ignored"
    dtype = np.uint8 if ids.itemsize == 1 else np.int32
    return MaskIds((ids * valid).astype(dtype), valid, "indexed", use_of_255)


def _distinct_nonzero(array: NDArray) -> NDArray:
    """Return the distinct positive values in ascending order."""
    flat = array.ravel()
    run_values = np.append(flat[0], flat[1:][flat[1:] != flat[:-1]])  # far fewer values to sort
    if flat.dtype == np.uint8:
        values = np.flatnonzero(np.bincount(run_values))
    else:
        values = np.unique(run_values)
    return values[values > 0].astype(np.float64 if array.dtype.kind == "f" else np.int64)


def _has_flat_regions(
    ids: NDArray, values: NDArray, may_be_thin: bool = True, may_be_upscaled: bool = False
) -> bool:
    """Return whether most of `values` fill regions, as ids do and the shades of an edge do not.

    Each value has the same weight, however many pixels it has.

    Args:
        ids: H x W.
        values: Sorted values that occur in `ids`.
        may_be_thin: Also count a point or a line that touches only the background.
        may_be_upscaled: Do not count the blocks that nearest-neighbour upscaling makes of a
            soft edge.
    """
    rows, columns = _sample_pixels(ids, values)
    patches = sliding_window_view(np.pad(ids, 4), (9, 9))[rows.ravel(), columns.ravel()]
    centres = patches[:, 4:5, 4:5]
    neighbours = patches[:, 3:6, 3:6]

    # A pixel is in a flat region if it is part of a 2 x 2 block of its value.
    is_same = neighbours == centres
    blocks = is_same[:, :-1, :-1] & is_same[:, :-1, 1:] & is_same[:, 1:, :-1] & is_same[:, 1:, 1:]
    is_flat = blocks.any(axis=(1, 2))
    if may_be_thin:
        is_flat |= (is_same | (neighbours == 0)).all(axis=(1, 2))
    if may_be_upscaled:
        is_small = (patches == centres).mean(axis=(1, 2)) < 0.5
        is_beside_brighter = (patches > centres).any(axis=(1, 2))
        is_scattered = np.minimum(np.ptp(rows, axis=1), np.ptp(columns, axis=1)) > 9
        is_flat &= ~(is_small & is_beside_brighter & is_scattered.repeat(_SAMPLES_PER_VALUE))
    return bool(is_flat.sum() > len(is_flat) / 2)


def _sample_pixels(ids: NDArray, values: NDArray) -> tuple[NDArray, NDArray]:
    """Return the rows and columns of evenly spaced pixels of each value, as values x samples."""
    step = max(math.ceil(len(values) / _MAX_SAMPLED_VALUES), 1)
    values = values[::step]
    positions = np.flatnonzero((ids > 0) & (ids <= values.max(initial=0).astype(ids.dtype)))
    pixel_values = ids.ravel()[positions]
    order = pixel_values.argsort(kind="stable")
    starts = pixel_values[order].searchsorted(values, "left")
    ends = pixel_values[order].searchsorted(values, "right")
    quantiles = (np.arange(_SAMPLES_PER_VALUE) + 0.5) / _SAMPLES_PER_VALUE
    picked = starts[:, None] + ((ends - starts)[:, None] * quantiles).astype(np.intp)
    return np.divmod(positions[order[picked]], ids.shape[1])
