"""Files that earlier releases wrote still open, and give what they gave then.

Never write `stored/` anew. A new format adds files; a changed model adds a migration.
"""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors import safe_open
from support import REPO, TINY, TINY_DCPNET, mmrsod

from mmrsod import Predictor
from mmrsod.apis.loading import open_backend
from mmrsod.backends.base import RuntimeOptions
from mmrsod.formats.predict_defaults import PredictDefaults

STORED = REPO / "tests/stored"
GRAPH = STORED / "rdnet_format1.onnx"
PREDICT = "predict", "images", "--out", "found", "--model", GRAPH, "--mask", "--polygons"


def stored_defaults(model):
    return open_backend(model, None, RuntimeOptions()).defaults


@pytest.mark.parametrize(
    "model, checkpoint, result",
    [
        (TINY, STORED / "rdnet_format1.pth", "rdnet"),
        (TINY_DCPNET, STORED / "dcpnet_format1.pth", "dcpnet"),
        (STORED / "rdnet_format1.safetensors", None, "rdnet"),
        (STORED / "rdnet_format1.onnx", None, "rdnet"),
        (STORED / "rdnet_format1.xml", None, "rdnet"),
    ],
)
def test_it_gives_the_same_map(model, checkpoint, result):
    then = np.load(STORED / "results.npz")
    assert np.ptp(then[result]) > 0.05
    assert Predictor(model, checkpoint)(then["picture"]) == pytest.approx(then[result], abs=1e-4)


@pytest.mark.parametrize("suffix", [".safetensors", ".onnx", ".xml"])
@pytest.mark.parametrize("version, unsure", [(2, None), (3, 40)])
def test_later_formats_give_their_own_settings(version, unsure, suffix):
    model, then = STORED / f"rdnet_format{version}{suffix}", np.load(STORED / "results.npz")
    predictor, image = Predictor(model), np.tile(then["picture"], (2, 2, 1))
    assert stored_defaults(model) == PredictDefaults(48, 0.5, (3, 2, 1), 0.4, 6, unsure)
    as_told = Predictor(STORED / "rdnet_format1.onnx", tile=48)(image[:, :, ::-1])
    assert predictor(image) == pytest.approx(as_told, abs=1e-4)


@pytest.mark.parametrize("suffix", [".safetensors", ".onnx"])
def test_format_4_gives_its_classes_and_band_names(suffix):
    model, then = STORED / f"rdnet_format4{suffix}", np.load(STORED / "results.npz")
    predictor = Predictor(model)
    assert stored_defaults(model).to_dict() == dict(
        bands=(4, 3, 2), band_names=("nir", "red", "green"), classes=("ship", "油罐 'a/b'")
    )
    image = np.dstack([then["picture"][:, :, :1], then["picture"][:, :, ::-1]])
    as_rasterio_reads_it = image.transpose(2, 0, 1).astype(np.uint16)
    assert predictor(as_rasterio_reads_it) == pytest.approx(then["rdnet"], abs=1e-4)


@pytest.mark.parametrize("suffix", [".safetensors", ".onnx"])
def test_format_5_tells_its_classes_apart(suffix):
    """It is format 1's model, whose probability two classes share in the ratio of 1 to 3."""
    model, then = STORED / f"rdnet_format5{suffix}", np.load(STORED / "results.npz")
    classes = "ship", "油罐 'a/b'"
    assert stored_defaults(model).to_dict() == dict(
        threshold=0.3, classes=classes, shape="oriented_box", core=0.8, min_distance=3
    )
    predictor, expected = Predictor(model), then["rdnet"][..., None] * [0.25, 0.75]
    assert predictor(then["picture"], by_class=True) == pytest.approx(expected, abs=1e-4)
    assert {item.class_name for item in predictor.objects(then["picture"])} == {classes[1]}


def test_a_stored_result_folder_with_classes_gives_its_objects_again(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED / "results_classes", tmp_path / "moved"))

    def rows(folder):
        with open(f"{folder}/objects.csv", encoding="utf-8-sig") as file:
            return [(row["source"], row["class"], row["area_px"]) for row in csv.DictReader(file)]

    before = rows("found")
    assert {name for _, name, _ in before} == {"油罐 'a/b'"}
    assert mmrsod("objects", "found", "--out", "again") == 0
    assert rows("again") == before
    model = STORED / "rdnet_format5.onnx"
    assert mmrsod("predict", "images", "--out", "found", "--model", model, "--threshold", 0.99) == 0
    assert rows("found") != before  # only files that are known to be mmrsod's own are replaced


def test_a_stored_result_folder_is_up_to_date_for_its_own_version(tmp_path, monkeypatch):
    monkeypatch.setattr("mmrsod.predict.jobs.__version__", "0.1.0")
    monkeypatch.chdir(shutil.copytree(STORED / "results_format1", tmp_path / "moved"))
    maps = [Path("found/photo.png"), Path("found/scene.tif")]
    inodes = [path.stat().st_ino for path in maps]
    assert mmrsod(*PREDICT, "--threshold", 0.3, "--skip-existing") == 0
    assert [path.stat().st_ino for path in maps] == inodes


def test_a_stored_result_folder_is_recognised_as_ours(tmp_path, monkeypatch):
    def pixels(path):
        with Image.open(path) as image:
            return np.array(image)

    monkeypatch.chdir(shutil.copytree(STORED / "results_format1", tmp_path / "moved"))
    maps = [path for path in Path("found").rglob("*") if path.suffix in (".png", ".tif")]
    before = {path: pixels(path) for path in maps}
    assert mmrsod(*PREDICT, "--threshold", 0.3, "--skip-existing") == 0
    # They were written by 0.1.0, so they are replaced, and with the same pixels.
    assert len(maps) == 4
    for path in maps:
        np.testing.assert_array_equal(pixels(path), before[path])
    contents = {path: path.read_bytes() for path in maps}
    assert mmrsod("objects", "found") == 0
    assert len(Path("found/objects.csv").read_text().splitlines()) == 1 + 2
    # Only files that are known to be mmrsod's own are replaced.
    assert mmrsod(*PREDICT, "--threshold", 0.6) == 0
    assert all(path.read_bytes() != contents[path] for path in maps)


def test_export_writes_the_earliest_format_that_holds_the_settings(tmp_path):
    for version in 1, 2, 3, 4, 5:
        source, out = (
            STORED / f"rdnet_format{version}.safetensors",
            tmp_path / f"{version}.safetensors",
        )
        assert mmrsod("export", source, "--out", out) == 0
        with safe_open(source, "np") as old, safe_open(out, "np") as new:
            assert json.loads(new.metadata()["mmrsod"]) == json.loads(old.metadata()["mmrsod"])
            assert json.loads(new.metadata()["mmrsod"])["format"] == version


def test_a_stored_run_resumes(data, tmp_path):
    shutil.copy(STORED / "rdnet_format1.pth", tmp_path / "epoch_4.pth")
    args = "--data-root", data, "--work-dir", tmp_path, "--resume"
    assert mmrsod("train", TINY, *args, "--cfg-options", "train_cfg.max_epochs=5") == 0
    state = torch.load(tmp_path / "epoch_5.pth", weights_only=True)["optimizer"]["state"]
    assert {int(weight["step"]) for weight in state.values()} == {20}  # four steps an epoch
