"""Which of an image's bands the model sees, and whether its alpha band hides anything."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from mmrsod.imaging.band_names import ModelBands
from mmrsod.imaging.rasters import RGBA, Band, Raster
from mmrsod.utils.errors import UserError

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
