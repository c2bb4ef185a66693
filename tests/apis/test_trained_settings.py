"""Whatever `train` was given, `test`, `predict` and `export` give one map from its result."""

import json
import random
import shlex
from pathlib import Path

import numpy as np
import pytest
import rasterio
import torch
from PIL import Image
from rasters import UTM, noise, save
from support import REPO, TINY, mmrsod

from mmrsod import Predictor, UserError, test, train
from mmrsod.apis import export
from mmrsod.apis.configs import read_config
from mmrsod.apis.loading import load_model
from mmrsod.formats.model_file import read_model_spec

pytestmark = pytest.mark.usefixtures("in_tmp_path")
STORED = REPO / "tests/stored"
MODEL_FILE = STORED / "rdnet_format1.safetensors"
FOLDERS = dict(images="images", masks="masks")
ONE_STEP = {"train_cfg.max_epochs": 1, "train_dataloader.batch_size": 8}
SETTINGS = dict(
    normalisation={"model.data_preprocessor.mean": [30, 60, 80]}
    | {"model.data_preprocessor.std": [20, 30, 10]},
    architecture={"model.decode_head.channels": 6, "model.neck.2.extractor": False},
    input_size={"input_size": (48, 80)},
    resizing={"test_dataloader.dataset.pipeline.1.interpolation": "nearest"},
    tile={"predict_cfg.tile": 40},
    bands={},
)


def write_chips(names=None, order=(0, 1, 2, 3), folder="images"):
    """Five 16-bit chips of four bands, which hold 8-bit values."""
    rng = np.random.default_rng(0)
    for name in folder, "masks":
        Path(name).mkdir(exist_ok=True)
    for index in range(5):
        values = rng.integers(0, 256, (4, 8, 9), np.uint16).repeat(8, 1).repeat(8, 2)
        shape = dict(count=4, height=64, width=72, dtype="uint16")
        with rasterio.open(f"{folder}/{index}.tif", "w", "GTiff", **shape, **UTM) as file:
            file.write(values[list(order)])
            file.descriptions = [names[band] if names else None for band in order]
        Image.fromarray((values[3] > 200) * np.uint8(255)).save(f"masks/{index}.png")
    return values.astype(np.uint8)


def combinations():
    """All of them at once and a seeded few, from a config and from a model file."""
    rng = random.Random(0)
    for source in TINY, MODEL_FILE:
        for count in len(SETTINGS), 3:
            chosen = sorted(rng.sample(sorted(SETTINGS), count))
            yield pytest.param(source, chosen, id="-".join([source.suffix[1:], *chosen]))


@pytest.mark.parametrize("source, chosen", list(combinations()))
def test_every_command_gives_the_trained_models_map(source, chosen):
    values = write_chips(["red", "green", "blue", "nir"])
    options = {key: value for name in chosen for key, value in SETTINGS[name].items()}
    bands = (4, 1, 2) if "bands" in chosen else None
    checkpoint = train(
        source, **FOLDERS, bands=bands, work_dir="run", cfg_options=options | ONE_STEP
    )
    # The reference has bare weights and the run's own config, and is told the rest.
    torch.save(torch.load(checkpoint)["state_dict"], "bare.pth")
    (stored,) = Path("run").glob("*.py")
    Path("bare.py").write_text(f"{stored.read_text()}\npredict_cfg = None")
    told = Predictor("bare.py", "bare.pth", tile=options.get("predict_cfg.tile"))
    expected = told(np.dstack([values[band - 1] for band in bands or (1, 2, 3)]))
    assert np.ptp(expected) > 1e-3

    export(source, "model.safetensors", checkpoint=checkpoint)
    for model in (
        (source, checkpoint),
        ("model.safetensors",),
        ("shipped", checkpoint),
        ("shipped", "model.safetensors"),
    ):
        assert Predictor(*model)("images/4.tif") == pytest.approx(expected, abs=1e-5), model
    for index, model in enumerate([(source, checkpoint), ("model.safetensors",)]):
        test(*model, **FOLDERS, out=f"maps{index}")
        assert np.asarray(Image.open(f"maps{index}/4.png")) == pytest.approx(
            expected * 255, abs=0.51
        )


def test_the_printed_command_finds_the_bands_by_name_and_a_resume_needs_them(capsys):
    names = ["blue", "green", "red", "nir"]
    write_chips(names)
    write_chips(names, order=(3, 2, 1, 0), folder="IMAGES")
    command = "train", MODEL_FILE, "--images", "images", "--masks", "masks", "--work-dir", "run"
    options = "--cfg-options", "train_cfg.max_epochs=1", "model.data_preprocessor.mean=[9,9,9]"
    assert mmrsod(*command, "--bands", "4,3,2", *options) == 0
    assert mmrsod(*shlex.split(capsys.readouterr().out.splitlines()[-1])[1:]) == 0
    checkpoint = next(Path("run").glob("best*.pth"))
    expected = Predictor(MODEL_FILE, checkpoint, bands=(4, 3, 2))("images/0.tif")
    with rasterio.open("maps/0.tif") as file:
        assert file.read(1) * file.scales[0] == pytest.approx(expected, abs=0.003)
    scores = [
        test(MODEL_FILE, checkpoint, images=one, masks="masks") for one in ("images", "IMAGES")
    ]
    assert scores[0] == scores[1]

    assert mmrsod(*command, "--resume", "--bands", "4,3,2", *options[:2]) == 1
    assert "data_preprocessor.mean" in capsys.readouterr().err


def test_a_tiled_model_scores_as_its_predictions_do(data):
    model, folders = STORED / "rdnet_format3.safetensors", dict(masks=data / "test-labels")
    scores = test(model, images=data / "test-images", **folders, tta=True, show_dir="sheets")
    Predictor(model, tta=True).write(data / "test-images", "maps")
    assert mmrsod("eval", "--gt", folders["masks"], "--pred", "maps", "--json", "e.json") == 0
    expected = json.loads(Path("e.json").read_text())["methods"]["maps"]
    assert scores == pytest.approx({name: expected[name] for name in scores}, abs=1e-6)


def test_a_large_scene_is_tested_in_the_tiles_that_predict_takes():
    for folder in FOLDERS:
        Path(folder).mkdir()
    scene = save(noise(3, 5, 138).repeat(8, 1).repeat(8, 2), "images/a.tif")
    Image.new("L", (1104, 40), 255).save("masks/a.png")
    test(MODEL_FILE, **FOLDERS, out="maps")
    error = np.asarray(Image.open("maps/a.png")) - Predictor(MODEL_FILE)(scene) * 255
    assert abs(error).max() < 0.51


def test_a_large_photo_is_tested_as_predict_takes_it_unless_it_is_a_benchmarks():
    for folder in "test-images", "test-labels":
        Path(folder).mkdir()
    photo = "test-images/a.png"
    Image.fromarray(noise(5, 138, 3).repeat(8, 0).repeat(8, 1)).save(photo)
    Image.new("L", (1104, 40), 255).save("test-labels/a.png")
    # Nothing passes this threshold, so predict finds no large subject, and takes tiles.
    export(MODEL_FILE, model := "m.safetensors", cfg_options={"predict_cfg.threshold": 0.9999})
    tiled, whole = Predictor(model)(photo), Predictor(model, tile="whole")(photo)
    assert abs(tiled - whole).max() > 0.01
    for dataset, expected in ("SODDataset", tiled), ("ORSSDDataset", whole):
        test(
            model, data_root=".", out=dataset, cfg_options={"test_dataloader.dataset.type": dataset}
        )
        assert np.asarray(Image.open(f"{dataset}/a.png")) == pytest.approx(expected * 255, abs=0.51)


def test_a_model_trained_on_large_chips_sees_them_whole():
    for folder in FOLDERS:
        Path(folder).mkdir()
    for name in "abc":
        scene = save(noise(3, 5, 138).repeat(8, 1).repeat(8, 2), f"images/{name}.tif")
        Image.fromarray(np.tri(40, 1104, 300, np.uint8) * 255).save(f"masks/{name}.png")
    checkpoint = train(MODEL_FILE, **FOLDERS, work_dir="run", cfg_options=ONE_STEP)
    whole = Predictor(MODEL_FILE, checkpoint, tile="whole")(scene)
    assert np.array_equal(Predictor(MODEL_FILE, checkpoint)(scene), whole)
    test(MODEL_FILE, checkpoint, **FOLDERS, out="maps")
    assert np.asarray(Image.open("maps/c.png")) == pytest.approx(whole * 255, abs=0.51)


def test_export_stores_other_bands_without_the_earlier_names():
    export(STORED / "rdnet_format4.safetensors", "m.safetensors", bands=[2])
    defaults = read_model_spec(Path("m.safetensors")).defaults
    assert (defaults.bands, defaults.band_names, defaults.classes[0]) == ((2,), None, "ship")


def test_a_later_change_to_the_config_holds_but_not_to_its_normalisation(trained, capsys):
    Path("child.py").write_text(
        f"_base_ = {str(TINY)!r}\ninput_size = 80\npredict_cfg = dict(threshold=0.3)\n"
        "model = dict(data_preprocessor=dict(mean=[1, 2, 3]))"
    )
    export("child.py", "m.safetensors", checkpoint=trained / "epoch_4.pth")
    model, steps, defaults = read_model_spec(Path("m.safetensors"))
    assert (steps[0]["scale"], defaults.threshold) == ((80, 80), 0.3)
    assert model["data_preprocessor"]["mean"] == read_config(TINY).model.data_preprocessor.mean
    assert "test_pipeline.0.scale" in capsys.readouterr().err


@pytest.mark.parametrize("name", [TINY, MODEL_FILE])
@pytest.mark.parametrize(
    "change",
    [
        lambda spec: spec["model"].update(neck=dict(type="os.mkdir", path="ran")),
        lambda spec: spec["model"]["backbone"].update(pretrained="weights.pth", stem_width=5),
        lambda spec: spec["steps"].append(dict(type="os.mkdir", path="ran")),
        lambda spec: spec.update(predict_cfg=dict(classes=["{{$NAME:value}}"])),
        lambda spec: spec.update(format=99),
    ],
)
def test_a_checkpoints_settings_pass_a_model_files_check(trained, name, change):
    checkpoint = torch.load(trained / "epoch_4.pth")
    meta = checkpoint["meta"]
    change(spec := json.loads(meta["mmrsod_spec"]))
    meta |= dict(mmrsod_spec_in_file=meta["mmrsod_spec"], mmrsod_spec=json.dumps(spec))
    torch.save(checkpoint, "changed.pth")
    for use in Predictor, test:
        with pytest.raises(UserError, match=r"model file may|list of names|Upgrade"):
            use(name, "changed.pth")
    assert not Path("ran").exists()


def test_a_run_with_what_no_model_file_may_hold_still_predicts():
    write_chips()
    option = {"model.decode_head.loss_decode.0.loss_name": "loss of mine"}
    checkpoint = train(TINY, **FOLDERS, bands=[4], work_dir="run", cfg_options=option | ONE_STEP)
    assert load_model(TINY, checkpoint).spec.defaults.bands == (4,)


def test_class_names_stay_data_in_a_runs_stored_config():
    names = ("油罐", "'); raise SystemExit('", 'a"b\\', "two\nlines # }}", "input_size")
    export(MODEL_FILE, "m.safetensors", cfg_options={"predict_cfg.classes": names})
    read_config("m.safetensors").dump("stored.py")
    assert read_config("stored.py").predict_cfg.classes == names
