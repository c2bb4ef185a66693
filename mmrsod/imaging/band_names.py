"""Finds the bands that a model was trained on in another image, by name where both have names."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from mmrsod.imaging.rasters import RGBA, Raster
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
