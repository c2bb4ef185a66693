"""Read saliency maps as their authors release them, and find the map for each mask."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mmrsod.imaging.folders import images_by_stem, no_images_error
from mmrsod.imaging.grids import Grid, get_grid, resample
from mmrsod.imaging.maps import refuse_class_map
from mmrsod.imaging.mask_values import luminance, read_layers, scale_to_8_bits
from mmrsod.imaging.rasters import Raster
from mmrsod.imaging.sources import Source, open_raster
from mmrsod.utils.errors import UserError, some_of

_MAX_PROBABILITY = 1.5  # interpolation can overshoot 1


class SaliencyMap(NamedTuple):
    """An 8-bit saliency map with its validity, both H x W."""

    values: NDArray[np.uint8]  # 0 at nodata
    valid: NDArray[np.bool_]


def read_map(source: Source) -> NDArray[np.uint8]:
    """Read a saliency map as 8-bit grey.

    Args:
        source: A path, an open rasterio dataset, a Pillow image or an array. It may hold 8-bit or
            16-bit values, or floats from 0 to 1.

    Returns:
        An H x W array, which is 0 at nodata.
    """
    if isinstance(source, str | Path):
        refuse_class_map(Path(source))
    return load_map(source).values


def load_map(source: Source, grid: Grid | None = None) -> SaliencyMap:
    """Read a map with its validity, resampled to `grid` if the map is georeferenced."""
    with open_raster(source) as raster:
        values, valid = decode_map(raster)
        map_grid = get_grid(raster) if grid else None
        return SaliencyMap(*resample(values, valid, map_grid, grid))


def decode_map(raster: Raster) -> SaliencyMap:
    """Read an open raster as an 8-bit saliency map."""
    values, alpha, valid, _ = read_layers(raster)
    band = raster.bands[0]
    if values.ndim == 3:
        values = luminance(values)
    elif (band.scale, band.offset) != (1, 0) and raster.palette is None:
        values = np.where(valid, values * band.scale + band.offset, 0).round(6)
    if alpha is not None and np.ptp(alpha) and not np.ptp(values):
        values = alpha  # the colour is constant, so the map is in the alpha channel
    if values.dtype == np.uint8:
        return SaliencyMap(values, valid)

    minimum, maximum = values.min(), values.max()
    if not (minimum >= 0 and maximum <= 65535):
        raise UserError(
            f"{raster.name} holds values from {minimum:g} to {maximum:g}. Save probabilities as "
            "8-bit, 16-bit, or floats from 0 to 1, and declare any fill value as nodata."
        )
    is_probability = values.dtype.kind == "f" and maximum < _MAX_PROBABILITY
    return SaliencyMap(scale_to_8_bits(values, is_probability), valid)


def find_maps(folder: Path, stems: Collection[str]) -> tuple[dict[str, Path], list[Path]]:
    """Find the map for each mask stem.

    A map's name is the stem plus a suffix that is the same for the whole folder, as in
    `0004_HFANet_R.png`. The suffix is often empty.

    Returns:
        The map of each stem, and the images in the folder that were not used.
    """
    files = images_by_stem(folder)
    if not files:
        raise no_images_error(folder)
    stems_by_suffix = _group_stems_by_suffix(files, set(stems))
    # Take the suffix that matches the most stems, and the shortest one in a tie.
    suffix = min(stems_by_suffix, key=lambda s: (-len(stems_by_suffix[s]), len(s)), default="")

    missing = [repr(stem) for stem in stems if stem + suffix not in files]
    if missing:
        naming = (
            f"STEM{suffix}" if stems_by_suffix else "by the mask's stem, with or without a suffix"
        )
        raise UserError(
            f"{folder} has no map for {len(missing)} of {len(stems)} masks: {some_of(missing)}. "
            f"Add a map for each, named {naming}, or check that both folders are of one split."
        )

    used_names = {stem + suffix for stem in stems}
    candidates = {stem: list(files[stem + suffix]) for stem in stems}
    for other_suffix, matched_stems in stems_by_suffix.items():
        # Among exact names, a stray `tile_90` is another image, not a second map for `tile`.
        if suffix or len(matched_stems) == len(stems):
            for stem in matched_stems:
                if stem + other_suffix not in used_names:
                    candidates[stem] += files[stem + other_suffix]
    for stem, paths in candidates.items():
        if len(paths) > 1:
            raise UserError(
                f"The map of {stem!r} in {folder} is ambiguous: "
                f"{some_of([path.name for path in paths])}. Keep one map per mask in a folder."
            )
    unused = [path for name, paths in files.items() if name not in used_names for path in paths]
    return {stem: paths[0] for stem, paths in candidates.items()}, unused


def _group_stems_by_suffix(names: Collection[str], stems: set[str]) -> dict[str, list[str]]:
    """Split each name into a known stem and a suffix in every possible way.

    A name is never split inside a number or a word, so `12` is not `1` with a suffix.
    """
    stems_by_suffix = defaultdict(list)
    for name in names:
        for end in range(1, len(name) + 1):
            stem, suffix = name[:end], name[end:]
            boundary = stem[-1] + suffix[:1]
            splits_a_word = bool(suffix) and (boundary.isdigit() or boundary.isalpha())
            if stem in stems and not splits_a_word:
                stems_by_suffix[suffix].append(stem)
    return stems_by_suffix
