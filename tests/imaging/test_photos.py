"""Grey PNG files, as most masks and maps are, keep their metadata and are refused if damaged."""

import numpy as np
import pytest
from PIL import Image, ImageOps

from mmrsod.imaging.photos import read_photo
from mmrsod.utils.errors import UserError

NOISE = np.random.default_rng(0).integers(0, 256, (300, 301), np.uint8)
TURNED = Image.Exif()
TURNED[0x0112] = 6


@pytest.mark.parametrize(
    "options", [{}, dict(dpi=(72, 72)), dict(transparency=7), dict(exif=TURNED)]
)
def test_a_grey_png_keeps_its_pixels_nodata_and_orientation(tmp_path, options):
    path = tmp_path / "a.png"
    Image.fromarray(NOISE).save(path, **options)
    (values,), (valid,) = read_photo(path, lambda: None).read([1])
    assert np.array_equal(values, ImageOps.exif_transpose(Image.open(path)))
    assert np.array_equal(valid, values != options.get("transparency"))


def test_no_damage_gives_other_pixels_than_pillows(tmp_path):
    path = tmp_path / "a.png"
    Image.fromarray(NOISE[:5, :6]).save(path)
    whole = path.read_bytes()
    for end, byte in enumerate(whole):
        for content in whole[:end], whole[:end] + bytes([byte ^ 1]) + whole[end + 1 :]:
            path.write_bytes(content)
            try:
                raster = read_photo(path, lambda: None)
            except UserError:
                continue
            assert raster is None or np.array_equal(raster.read([1])[0][0], Image.open(path))
