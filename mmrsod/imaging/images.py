"""Read any image as 8-bit RGB with a validity mask, for training and prediction alike."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mmrsod.imaging.bands import choose_bands, is_transparency
from mmrsod.imaging.brightness import (
    Stretch,
    find_exact_stretch,
    find_fill_values,
    is_zero_fill,
    measure_stretch,
    sorted_inliers,
)
from mmrsod.imaging.rasters import Raster, check_fits_in_memory, read_sample
from mmrsod.imaging.sources import Source, open_raster
from mmrsod.imaging.urls import Url

if TYPE_CHECKING:
    from rasterio.windows import Window


class Pixels(NamedTuple):
    """An image, or a window of it, as a model sees it."""

    rgb: NDArray[np.uint8]  # H x W x 3, black at nodata
    valid: NDArray[np.bool_]  # H x W, False at nodata


class Rendering(NamedTuple):
    """How to convert an image to 8-bit RGB. It is measured once, so that all windows agree."""

    stretch: Stretch | None = None  # None if the values are used as they are
    is_8_bit_data: bool = True  # also true of 8-bit values that were scaled to a wider dtype
    alpha_index: int | None = None  # the band that holds real transparency
    fill_values: Sequence[float] = ()  # undeclared nodata values
    zero_is_fill: bool = False  # whether a pixel that is 0 in all bands is nodata


def read_image(source: Source, bands: Sequence[int] | None = None) -> NDArray[np.uint8]:
    """Read an image as 8-bit RGB, exactly as a model sees it.

    Args:
        source: A path, an open rasterio dataset, a Pillow image, or an array of shape H x W,
            H x W x C or C x H x W, which may be masked.
        bands: The red, green and blue bands, or a single band, counted from 1. By default they
            are taken from the image's metadata.

    Returns:
        An H x W x 3 array. Deeper data is stretched to 8 bits, and nodata is black.
    """
    return np.require(load_image(source, bands).rgb, requirements="W")


def load_image(source: Source, bands: Sequence[int] | None = None) -> Pixels:
    """Read an image like `read_image`, with its validity mask. The arrays may be read-only."""
    with open_image(source, bands) as image:
        return image.read()


@contextmanager
def open_image(source: Source, bands: Sequence[int] | None = None) -> Iterator["ImageReader"]:
    """Open an image to read it by windows. The arguments are those of `read_image`."""
    with open_raster(source) as raster:
        image = ImageReader(raster, bands)
        if isinstance(source, Url):
            image.renderings = source.renderings
        yield image


class ImageReader:
    """Reads a raster as 8-bit RGB, whole or by windows.

    Attributes:
        indexes: The numbers of the bands that are read.
        warnings: What was assumed about the image. The list is complete after the first read.
        renderings: The rendering and the warnings, by `indexes`. Readers of one image may share it.
    """

    def __init__(self, raster: Raster, bands: Sequence[int] | None = None) -> None:
        self.raster = raster
        self.name = raster.name
        self.shape = raster.shape
        self.indexes, warning = choose_bands(raster, bands)
        self.warnings = [warning] if warning else []
        self.renderings: dict[tuple[int, ...], tuple[Rendering, list[str]]] = {}
        self._bands = [raster.bands[index - 1] for index in self.indexes]
        self._uses_palette = raster.palette is not None and set(self.indexes) == {1}
        # The stretch cancels a positive scale and an offset that all bands share.
        scalings = {(band.scale, band.offset) for band in self._bands}
        self._needs_scaling = len(scalings) > 1 or self._bands[0].scale < 0

    def read(self, window: "Window | None" = None) -> Pixels:
        """Read a window, or by default the whole image."""
        if window is None:
            check_fits_in_memory(self.name, self.shape)
        rendering = self.rendering
        values, band_valid = self.raster.read(self.indexes, window)
        valid = _find_valid_pixels(values, band_valid, rendering)
        if rendering.alpha_index:
            alpha, _ = self.raster.read([rendering.alpha_index], window)
            valid &= alpha[0] > 0

        if self._uses_palette:
            rgba = self.raster.apply_palette(np.where(valid, values[0], 0))
            values, valid = rgba[:3], valid & (rgba[3] > 0)
        elif rendering.stretch:
            values = rendering.stretch.apply(self._apply_scales(np.where(valid, values, 0)))
        rgb = _interleave(values)
        if not valid.all():
            rgb = rgb * valid[:, :, None]
        return Pixels(rgb, valid)

    @cached_property
    def rendering(self) -> Rendering:
        """Decide how to convert this image to 8-bit RGB."""
        key = tuple(self.indexes)
        if key not in self.renderings:
            self.renderings[key] = self._choose_rendering(), self.warnings
        rendering, warnings = self.renderings[key]
        self.warnings += [warning for warning in warnings if warning not in self.warnings]
        return rendering

    def _choose_rendering(self) -> Rendering:
        alpha_index = self._find_alpha_band()
        if self._uses_palette:
            return Rendering(alpha_index=alpha_index)
        dtypes = {band.dtype.name for band in self._bands}
        if dtypes <= {"uint8", "bool"} and not self._needs_scaling:
            bits = 1 if dtypes == {"bool"} else self._bands[0].bits or 8
            stretch = Stretch(0, 2**bits - 1) if bits < 8 else None
            return Rendering(stretch, alpha_index=alpha_index)
        return self._measure_rendering(alpha_index)

    def _find_alpha_band(self) -> int | None:
        """Return the number of the band that holds real transparency, or None."""
        index = self.raster.alpha_index
        if index is None or index in self.indexes:
            return None
        sample, _ = read_sample(self.raster, [*self.indexes, index])
        colours, alpha = sample[:-1], sample[-1]
        if is_transparency(alpha, colours, self.raster.bands[index - 1]):
            return index
        if not alpha.all():
            self.warnings.append(
                f"Band {index} is tagged as alpha but holds data, so it is not used as a mask."
            )
        return None

    def _measure_rendering(self, alpha_index: int | None) -> Rendering:
        """Measure the stretch and the undeclared nodata of an image that is not plain 8-bit."""
        indexes = [*self.indexes, alpha_index] if alpha_index else self.indexes
        values, band_valid = read_sample(self.raster, indexes)
        colours = slice(len(self.indexes))
        sample = values[colours].astype(np.result_type(*(band.dtype for band in self._bands)))
        valid = (band_valid[colours] & np.isfinite(sample)).all(axis=0)
        if alpha_index:
            valid &= values[-1] > 0
        fill_values = find_fill_values(sample, valid)
        for fill in fill_values:
            valid &= (sample != fill).all(axis=0)
            self._warn_of_fill(fill)
        rendering = Rendering(is_8_bit_data=False, alpha_index=alpha_index, fill_values=fill_values)
        if not valid.any():
            return rendering._replace(stretch=Stretch(0, 255))

        scaled = self._apply_scales(sample)
        inliers = sorted_inliers(scaled[:, valid])
        if exact_stretch := find_exact_stretch(inliers):
            return rendering._replace(stretch=exact_stretch, is_8_bit_data=True)

        is_zero = valid & ~sample.any(axis=0)
        if is_zero.any() and not is_zero[valid].all():
            valid &= ~is_zero
            inliers = sorted_inliers(scaled[:, valid])
            if is_zero_fill(is_zero, inliers):
                rendering = rendering._replace(zero_is_fill=True)
                self._warn_of_fill(0)
        return rendering._replace(stretch=measure_stretch(inliers, scaled, valid))

    def _warn_of_fill(self, value: float) -> None:
        self.warnings.append(f"{value:g} is not declared as nodata, but is treated as nodata.")

    def _apply_scales(self, values: NDArray) -> NDArray:
        """Apply each band's scale and offset, if they affect the result."""
        if not self._needs_scaling:
            return values
        layers = zip(values.astype(np.float64), self._bands, strict=True)
        return np.stack([layer * band.scale + band.offset for layer, band in layers])


def _find_valid_pixels(
    values: NDArray, band_valid: NDArray[np.bool_], rendering: Rendering
) -> NDArray[np.bool_]:
    """Combine the bands' validity masks and the undeclared nodata into one H x W mask."""
    is_broadcast = not any(band_valid.strides)  # NumPy is slow to reduce a broadcast array
    all_valid = band_valid.flat[0] if is_broadcast else band_valid.all()
    if all_valid:
        valid = np.ones(values.shape[1:], bool)
    elif rendering.is_8_bit_data:
        # A real 8-bit pixel often has one band at the nodata value of 0 or 255, so it counts as
        # nodata only if all bands do, or if one has a nodata value outside the 8-bit range.
        maximum = rendering.stretch.high if rendering.stretch else 255
        in_range = (values >= 0) & (values <= np.float64(maximum * 1.001))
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


def _interleave(bands: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Convert 1 x H x W or 3 x H x W to a contiguous H x W x 3 array."""
    rgb = np.moveaxis(bands, 0, 2)
    if len(bands) == 3 and rgb.flags.c_contiguous:
        return rgb
    import cv2  # slow to import, but ten times faster at this than NumPy

    channels = list(bands) if len(bands) == 3 else [bands[0]] * 3
    return cv2.merge(channels)  # type: ignore[return-value]


def flips_and_rotations(array: NDArray, axes: tuple[int, int] = (-2, -1)) -> Iterator[NDArray]:
    """Yield the eight flips and quarter turns of an image, without copying.

    `axes` are the row and column axes.
    """
    for flipped in array, np.flip(array, axes[1]):
        for turns in range(4):
            yield np.rot90(flipped, turns, axes)
