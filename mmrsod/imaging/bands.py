"""Choose the bands of an image that a model sees, by number or by name."""

import os
from collections.abc import Iterable, Sequence
from numbers import Integral
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mmrsod.imaging.rasters import RGBA, Band, Raster, read_sample
from mmrsod.imaging.sources import open_raster
from mmrsod.utils.errors import UserError

MAX_NAME_LENGTH = 200
_MAX_BANDS_LISTED = 16
_RGB = RGBA[:3]
_PHOTO_SUFFIXES = ("", ".png", ".jpg", ".jpeg", ".bmp", ".webp", ".gif", ".ppm", ".avif")
# GDAL tags the first three bands of an 8-bit TIFF as red, green and blue, whatever they hold. Such
# a name gets this prefix, and is trusted less than an explicit name. Model files store the prefix.
_DEFAULT_TAG = "tagged "
_SYNONYMS = {"r": "red", "g": "green", "b": "blue", "near infrared": "nir", "near-infrared": "nir"}
_OPAQUE_VALUES = (255, 32767, 65535)


class ModelBands(tuple[int, ...]):
    """A model's band numbers, with the names that those bands had in its training images."""

    names: Sequence[str] | None

    def __new__(cls, numbers: Iterable[int], names: Sequence[str] | None = None) -> "ModelBands":
        bands = super().__new__(cls, numbers)
        bands.names = names
        return bands

    def find_in(self, raster: Raster) -> list[int]:
        """Return the numbers of the same bands in another image, by name if both have names."""
        image_names = band_names(raster)
        # Bands 1 to 3 in any order, without explicit names, are the user's red, green and blue.
        is_rgb = sorted(self) == [1, 2, 3] and not any(map(_is_explicit, self.names or ()))
        if self.names is None:
            # An array's names are only a guess, and it may be laid out like the training images.
            if is_rgb and (raster.is_remote or os.path.isfile(raster.name)):
                return _find_numbers(_RGB, image_names) or self._same_numbers(raster)
            return self._same_numbers(raster)

        if numbers := _find_numbers(self.names, image_names):
            return numbers
        plain_names = [name.removeprefix(_DEFAULT_TAG) for name in image_names]
        if numbers := _find_numbers(_RGB if is_rgb else self.names, plain_names):
            return numbers

        # Fall back on the numbers, unless explicit names show that they mean other bands.
        for number, name in zip(self, self.names, strict=True):
            image_name = image_names[number - 1] if number <= len(image_names) else ""
            if _is_explicit(name) and _is_explicit(image_name) and name != image_name:
                raise UserError(
                    f"The model was trained on the bands {list(self.names)}, but those of "
                    f"{raster.name} are {plain_names[:_MAX_BANDS_LISTED]}. Give the numbers of "
                    "the bands to use.",
                    "bands",
                )
        return self._same_numbers(raster)

    def _same_numbers(self, raster: Raster) -> list[int]:
        """Return the stored numbers, unless one of them is this image's transparency."""
        index = raster.alpha_index
        if index is not None and index in self:
            alpha, _ = read_sample(raster, [index])
            # Not `is_transparency`, which is also true of infrared with a black nodata border.
            if _is_mostly_opaque(alpha, raster.bands[index - 1]):
                raise UserError(
                    f"The model was trained on the bands {list(self)}, but band {index} of "
                    f"{raster.name} is its alpha channel. Give the numbers of the bands to use.",
                    "bands",
                )
        return list(self)


def _is_explicit(name: str) -> bool:
    return bool(name) and not name.startswith(_DEFAULT_TAG)


def _find_numbers(wanted: Sequence[str], names: list[str]) -> list[int] | None:
    """Return the band number of each wanted name, or None unless each occurs exactly once."""
    if all(name and names.count(name) == 1 for name in wanted):
        return [names.index(name) + 1 for name in wanted]
    return None


def check_bands(bands: Sequence[int] | None) -> None:
    """Raise a `UserError` unless `bands` is None, or one or three band numbers."""
    if bands is None:
        return
    has_valid_length = isinstance(bands, Sequence | np.ndarray) and len(bands) in (1, 3)
    if not (has_valid_length and all(isinstance(band, Integral) and band >= 1 for band in bands)):
        raise UserError(
            f"Bands are counted from 1. Name red, green and blue, or one band, not {bands!r}.",
            "bands",
        )


def choose_bands(raster: Raster, requested: Sequence[int] | None) -> tuple[list[int], str | None]:
    """Choose the red, green and blue bands, or a single band.

    Returns:
        The band numbers, and a warning if they are a guess.
    """
    check_bands(requested)
    if isinstance(requested, ModelBands):
        requested = requested.find_in(raster)
    count = len(raster.bands)
    if requested is not None:
        if max(requested) > count:
            message = f"{raster.name} has bands 1 to {count}, not {list(requested)}."
            raise UserError(message, "bands")
        return [int(index) for index in requested], None

    colours = [band.colour for band in raster.bands]
    descriptions = [band.description.strip().lower() for band in raster.bands]
    by_colour, by_description = _find_numbers(_RGB, colours), _find_numbers(_RGB, descriptions)
    names_conflict = by_colour and by_description and by_colour != by_description
    if not names_conflict and (numbers := by_colour or by_description):
        return numbers, None

    data_bands = [index for index, colour in enumerate(colours, 1) if colour != "alpha"]
    if count == 1 or len(data_bands) == 1:
        return data_bands or [1], None
    has_colour_names = bool({*colours, *descriptions} & {*_RGB, "nir"})
    if len(data_bands) == 3 and not has_colour_names:
        warning = "The bands have no colour names, so 1, 2, 3 are taken as red, green, blue."
        return data_bands, warning
    raise UserError(
        f"{raster.name} does not say clearly which bands are red, green and blue: "
        f"{_format_bands(raster.bands)}. Name them, as in 3,2,1, or name one band.",
        "bands",
    )


def _format_bands(bands: list[Band]) -> str:
    return ", ".join(
        f"{index} {band.colour}" + (f" ({band.description:.30})" if band.description else "")
        for index, band in enumerate(bands[:_MAX_BANDS_LISTED], 1)
    )


def band_names(raster: Raster) -> list[str]:
    """Return each band's colour or description in lower case, or "" if it has neither."""
    is_photo = Path(raster.name).suffix.lower() in _PHOTO_SUFFIXES
    starts_with_rgb = tuple(band.colour for band in raster.bands[:3]) == _RGB
    has_default_tags = starts_with_rgb and (raster.is_rasterio_array or not is_photo)
    names = []
    for band in raster.bands:
        # Names are stored in configs, where mmengine would expand "{{ ... }}".
        description = band.description.strip().lower().replace("{", "(")[:MAX_NAME_LENGTH]
        description = _SYNONYMS.get(description, description)
        colour = "" if band.colour in ("undefined", "gray", "palette", "alpha") else band.colour
        if has_default_tags:
            names.append(description or (_DEFAULT_TAG + colour if colour else ""))
        else:
            names.append(description if description in _RGB else colour or description)
    return names


def shared_band_names(images: Iterable[str | Path], bands: Sequence[int]) -> tuple[str, ...] | None:
    """Return the names of these bands, to store with a model, or None if the images disagree."""
    found = set()
    for path in images:
        with open_raster(path) as raster:
            names = band_names(raster)
        if max(bands) > len(names):
            return None  # the error is reported when the image is read
        found.add(tuple(names[number - 1] for number in bands))
    return found.pop() if len(found) == 1 else None


def shared_band_numbers(images: Iterable[str | Path], bands: ModelBands) -> list[int]:
    """Return the numbers of a model's bands in a dataset. They must be the same in every image."""
    examples: dict[tuple[int, ...], str | Path] = {}
    for path in images:
        with open_raster(path) as raster:
            examples.setdefault(tuple(bands.find_in(raster)), path)
    if len(examples) > 1:
        orders = " and ".join(f"{list(numbers)} in {path}" for numbers, path in examples.items())
        raise UserError(
            f"The model's bands are {orders}. Store all images with one order of bands, or give "
            "the numbers of the bands to use.",
            "bands",
        )
    return list(next(iter(examples), bands))


def is_transparency(alpha: NDArray, colours: NDArray, band: Band) -> bool:
    """Return whether a band that is tagged as alpha really holds transparency.

    GDAL tags the last of four 8-bit bands as alpha, but it is often infrared, which can be 0 over
    water. Real alpha is opaque at nearly every visible pixel, or hides only one flat colour.
    """
    if _is_mostly_opaque(alpha, band):
        return True
    hidden_colours = colours[:, alpha == 0]
    return bool(hidden_colours.size and (hidden_colours == hidden_colours[:, :1]).all())


def _is_mostly_opaque(alpha: NDArray, band: Band) -> bool:
    """Return whether nearly all nonzero values are the value that means fully opaque."""
    visible = alpha[alpha != 0]
    if not visible.size:
        return False
    opaque_values = [*_OPAQUE_VALUES, 2 ** (band.bits or 8) - 1]
    if band.dtype.kind in "fb":
        opaque_values.append(1)
    maximum = visible.max()
    return bool(maximum in opaque_values and (visible == maximum).mean() > 0.9)
