"""A model finds the bands that it was trained on in files with another order of bands."""

import numpy as np
import pytest
import rasterio
from PIL import Image
from rasters import UTM, noise, save

from mmrsod import UserError
from mmrsod.imaging import open_image
from mmrsod.imaging.bands import ModelBands, shared_band_names, shared_band_numbers

pytestmark = pytest.mark.usefixtures("in_tmp_path")
BLUE_FIRST, RED_FIRST = "Blue Green Red NIR", "red green blue nir"


def image(kind):
    """A photo, an 8-bit TIFF that GDAL tags as RGB, an unnamed one, or one with these names."""
    if kind == "photo":
        Image.new("RGB", (4, 4)).save("photo.jpg")
        return "photo.jpg"
    dtype = "uint8" if kind == "tagged" else "uint16"
    with rasterio.open(f"{kind}.tif", "w", "GTiff", 4, 4, 4, dtype=dtype, **UTM) as file:
        file.write(np.ones((4, 4, 4), dtype))
        if " " in kind:
            file.descriptions = kind.split()
    return f"{kind}.tif"


def model_bands(trained_on, numbers):
    return ModelBands(numbers, trained_on and shared_band_names([image(trained_on)], numbers))


@pytest.mark.parametrize(
    "trained_on, numbers, given, expected",
    [
        *((kind, (3, 2, 1), "photo", [1, 2, 3]) for kind in (BLUE_FIRST, "unnamed", "tagged")),
        *((kind, (3, 2, 1), RED_FIRST, [1, 2, 3]) for kind in (BLUE_FIRST, "unnamed", "tagged")),
        *(
            (kind, (3, 2, 1), kind, [3, 2, 1])
            for kind in (BLUE_FIRST, "unnamed", "tagged", "photo")
        ),
        (BLUE_FIRST, (3, 2, 1), "tagged", [1, 2, 3]),
        (BLUE_FIRST, (4, 3, 2), RED_FIRST, [4, 1, 2]),
        (BLUE_FIRST, (4, 3, 2), "unnamed", [4, 3, 2]),
        ("unnamed", (4, 3, 2), RED_FIRST, [4, 3, 2]),
        ("B2 B3 B4 B8", (4,), "B8 B4 B3 B2", [1]),
        # A model file of format 2 or 3 has no names.
        (None, (3, 2, 1), "photo", [1, 2, 3]),
        (None, (3, 2, 1), "tagged", [3, 2, 1]),
    ],
)
def test_bands_are_found_by_name_where_both_have_names(trained_on, numbers, given, expected):
    with open_image(image(given), model_bands(trained_on, numbers)) as reader:
        assert reader.indexes == expected


def test_a_missing_band_is_not_replaced_by_another():
    bands = model_bands("nir red green blue", (1, 2, 3))
    with pytest.raises(UserError, match="nir"), open_image(image("photo"), bands):
        pass


@pytest.mark.parametrize("trained_on", [None, "unnamed", "tagged", "B1 B2 B3 B4"])
def test_alpha_is_not_taken_for_a_models_fourth_band(trained_on):
    bands, values = model_bands(trained_on, (4, 3, 2)), noise(4, 16, 16)
    values[:, :3] = 0  # a nodata border
    with open_image(save(values, "infrared.tif"), bands) as reader:  # GDAL tags it as alpha too
        assert reader.indexes == [4, 3, 2]
    values[3, 3:] = 255
    with pytest.raises(UserError, match="alpha"), open_image(save(values, "rgba.tif"), bands):
        pass


def test_a_dataset_has_one_order_of_bands():
    images = [image(BLUE_FIRST), image(RED_FIRST)]
    assert shared_band_names(images, (3, 2, 1)) is None
    with pytest.raises(UserError, match="order"):
        shared_band_numbers(images, model_bands(BLUE_FIRST, (3, 2, 1)))
