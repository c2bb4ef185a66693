"""Models that tell classes apart, and the class map that is stored beside each map."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
import rasterio
from PIL import Image
from rasterio.transform import Affine
from rasters import UTM, Redness, noise, predict_all, save
from support import mmrsod

from mmrsod import Predictor, UserError
from mmrsod.formats.predict_defaults import PredictDefaults
from mmrsod.imaging.images import open_image
from mmrsod.imaging.released_maps import read_map
from mmrsod.predict.inference import model_filter
from mmrsod.predict.inputs import find_inputs
from mmrsod.predict.tiling import TilePlan

pytestmark = pytest.mark.usefixtures("in_tmp_path")
NAMES = "red, (dark); ship", "緑"
POLYGONS = dict(polygons="geojson")


class Colours(Redness):
    """The red and the green value are the probabilities of two classes."""

    identity, classes = "colours", NAMES

    def __init__(self, **defaults):
        super().__init__()
        self.defaults = PredictDefaults(classes=NAMES, **defaults)

    def __call__(self, tiles):
        self.tiles += tiles
        return [tile[:, :, :2] / np.float32(255) for tile in tiles]


def scene():
    """A red square, and a green one across the column 64. No class alone is above 0.5."""
    image = np.zeros((3, 80, 128), np.uint8)
    image[2] = 9
    image[:2, 10:20, 10:20] = np.reshape([120, 84], (2, 1, 1))
    image[:2, 50:70, 56:76] = np.reshape([84, 120], (2, 1, 1))
    return image


def read(path):
    with Image.open(path) as image:
        return np.array(image)


def found(folder="out"):
    with open(f"{folder}/objects.csv", encoding="utf-8-sig") as file:
        return sorted((row["class"], float(row["area_px"])) for row in csv.DictReader(file))


def predictor(backend, **settings):
    return type("Stub", (Predictor,), dict(load_backend=lambda self: backend))(**settings)


@pytest.mark.parametrize("tile", [64, "whole"])
@pytest.mark.parametrize("name, place, value", [("a.tif", UTM, 203), ("a.png", {}, 204)])
def test_the_map_sums_the_classes_and_the_class_map_names_the_likeliest(tile, name, place, value):
    predict_all([save(scene(), name, place)], Colours(), POLYGONS, tile=tile)
    np.testing.assert_array_equal(read(f"out/{name}"), (scene()[0] > 0) * value)
    np.testing.assert_array_equal(read(f"out/classes/{name}"), 1 + (scene()[1] == 120))
    assert found() == [(NAMES[0], 100), (NAMES[1], 400)]


def test_tiles_are_blended_before_a_pixel_gets_its_class():
    class ByTile(Colours):
        def __call__(self, tiles):  # the left tile is sure of its class, and the right one is not
            return [np.full((64, 64, 2), (1, 0) if t[0, 0, 2] else (0.4, 0.5), "f") for t in tiles]

    image = np.zeros((64, 96, 3), np.uint8)
    image[0, 0, 2] = 1
    predict_all([save(image.transpose(2, 0, 1))], ByTile())
    # With equal weights, in the middle of the overlap, the classes have 0.7 and 0.25.
    assert read("out/classes/scene.tif")[30, [0, 47, 48, 50, 95]].tolist() == [1, 1, 1, 1, 2]
    assert read("out/scene.tif")[30, 47:49].mean() == pytest.approx(0.95 * 254, abs=1)


def test_a_large_class_map_has_nodata_and_only_real_classes_in_its_overviews():
    class Three(Colours):
        classes = "a", "b", "c"

        def __call__(self, tiles):
            return [tile[:, :, [0, 2, 1]] / np.float32(765) for tile in tiles]

    image = noise(3, 600, 600)
    image[2], image[:, :301] = 1, 0
    predict_all([save(image, nodata=0)], Three(), tile=512)
    with rasterio.open("out/classes/scene.tif") as file:
        assert file.transform == UTM["transform"]
        np.testing.assert_array_equal(file.read_masks(1) > 0, image[0] > 0)
    with rasterio.open("out/classes/scene.tif", overview_level=0) as file:
        assert np.unique(file.read()).tolist() == [1, 3, 255]


def test_joined_files_get_the_classes_of_one_file():
    east = UTM | dict(transform=UTM["transform"] * Affine.translation(64, 0))
    names = save(scene()[..., :64], "west.tif"), save(scene()[..., 64:], "east.tif", east)
    predict_all(names, Colours(), POLYGONS, tile=48)
    classes = np.hstack([read(f"out/classes/{name}") for name in names])
    np.testing.assert_array_equal(classes, 1 + (scene()[1] == 120))
    assert found() == [(NAMES[0], 100), (NAMES[1], 400)]


def test_a_map_without_its_record_gives_the_same_objects():
    predict_all([save(scene())], Colours(shape="box", core=0.5), POLYGONS)
    assert found() == [(NAMES[0], 400), (NAMES[1], 1600)]
    shutil.copytree("out/classes", "copy/classes")
    shutil.copy("out/scene.tif", "copy")
    assert mmrsod("objects", "copy") == 0
    assert found("copy") == found()


def test_a_rerun_repeats_only_what_is_missing_or_changed():
    def is_skipped(backend):
        (result,) = predict_all(["scene.tif"], backend, skip_existing=True).values()
        assert not result.error
        return result.skipped

    predict_all([save(scene())], Colours(), POLYGONS)
    assert is_skipped(Colours())
    Path("out/classes/scene.tif").unlink()
    assert not is_skipped(Colours())
    assert found() == [(NAMES[0], 100), (NAMES[1], 400)]
    assert not is_skipped(Colours(core=0.5))  # the same weights, with other settings
    assert found() == [(NAMES[0], 400), (NAMES[1], 1600)]
    assert not is_skipped(Redness())
    assert not Path("out/classes/scene.tif").exists()


def test_a_class_map_is_not_taken_for_a_map_or_an_input(capsys):
    predict_all([save(scene())], Colours())
    with pytest.raises(UserError, match="class of each pixel"):
        read_map("out/classes/scene.tif")
    assert mmrsod("objects", "out/classes/scene.tif") != 0
    assert "class of each pixel" in capsys.readouterr().err
    Path("out/scene.tif").unlink()  # the subfolders of a folder without images are searched
    for folder in "out", "out/classes":
        with pytest.raises(UserError, match="no images"):
            find_inputs([folder], Path("other"), print)
    assert mmrsod("objects", "out") != 0


def test_the_predictor_gives_the_sum_or_each_class():
    image, model = scene().transpose(1, 2, 0), predictor(Colours(), tile=64)
    assert model.classes == NAMES
    assert model(image, by_class=True) == pytest.approx(image[..., :2] / 255, abs=1e-6)
    assert model(image) == pytest.approx(image[..., :2].sum(-1) / 255, abs=1e-6)
    assert [item.class_name for item in model.objects(image, min_area=200)] == [NAMES[1]]
    with pytest.raises(UserError, match="classes"):
        predictor(Redness())(image, by_class=True)


def test_tile_sizes_can_be_compared_for_a_model_of_points():
    model = predictor(Colours(shape="point", min_distance=6))
    (sheet,) = model.try_tiles(save(scene()), "out")
    assert sheet.is_file()


def test_the_minimum_distance_scales_as_a_length():
    backend = Colours(shape="point", min_distance=4, min_pixels=4)  # with an input of 100 pixels
    with open_image(scene()) as image:
        object_filter = model_filter(backend, image, TilePlan((300, 300), 0.25))
    assert (object_filter.min_distance, object_filter.min_pixels) == (12, 36)


@pytest.mark.parametrize(
    "values", [dict(shape="circle"), dict(shape="point"), dict(core=0), dict(min_distance=-1)]
)
def test_wrong_settings_are_refused(values):
    with pytest.raises(UserError, match=next(iter(values))):
        PredictDefaults.from_dict(values, "a config")
