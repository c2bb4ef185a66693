"""The one way in: any image as 8-bit RGB, a validity mask and its georeference."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mmrsod.imaging.bands import choose_bands, is_transparency
from mmrsod.imaging.brightness import (
    Stretch,
    find_8_bit_levels,
    inliers_of,
    measure_stretch,
)
from mmrsod.imaging.fill import find_fill_values, is_zero_fill
from mmrsod.imaging.rasters import Raster, check_fits_in_memory, read_sample
from mmrsod.imaging.sources import Source, open_raster

if TYPE_CHECKING:
    from rasterio.windows import Window


class Pixels(NamedTuple):
    rgb: NDArray[np.uint8]  # H x W x 3, black where there is no data
    valid: NDArray[np.bool_]  # H x W


class Rendering(NamedTuple):
    """What is decided once for a whole image, so that all its windows agree."""

    stretch: Stretch | None = None  # None where the values are levels as they are
    holds_8_bit_levels: bool = True
    alpha_index: int | None = None
    fill_values: Sequence[float] = ()
    zero_is_fill: bool = False


class ImageReader:
    """Reads an image whole or by windows. `notes` say what was assumed about it."""

    def __init__(self, raster: Raster, bands: Sequence[int] | None = None) -> None:
        self.raster, self.name, self.shape = raster, raster.name, raster.shape
        self.indexes, note = choose_bands(raster, bands)
        self.notes = [note] if note else []
        self._bands = [raster.bands[index - 1] for index in self.indexes]
        self._is_painted = raster.palette is not None and set(self.indexes) == {1}
        # A scale and offset that all bands share change nothing that the stretch does not undo.
        scalings = {(band.scale, band.offset) for band in self._bands}
        self._is_scaled = len(scalings) > 1 or self._bands[0].scale < 0

    @property
    def warnings(self) -> list[str]:
        return self.notes

    def read(self, window: "Window | None" = None) -> Pixels:
        if window is None:
            check_fits_in_memory(self.name, self.shape)
        rendering = self.rendering
        values, band_valid = self.raster.read(self.indexes, window)
        valid = self._find_valid(values, band_valid, rendering)
        if rendering.alpha_index:
            valid &= self.raster.read([rendering.alpha_index], window)[0][0] > 0

        if self._is_painted:
            painted = self.raster.paint(np.where(valid, values[0], 0))
            values, valid = painted[:3], valid & (painted[3] > 0)
        elif rendering.stretch:
            values = rendering.stretch.to_levels(self._apply_scales(np.where(valid, values, 0)))
        rgb = _interleave(values)
        if not valid.all():
            rgb = rgb * valid[:, :, None]
        return Pixels(rgb, valid)

    @staticmethod
    def _find_valid(
        values: NDArray, band_valid: NDArray[np.bool_], rendering: Rendering
    ) -> NDArray[np.bool_]:
        is_broadcast = not any(band_valid.strides)  # which numpy is slow to search
        if band_valid.flat[0] if is_broadcast else band_valid.all():
            valid = np.ones(values.shape[1:], bool)
        elif rendering.holds_8_bit_levels:
            # In 8 bits, real pixels often have one band at the nodata value of 0 or 255.
            top = rendering.stretch.high if rendering.stretch else 255
            in_range = (values >= 0) & (values <= np.float64(top * 1.001))
            valid = np.logical_or.reduce(band_valid) & (band_valid | in_range).all(axis=0)
        else:
            valid = np.logical_and.reduce(band_valid)
        if values.dtype.kind == "f":
            valid &= np.isfinite(values).all(axis=0)
        for fill in rendering.fill_values:
            valid &= (values != fill).all(axis=0)
        if rendering.zero_is_fill:
            valid &= values.any(axis=0)
        return valid

    def _apply_scales(self, values: NDArray) -> NDArray:
        if not self._is_scaled:
            return values
        layers = zip(values.astype(np.float64), self._bands, strict=True)
        return np.stack([layer * band.scale + band.offset for layer, band in layers])

    @cached_property
    def rendering(self) -> Rendering:
        alpha_index = self._find_transparency()
        dtypes = {band.dtype.name for band in self._bands}
        bits = 1 if dtypes == {"bool"} else self._bands[0].bits or 8
        if self._is_painted:
            return Rendering(alpha_index=alpha_index)
        if dtypes <= {"uint8", "bool"} and not self._is_scaled:
            return Rendering(Stretch(0, 2**bits - 1) if bits < 8 else None, True, alpha_index)
        return self._measure_brightness(alpha_index)

    def _find_transparency(self) -> int | None:
        index = self.raster.alpha_index
        if index is None or index in self.indexes:
            return None
        values, _ = read_sample(self.raster, [*self.indexes, index])
        if is_transparency(values[-1], values[:-1], self.raster.bands[index - 1]):
            return index
        if not values[-1].all():
            self.notes.append(f"Band {index} is tagged as alpha but holds data, and hides nothing.")
        return None

    def _measure_brightness(self, alpha_index: int | None) -> Rendering:
        values, band_valid = read_sample(self.raster, self.indexes)
        valid = (band_valid & np.isfinite(values)).all(axis=0)
        if alpha_index:
            valid &= read_sample(self.raster, [alpha_index])[0][0] > 0
        fill_values = find_fill_values(values, valid)
        for fill in fill_values:
            valid &= (values != fill).all(axis=0)
            self.notes.append(f"{fill:g} is not declared as nodata, but is taken as that.")
        if not valid.any():
            return Rendering(Stretch(0, 255), False, alpha_index, fill_values)

        scaled = self._apply_scales(values)
        data = inliers_of(scaled[:, valid])
        if exact := find_8_bit_levels(data):
            return Rendering(exact, True, alpha_index, fill_values)
        is_zero, zero_is_fill = valid & ~values.any(axis=0), False
        if is_zero.any() and not is_zero[valid].all():
            valid &= ~is_zero
            data = inliers_of(scaled[:, valid])
            zero_is_fill = is_zero_fill(is_zero, data)
        if zero_is_fill:
            self.notes.append("0 is not declared as nodata, but is taken as that.")
        stretch = measure_stretch(data, scaled, valid)
        return Rendering(stretch, False, alpha_index, fill_values, zero_is_fill)


def _interleave(levels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """From one or three layers to H x W x 3."""
    rgb = np.moveaxis(levels, 0, 2)
    if len(levels) == 3 and rgb.flags.c_contiguous:
        return rgb
    import cv2  # slow to import, but ten times as fast at this as numpy

    return cv2.merge(list(levels) * (3 // len(levels)))  # type: ignore[return-value]


@contextmanager
def open_image(source: Source, bands: Sequence[int] | None = None) -> Iterator[ImageReader]:
    with open_raster(source) as raster:
        yield ImageReader(raster, bands)


def load_image(source: Source, bands: Sequence[int] | None = None) -> Pixels:
    with open_image(source, bands) as image:
        return image.read()


def read_image(source: Source, bands: Sequence[int] | None = None) -> NDArray[np.uint8]:
    """H x W x 3 RGB, as a model sees it."""
    return np.require(load_image(source, bands).rgb, requirements="W")


def flips_and_rotations(array: NDArray, axes: tuple[int, int] = (-2, -1)) -> Iterator[NDArray]:
    """The flips and quarter turns, uncopied. `axes` are those of the rows and the columns."""
    for side in array, np.flip(array, axes[1]):
        for turns in range(4):
            yield np.rot90(side, turns, axes)
