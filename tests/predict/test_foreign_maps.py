"""`mmrsod objects` tells other programs' saliency maps from masks."""

from pathlib import Path

import cv2
import numpy as np
import pytest
import rasterio
from PIL import Image
from rasters import save

from mmrsod import apis
from mmrsod.imaging.maps import read_software_tag
from mmrsod.utils.errors import UserError

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def faint_map():
    """A network's output for an empty image: smooth noise of a few 8-bit values."""
    logits = cv2.resize(np.random.default_rng(0).normal(-7.5, 1.3, (44, 44)), (352, 352))
    return (255 / (1 + np.exp(-logits))).round().astype(np.uint8)


def squares(values):
    mask = np.zeros((40, 20 * len(values)), np.uint8)
    for index, value in enumerate(values):
        mask[10:25, 20 * index + 2 : 20 * index + 17] = value
    return mask


def count_objects(**images):
    Path("maps").mkdir()
    for stem, values in images.items():
        Image.fromarray(values).save(f"maps/{stem}.png")
    return [len(objects) for objects in apis.objects("maps").values()]


def test_a_faint_map_has_no_objects(capsys):
    assert count_objects(a=faint_map()) == [0]
    assert not capsys.readouterr().err


@pytest.mark.parametrize("values", [range(12, 241, 12), [100, 200, 255], [1, 1]])
def test_every_region_of_a_mask_is_an_object_and_the_user_is_told(values, capsys):
    assert count_objects(a=squares(values), b=squares([255]), c=squares([0])) == [len(values), 1, 0]
    (warning,) = capsys.readouterr().err.splitlines()
    assert warning.startswith("a.png: ")
    assert "mask" in warning


def test_a_mask_of_only_1_and_2_is_not_taken_for_an_empty_map():
    with pytest.raises(UserError, match="background"):
        count_objects(a=squares([1]) + 1)


def test_one_real_map_makes_its_neighbours_maps(capsys):
    real = cv2.GaussianBlur(squares([255]), (0, 0), 2)
    assert count_objects(a=np.minimum(faint_map(), 1), b=real) == [0, 1]
    assert "b.png" in capsys.readouterr().err


@pytest.mark.parametrize("options", [dict(bigtiff="yes"), dict(bigtiff="no", endianness="big")])
def test_the_software_tag_is_read_as_gdal_wrote_it(options):
    path = Path(save(squares([1]), **options))
    assert read_software_tag(path) == ""
    with rasterio.open(path, "r+") as file:
        file.update_tags(TIFFTAG_SOFTWARE="some program")
    assert read_software_tag(path) == "some program"


@pytest.mark.parametrize("content", [b"", b"II*", b"\x89PNG\r\n\x1a\n\0", b"Written by mmrsod"])
def test_a_broken_file_has_no_software_tag(content):
    Path("a.png").write_bytes(content)
    assert read_software_tag(Path("a.png")) == ""
