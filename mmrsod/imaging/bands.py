"""Finds the bands that a model was trained on in another image, by name where both have names."""

import os
from collections.abc import Iterable, Sequence
from numbers import Integral
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mmrsod.imaging.rasters import RGBA, Band, Raster
from mmrsod.imaging.sources import open_raster
from mmrsod.utils.errors import UserError

MAX_NAME_LENGTH = 200
_RGB = RGBA[:3]
_PHOTO_SUFFIXES = ("", ".png", ".jpg", ".jpeg", ".bmp", ".webp", ".gif", ".ppm", ".avif")
# GDAL tags the first three 8-bit bands of a TIFF as red, green and blue, whatever they hold. Such
# a name gets this prefix, and counts for less than one that somebody gave.
_DEFAULT_TAG = "tagged "
_SYNONYMS = {"r": "red", "g": "green", "b": "blue", "near infrared": "nir", "near-infrared": "nir"}


class ModelBands(tuple[int, ...]):
    """A model's band numbers, with the names that those bands had in its training images."""

    names: Sequence[str] | None

    def __new__(cls, numbers: Iterable[int], names: Sequence[str] | None = None) -> "ModelBands":
        bands = super().__new__(cls, numbers)
        bands.names = names
        return bands

    def find_in(self, raster: Raster) -> list[int]:
        """Return the numbers of the same bands in this image."""
        present = band_names(raster)
        # Bands 1 to 3 in another order, with no real names, are the user's red, green and blue.
        is_rgb = sorted(self) == [1, 2, 3] and not any(map(_is_given, self.names or ()))
        if self.names is None:
            # The training images may have had the same default tags, or the layout of this array.
            is_rgb = is_rgb and os.path.isfile(raster.name)
            return (_numbers_of(_RGB, present) if is_rgb else None) or list(self)

        with_tags = [name.removeprefix(_DEFAULT_TAG) for name in present]
        found = _numbers_of(self.names, present)
        if found := found or _numbers_of(_RGB if is_rgb else self.names, with_tags):
            return found
        for number, name in zip(self, self.names, strict=True):
            other = present[number - 1] if number <= len(present) else ""
            if _is_given(name) and _is_given(other) and name != other:
                raise UserError(
                    f"The model was trained on the bands {list(self.names)}, but those of "
                    f"{raster.name} are {with_tags[:16]}. Give the numbers of the bands to use.",
                    "bands",
                )
        return list(self)


def band_names(raster: Raster) -> list[str]:
    """Return each band's colour or description in lower case, or "" where it has neither."""
    is_photo = Path(raster.name).suffix.lower() in _PHOTO_SUFFIXES
    has_default_tags = tuple(band.colour for band in raster.bands[:3]) == _RGB and (
        raster.is_laid_out_as_rasterio or not is_photo
    )
    names = []
    for band in raster.bands:
        description = band.description.strip().lower().replace("{", "(")[:MAX_NAME_LENGTH]
        description = _SYNONYMS.get(description, description)
        colour = "" if band.colour in ("undefined", "gray", "palette", "alpha") else band.colour
        if has_default_tags:
            names.append(description or (colour and _DEFAULT_TAG + colour))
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
            return None  # reading the image reports this
        found.add(tuple(names[number - 1] for number in bands))
    return found.pop() if len(found) == 1 else None


def shared_band_numbers(images: Iterable[str | Path], bands: ModelBands) -> list[int]:
    """Return the numbers of a model's bands in a dataset, which reads all its images alike."""
    examples: dict[tuple[int, ...], str | Path] = {}
    for path in images:
        with open_raster(path) as raster:
            examples.setdefault(tuple(bands.find_in(raster)), path)
    if len(examples) > 1:
        places = " and ".join(f"{list(numbers)} in {path}" for numbers, path in examples.items())
        raise UserError(
            f"The model's bands are {places}. Store all images with one order of bands, or give "
            "the numbers of the bands to use.",
            "bands",
        )
    return list(next(iter(examples), bands))


def _is_given(name: str) -> bool:
    return bool(name) and not name.startswith(_DEFAULT_TAG)


def _numbers_of(wanted: Sequence[str], present: list[str]) -> list[int] | None:
    if all(name and present.count(name) == 1 for name in wanted):
        return [present.index(name) + 1 for name in wanted]
    return None


_OPAQUE_LEVELS = (255, 32767, 65535)


def check_bands(bands: Sequence[int] | None) -> None:
    if bands is None:
        return
    is_list = isinstance(bands, Sequence | np.ndarray) and len(bands) in (1, 3)
    if not (is_list and all(isinstance(band, Integral) and band >= 1 for band in bands)):
        raise UserError(
            f"Bands are counted from 1. Name red, green and blue, or one band, not {bands!r}.",
            "bands",
        )


def choose_bands(raster: Raster, asked: Sequence[int] | None) -> tuple[list[int], str | None]:
    """Red, green and blue, or a single band; and a note where that is a guess."""
    check_bands(asked)
    if isinstance(asked, ModelBands):
        asked = asked.find_in(raster)
    count = len(raster.bands)
    if asked is not None:
        if max(asked) > count:
            message = f"{raster.name} has bands 1 to {count}, not {list(asked)}."
            raise UserError(message, "bands")
        return [int(index) for index in asked], None

    colours = [band.colour for band in raster.bands]
    descriptions = [band.description.strip().lower() for band in raster.bands]
    named = [
        [names.index(colour) + 1 for colour in RGBA[:3]]
        for names in (colours, descriptions)
        if all(names.count(colour) == 1 for colour in RGBA[:3])
    ]
    if named and named[0] == named[-1]:
        return named[0], None
    data = [index for index in range(1, count + 1) if colours[index - 1] != "alpha"]
    if count == 1 or len(data) == 1:
        return data or [1], None
    names_a_colour = set(colours + descriptions) & {*RGBA[:3], "nir"}
    if len(data) == 3 and not names_a_colour:
        return data, "The bands have no colour names, so 1, 2, 3 are taken as red, green, blue."
    raise UserError(
        f"{raster.name} does not say clearly which bands are red, green and blue: "
        f"{_list_bands(raster.bands)}. Name them, as in 3,2,1, or name one band.",
        "bands",
    )


def _list_bands(bands: list[Band]) -> str:
    return ", ".join(
        f"{index} {band.colour}" + (f" ({band.description:.30})" if band.description else "")
        for index, band in enumerate(bands[:16], 1)
    )


def is_transparency(alpha: NDArray, colours: NDArray, band: Band) -> bool:
    """GDAL tags the fourth of four bytes as alpha, though it is often infrared, and 0 over water.

    Real alpha is opaque in nearly all of what it shows, or hides only one flat colour.
    """
    is_clear = alpha == 0
    shown, hidden = alpha[~is_clear], colours[:, is_clear]
    opaque_levels = [*_OPAQUE_LEVELS, 2 ** (band.bits or 8) - 1]
    if band.dtype.kind in "fb":
        opaque_levels.append(1)
    if shown.size and shown.max() in opaque_levels and (shown == shown.max()).mean() > 0.9:
        return True
    return bool(hidden.size and (hidden == hidden[:, :1]).all())
