"""The model in the package, on real data where there is some."""

import json

import numpy as np
import pytest
import rasterio
from mmengine import Config
from shapely.geometry import shape
from support import mmrsod

from mmrsod import Predictor, config_path
from mmrsod.apis.loading import load_model
from mmrsod.formats.model_spec import ModelSpec
from mmrsod.visualization.synthetic import draw_scene
from mmrsod.zoo import SHIPPED_MODEL


@pytest.fixture(scope="module")
def predictor():
    return Predictor()


def test_it_is_small_and_is_the_committed_configs_model():
    _, model, spec, *_ = load_model("shipped", None)
    assert sum(weight.numel() for weight in model.parameters()) <= 5e6
    assert SHIPPED_MODEL.stat().st_size <= 12e6
    assert spec == ModelSpec.of(Config.fromfile(config_path("rdnet_shipped_eorssd")))


def test_it_finds_drawn_objects_and_nothing_in_a_blank_view(predictor):
    rng, overlaps = np.random.default_rng(0), []
    for _ in range(8):
        image, mask = draw_scene(rng, 300)
        found, true = predictor(image) > 0.5, np.asarray(mask) > 0
        overlaps.append((found & true).sum() / (found | true).sum())
    assert np.median(overlaps) > 0.8
    sea = rng.normal((20, 50, 70), 3, (400, 400, 3)).astype(np.uint8)
    for blank in (sea, np.zeros_like(sea), np.full_like(sea, 255)):
        assert predictor(blank).max() < 0.5


@pytest.mark.long
def test_it_holds_its_score(real_data, predictor, tmp_path):
    predictor.write(real_data / "EORSSD/test-images", tmp_path / "maps")
    folders = "--gt", real_data / "EORSSD/test-labels", "--pred", f"ours={tmp_path / 'maps'}"
    assert mmrsod("eval", *folders, "--json", tmp_path / "scores.json") == 0
    scores = json.loads((tmp_path / "scores.json").read_text())["methods"]["ours"]
    assert scores["S"] >= 0.9208  # the limits for any shipped weights
    assert scores["MAE"] <= 0.0080
    assert scores["S"] == pytest.approx(0.9315, abs=2e-4)  # as docs/model_zoo.md states
    assert scores["MAE"] == pytest.approx(0.0070, abs=1e-4)


@pytest.mark.parametrize(
    "name, bands",
    [("cogeo", None), ("RGB.byte", None), ("rgb", (1, 2, 3)), ("L7_ETMs", (3, 2, 1))],
)
def test_real_scenes(real_data, tmp_path, name, bands):
    source = real_data / "geotiff" / f"{name}.tif"
    (path,) = Predictor(bands=bands).write(source, tmp_path, polygons="geojson")
    with rasterio.open(source) as scene, rasterio.open(path) as result:
        assert (result.crs, result.bounds, result.shape) == (scene.crs, scene.bounds, scene.shape)
        assert (result.dataset_mask() != scene.dataset_mask()).mean() < 0.001
    features = json.loads(path.with_suffix(".geojson").read_text())["features"]
    assert all(shape(feature["geometry"]).is_valid for feature in features)
