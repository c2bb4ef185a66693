"""Which of a file's bands the model sees."""

from collections.abc import Sequence
from pathlib import Path

from rasterio.enums import ColorInterp
from rasterio.io import DatasetReader

from mmrsod.errors import UserError

_COLOURS = ("red", "green", "blue")


def choose_bands(dataset: DatasetReader, asked: Sequence[int] | None, path: Path) -> list[int]:
    """Red, green and blue, or a single band. The file must say which, or the user."""
    if any("complex" in dtype for dtype in dataset.dtypes):
        raise UserError(f"{path} holds complex numbers. Convert them to amplitudes.")
    if asked:
        if not set(asked) <= set(dataset.indexes):
            raise UserError(f"{path} has bands 1 to {dataset.count}, not {list(asked)}.")
        return list(asked)
    meanings = [meaning.name for meaning in dataset.colorinterp]
    descriptions = [(text or "").strip().lower() for text in dataset.descriptions]
    found = [
        [names.index(colour) + 1 for colour in _COLOURS]
        for names in (meanings, descriptions)
        if all(names.count(colour) == 1 for colour in _COLOURS)
    ]
    if found and found[0] == found[-1]:
        return found[0]
    data = [i for i in dataset.indexes if dataset.colorinterp[i - 1] is not ColorInterp.alpha]
    if len(data) == 1:
        return data
    listed = ", ".join(
        f"{index} {meaning}" + (f" ({text:.30})" if text else "")
        for index, meaning, text in zip(range(1, 17), meanings, descriptions, strict=False)
    )
    raise UserError(
        f"{path} does not say clearly which bands are red, green and blue: {listed}. Name them, "
        "as in --bands 3,2,1, or name one band."
    )
