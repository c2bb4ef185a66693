"""Options and arguments that could not do what they say are refused before any work."""

import numpy as np
import pytest
import rasterio
from PIL import Image
from rasters import noise, save
from support import REPO, TINY

from mmrsod import Predictor, UserError, test, train
from mmrsod.apis import export
from mmrsod.apis.configs import read_config

pytestmark = pytest.mark.usefixtures("in_tmp_path")
GRAPH = REPO / "tests/stored/rdnet_format1.onnx"


@pytest.mark.parametrize(
    "key, meant",
    [
        ("lr", "optim_wrapper.optimizer.lr"),
        ("optimizer.lr", "optim_wrapper.optimizer.lr"),
        ("batch_size", "train_dataloader.batch_size"),
        ("max_epochs", "train_cfg.max_epochs"),
        ("epochs", "train_cfg.max_epochs"),
        ("val_fraction", "train_dataloader.dataset.val_fraction"),
        ("train_dataloder.batch_size", "train_dataloader.batch_size"),
        ("folders.val_fraction", "train_dataloader.dataset.val_fraction"),  # a recipe's variable
        ("data_preprocessor.mean", "model.data_preprocessor.mean"),
        ("model.train_cfg.max_epochs", "train_cfg.max_epochs"),
        ("model.test_cfg.threshold", "predict_cfg.threshold"),
    ],
)
def test_an_option_that_reaches_nothing_names_the_key_that_was_meant(key, meant):
    with pytest.raises(UserError, match=f"Did you mean {meant}"):
        read_config("shipped", {key: 2})


def test_a_variable_that_a_config_copies_or_never_uses(tmp_path):
    base = f"_base_ = {str(TINY)!r}\nlr = 0.5\n"
    (unused := tmp_path / "unused.py").write_text(base)
    (used := tmp_path / "used.py").write_text(base + "optim_wrapper = dict(optimizer=dict(lr=lr))")
    assert read_config(used).optim_wrapper.optimizer.lr == 0.5
    for path, options in (unused, {}), (used, dict(lr=0.1)):
        with pytest.raises(UserError, match=r"optim_wrapper\.optimizer\.lr"):
            read_config(path, options)


@pytest.mark.parametrize(
    "key, value",
    [
        *(("train_cfg.max_epochs", value) for value in (0, -1, 1.5, "ten")),
        ("train_cfg.val_interval", 0),
        ("train_dataloader.batch_size", 0),
        ("val_dataloader.batch_size", 0),
        ("train_dataloader.num_workers", -1),
        ("train_dataloader.dataset.indices", 0),
        ("optim_wrapper.accumulative_counts", 0),
    ],
)
def test_a_count_that_cannot_work(data, key, value):
    with pytest.raises(UserError, match=key):
        train(TINY, data_root=data, cfg_options={key: value})


@pytest.mark.parametrize("name", ["dcpnet_pvt_r50", "eorssd", "cosine_10e", "default_runtime"])
def test_a_base_is_not_a_config(data, name):
    for command in train, test:
        with pytest.raises(UserError, match="whole config"):
            command(str(next((REPO / "configs/_base_").rglob(f"{name}.py"))), data_root=data)


@pytest.mark.parametrize(
    "name, call",
    [
        ("checkpoint", lambda: Predictor(checkpoint="")),
        ("checkpoint", lambda: test("shipped", "")),
        ("checkpoint", lambda: export("shipped", "m.safetensors", checkpoint="")),
        ("average_with", lambda: export("shipped", "m.safetensors", average_with="")),
        ("out", lambda: test("shipped", out="")),
        ("work_dir", lambda: train("shipped", work_dir="")),
        ("unlabelled", lambda: train("shipped", unlabelled="")),
        ("inputs", lambda: Predictor(GRAPH).write("", "maps")),
        ("out", lambda: Predictor(GRAPH).write("a.png", "")),
        ("area", lambda: Predictor(GRAPH).objects(noise(8, 8, 3), area="")),
    ],
)
def test_an_empty_string(name, call):
    with pytest.raises(UserError, match=f"{name} is an empty"):
        call()


def test_write_takes_an_open_dataset_and_refuses_what_has_no_file():
    predictor = Predictor(GRAPH)
    with rasterio.open(save(noise(3, 40, 40))) as dataset:
        assert [path.name for path in predictor.write(dataset, "maps")] == ["scene.tif"]
    for image in np.zeros((8, 8, 3)), Image.new("RGB", (8, 8)), [np.zeros((8, 8))], None:
        with pytest.raises(UserError, match="give its path"):
            predictor.write(image, "maps")
