"""Reads saliency maps as their authors release them, and finds the map of each mask."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mmrsod.imaging.folders import images_by_stem, no_images_error
from mmrsod.imaging.grids import Grid, get_grid, resample
from mmrsod.imaging.mask_values import luminance, read_layers
from mmrsod.imaging.rasters import Raster
from mmrsod.imaging.sources import Source, open_raster
from mmrsod.utils.errors import UserError, some_of

_INTERPOLATED_ONE = 1.5  # resizing and rounding take a probability somewhat past 1


class SaliencyMap(NamedTuple):
    levels: NDArray[np.uint8]  # H x W, 0 where there is no data
    valid: NDArray[np.bool_]

    @property
    def values(self) -> NDArray[np.uint8]:
        return self.levels


def read_map(source: Source) -> NDArray[np.uint8]:
    """Return a map as H x W 8-bit grey."""
    return load_map(source).levels


def load_map(source: Source, grid: Grid | None = None) -> SaliencyMap:
    """Read a map, and resample it to `grid` if it is georeferenced."""
    with open_raster(source) as raster:
        return SaliencyMap(*resample(*decode_map(raster), grid and get_grid(raster), grid))


def decode_map(raster: Raster) -> SaliencyMap:
    values, alpha, valid, _ = read_layers(raster)
    band, is_painted = raster.bands[0], raster.palette is not None
    if values.ndim == 3:
        values = luminance(values)
    elif (band.scale, band.offset) != (1, 0) and not is_painted:
        values = np.where(valid, values * band.scale + band.offset, 0).round(6)
    if alpha is not None and np.ptp(alpha) and not np.ptp(values):
        values = alpha  # one flat colour under a varying alpha: the map is the alpha channel
    return SaliencyMap(_to_8_bits(values, raster.name), valid)


def _to_8_bits(values: NDArray, name: str) -> NDArray[np.uint8]:
    if values.dtype == np.uint8:
        return values
    low, top = values.min(), values.max()
    if not (low >= 0 and top <= 65535):
        raise UserError(
            f"{name} holds values from {low:g} to {top:g}. Save probabilities as 8-bit, 16-bit, "
            "or floats from 0 to 1, and declare any fill value as nodata."
        )
    # 0-255 in a deep file stays as it is: dividing would leave two levels for scaling to stretch.
    is_probability = values.dtype.kind == "f" and top < _INTERPOLATED_ONE
    factor = 255 if is_probability else 1 if top <= 255 else 1 / 257
    return np.rint(values * float(factor)).clip(0, 255).astype(np.uint8)


def find_maps(folder: Path, stems: Collection[str]) -> tuple[dict[str, Path], list[Path]]:
    """Return each stem's map, and the images left over.

    A map is named by its stem and a suffix, often empty, that is the same for the whole folder.
    """
    groups = images_by_stem(folder)
    if not groups:
        raise no_images_error(folder)
    stems_by_suffix = _stems_by_suffix(groups, set(stems))
    suffix = min(stems_by_suffix, key=lambda s: (-len(stems_by_suffix[s]), len(s)), default="")

    missing = [repr(stem) for stem in stems if stem + suffix not in groups]
    if missing:
        named = (
            f"STEM{suffix}" if stems_by_suffix else "by the mask's stem, with or without a suffix"
        )
        raise UserError(
            f"{folder} has no map for {len(missing)} of {len(stems)} masks: {some_of(missing)}. "
            f"Add a map for each, named {named}, or check that both folders are of one split."
        )
    used = {stem + suffix for stem in stems}
    rivals = {stem: list(groups[stem + suffix]) for stem in stems}
    for other, covered in stems_by_suffix.items():
        # Beside exact names, a stray `tile_90` is another image, not a second map of `tile`.
        if suffix or len(covered) == len(stems):
            for stem in covered:
                if stem + other not in used:
                    rivals[stem] += groups[stem + other]
    for stem, paths in rivals.items():
        if len(paths) > 1:
            raise UserError(
                f"The map of {stem!r} in {folder} is ambiguous: "
                f"{some_of([path.name for path in paths])}. Keep one map per mask in a folder."
            )
    unused = [path for name, paths in groups.items() if name not in used for path in paths]
    return {stem: paths[0] for stem, paths in rivals.items()}, unused


def _stems_by_suffix(names: Collection[str], stems: set[str]) -> dict[str, list[str]]:
    """Every way to read a name as a stem and a suffix. `12` is never `1` with a suffix."""
    found = defaultdict(list)
    for name in names:
        for end in range(1, len(name) + 1):
            stem, suffix = name[:end], name[end:]
            seam = stem[-1] + suffix[:1]
            if stem in stems and not (suffix and (seam.isdigit() or seam.isalpha())):
                found[suffix].append(stem)
    return found


map_of = decode_map  # SHIM
