"""Masks and maps as GIS tools and paint programs write them."""

import cv2
import numpy as np
import pytest
from matplotlib.image import imsave
from PIL import Image
from rasters import save, ship

from mmrsod import UserError
from mmrsod.imaging import load_mask, read_mask
from mmrsod.imaging.released_maps import load_map

pytestmark = pytest.mark.usefixtures("in_tmp_path")
BANDS, SHIP = ship()
GAPS = np.indices(SHIP.shape).sum(axis=0) < 50


def painted(background, paint, soft=False):
    share = cv2.GaussianBlur(SHIP * 1.0, (5, 5), 0.8) if soft else SHIP * 1.0
    mixed = share[..., None] * paint + (1 - share[..., None]) * background
    return Image.fromarray(mixed.round().astype(np.uint8))


@pytest.mark.parametrize(
    "dtype, one, nodata",
    [
        ("u1", 1, 255),
        ("u2", 1, 65535),
        ("u2", 255, 65535),
        ("i2", 1, -9999),
        ("u1", 255, 128),
        ("f4", 1, np.nan),
        ("f8", 1, -1),
        ("i8", 1, -1),
    ],
)
def test_declared_nodata_is_neither_object_nor_background(dtype, one, nodata):
    save(np.where(GAPS, nodata, SHIP * one).astype(dtype), nodata=nodata)
    foreground, valid = load_mask("scene.tif")
    assert np.array_equal(foreground, SHIP)
    assert np.array_equal(valid, ~GAPS)


def test_nodata_of_zero_is_the_background():
    foreground, valid = load_mask(save(SHIP.astype("u1"), nodata=0))
    assert np.array_equal(foreground, SHIP)
    assert valid.all()
    assert load_map("scene.tif").valid.all()


@pytest.mark.parametrize("mask", [SHIP, SHIP & False])
def test_a_warped_masks_alpha_is_nodata(mask):
    save(np.stack([mask, ~GAPS]) * np.uint8(255), alpha="yes")
    foreground, valid = load_mask("scene.tif")
    assert np.array_equal(foreground, mask)
    assert np.array_equal(valid, ~GAPS)


@pytest.mark.parametrize("one, fill", [(1, 254), (255, 65535), (1, 3e38)])
def test_a_small_object_beside_an_undeclared_fill_is_not_inverted(one, fill):
    labels = np.zeros((300, 300), np.float32)
    labels[100:104, 100:104], labels[:, :30] = one, fill
    with pytest.raises(UserError, match=r"ambiguous.*nodata"):
        read_mask(save(labels))


@pytest.mark.parametrize("one", [1, 255, 65535])
def test_16_bit_rgb(one):
    cv2.imwrite("m.png", np.dstack([SHIP] * 3) * np.uint16(one))
    assert np.array_equal(read_mask("m.png"), SHIP)


@pytest.mark.parametrize("paint", [(128, 0, 0), (139, 0, 0), (100, 0, 0), (0, 100, 0), (0, 0, 128)])
@pytest.mark.parametrize("name, soft", [("m.png", True), ("m.jpg", False)])
def test_dark_paint_with_soft_edges(paint, name, soft):
    painted((0, 0, 0), paint, soft).save(name, quality=90)
    found = read_mask(name)
    assert (found & SHIP).sum() / (found | SHIP).sum() > 0.94


@pytest.mark.parametrize("background", [(255, 255, 255), (0, 0, 255), (0, 200, 0)])
@pytest.mark.parametrize("paint", [(255, 0, 0), (100, 0, 0)])
@pytest.mark.parametrize("soft", [False, True])
def test_a_colour_on_another_colour_is_refused(background, paint, soft):
    painted(background, paint, soft).save("m.png")
    with pytest.raises(UserError, match=r"m\.png is ambiguous"):
        read_mask("m.png")


@pytest.mark.parametrize("mask", [SHIP, ~SHIP, SHIP & False])
def test_a_mask_that_matplotlib_saved(mask):
    imsave("m.png", mask)
    assert np.array_equal(read_mask("m.png"), mask)


def test_an_image_given_as_a_mask_is_refused():
    with pytest.raises(UserError, match="swapped"):
        read_mask(save(BANDS))


def test_a_probability_just_past_one_is_still_a_probability():
    assert load_map(np.array([[0, 0.2, 1.0000002]], "f4")).values.tolist() == [[0, 51, 255]]


def test_a_maps_scale_and_nodata():
    stored = np.where(GAPS, 255, np.where(SHIP, 254, 127)).astype("u1")
    values, valid = load_map(save(stored, nodata=255, edit=dict(scales=(1 / 254,))))
    assert np.array_equal(valid, ~GAPS)
    assert np.array_equal(values, np.where(GAPS, 0, np.where(SHIP, 255, 128)))
