"""The choice of tile size, and a model's own settings."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from PIL import Image
from rasters import UTM, Redness, close_to, noise, predict, save

from mmrsod import UserError
from mmrsod.export.int8 import read_calibration_images
from mmrsod.formats.predict_defaults import PredictDefaults
from mmrsod.imaging import open_image
from mmrsod.predict.inference import predict_objects
from mmrsod.predict.options import OutputOptions, Tiling
from mmrsod.predict.tiling import plan_tiles

pytestmark = [
    pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning"),
    pytest.mark.usefixtures("in_tmp_path"),
]


def model(**defaults):
    backend = Redness()
    backend.defaults = PredictDefaults(**defaults)
    return backend


@pytest.mark.parametrize(
    "shape, is_scene, tile",
    [
        ((1024, 1024), False, None),
        ((1000, 5000), False, (576, 576)),
        ((9000, 9000), False, (576, 576)),
        ((1024, 1024), True, None),
        ((1025, 1024), True, (576, 576)),
    ],
)
def test_a_photo_is_predicted_whole_and_a_strip_or_a_scene_in_tiles(shape, is_scene, tile):
    image = SimpleNamespace(name="x", shape=shape, raster=SimpleNamespace(is_scene=is_scene))
    assert plan_tiles(Redness(), image, Tiling()).tile == tile
    if shape == (9000, 9000):
        with pytest.raises(UserError, match="past the limit"):
            plan_tiles(Redness(), image, Tiling("whole"))
    else:
        assert plan_tiles(model(tile=64), image, Tiling("whole")).tile is None


@pytest.mark.parametrize(
    "whole_up_to, side, is_whole", [(1200, 1200, True), (1200, 1201, False), (500, 1024, True)]
)
def test_a_scene_is_predicted_whole_up_to_the_size_that_training_saw_whole(
    whole_up_to, side, is_whole
):
    backend = model(whole_up_to=whole_up_to)
    predict(save(noise(3, 40, side)), backend, tile=None)
    assert (backend.tiles[0].shape[:2] == (40, side)) == is_whole


class Shrinking(Redness):
    """Loses small objects in a large image, as a network does."""

    def __call__(self, tiles):
        small = (cv2.resize(tile, (100, 100), interpolation=cv2.INTER_AREA) for tile in tiles)
        maps = zip(super().__call__(list(small)), tiles, strict=True)
        return [cv2.resize(found, tile.shape[1::-1]) for found, tile in maps]


@pytest.mark.parametrize("layout", ["jpeg", "hwc", "chw"])
@pytest.mark.parametrize("shape", [(1300, 1500), (1000, 2400)])
def test_a_large_photo_is_predicted_whole_only_if_it_shows_a_large_object(layout, shape):
    def tiling_and_count(rgb):
        source = rgb.transpose(2, 0, 1) if layout == "chw" else rgb
        if layout == "jpeg":
            Image.fromarray(rgb).save(source := "a.jpg")
        with open_image(source) as image:
            found = predict_objects(Shrinking(), image, Tiling(), OutputOptions())
            return str(plan_tiles(Shrinking(), image, Tiling())), len(found)

    small, large = np.zeros((2, *shape, 3), np.uint8)
    small[100:108, 200:208] = small[800:808, 1200:1208] = large[200:800, 300:1100] = 255
    assert tiling_and_count(small) == ("in tiles of 576 px", 2)
    assert tiling_and_count(large) == ("whole", 1)


@pytest.mark.parametrize(
    "place, asked, seen",
    [
        (UTM, {}, (50, 50)),  # 100 pixels of 1 m, on a grid of 2 m
        ({}, {}, (128, 128)),  # larger than the image
        (dict(transform=UTM["transform"]), {}, (128, 128)),
        (UTM, dict(tile=40), (40, 40)),
        (UTM, dict(tile=500), (90, 90)),
        (UTM, dict(resolution=1.4), (70, 70)),
        (UTM, dict(tile="whole"), (80, 90)),
    ],
)
def test_the_models_tile_size_and_bands_hold_unless_others_are_given(place, asked, seen):
    save(values := noise(6, 80, 90), place=place)
    backend, asked = model(tile=128, resolution=1.0, bands=(5, 2, 1)), dict(tile=None) | asked
    assert predict(backend=backend, **asked) == close_to(values[4])
    assert {tile.shape[:2] for tile in backend.tiles} == {seen}
    assert predict(backend=backend, bands=[2], **asked) == close_to(values[1])


def test_the_models_minimum_area_follows_the_tile_size():
    pixels = np.zeros((200, 200, 3), np.uint8)
    pixels[:3, :3], pixels[10:16, :6], pixels[50:62, :12], pixels[99:130, :30] = 255, 255, 255, 150
    backend = model(tile=100, threshold=0.7, min_pixels=20)

    def areas(tile=None, **options):
        with open_image(pixels) as image:
            found = predict_objects(backend, image, Tiling(tile), OutputOptions(**options), None)
        return sorted(each.area_px for each in found)

    assert areas() == [36, 144]
    assert areas(50) == [9, 36, 144]
    assert areas("whole") == [144]
    assert areas(min_area=0, threshold=0.5) == [9, 36, 144, 930]


@pytest.mark.parametrize(
    "values",
    [
        *(dict(tile=side) for side in (8, 64.5, "64", True)),
        *(dict(bands=bands) for bands in ([0], [1, 2], 3)),
        dict(resolution=float("nan")),
        dict(threshold=1),
        dict(min_pixels=-1),
        dict(tiles=64),
        [64],
    ],
)
def test_wrong_settings_are_refused(values):
    with pytest.raises(UserError, match=r"predict_cfg.* of mine"):
        PredictDefaults.from_dict(values, "mine")


def test_int8_is_calibrated_at_the_models_tile_size():
    paths = [save(noise(3, 80, 90)), save(noise(3, 20, 30), "small.png", place={})]
    shapes = [
        rgb.shape[:2] for rgb in read_calibration_images(model(tile=40, resolution=1), paths, None)
    ]
    assert shapes == [(50, 50)] * 4 + [(40, 40)]
    assert [rgb.shape[:2] for rgb in read_calibration_images(model(), paths, None)] == [
        (80, 90),
        (20, 30),
    ]
