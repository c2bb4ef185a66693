"""Datasets with one subfolder per class, whose stems repeat."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image
from support import TINY, listing, mmrsod

from mmrsod import UserError, evaluate
from mmrsod.apis import export
from mmrsod.imaging import list_images
from mmrsod.labels import read_labels

STEMS = ["lake_0", "lake_1", "lake_2", "ship_0", "ship_1"]


@pytest.fixture(scope="module")
def nested(data, tmp_path_factory):
    root = tmp_path_factory.mktemp("classes") / "data"
    for folder in data.iterdir():
        for index, path in enumerate(sorted(folder.glob("synthetic_*"))):
            home = root / folder.name / ("lake", "ship")[index % 2]
            home.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, home / f"{index // 2}{path.suffix}")
    return root


def test_check_counts_each_class(nested, capsys):
    assert mmrsod("check", nested) == 0
    printed = capsys.readouterr().out
    assert "20 images, 20 masks" in printed
    assert "subfolders  lake: 3, ship: 2" in printed
    assert "ignored" not in printed


def test_training_reads_every_class(nested, tmp_path):
    options = "--cfg-options", "train_cfg.max_epochs=1", "train_dataloader.dataset.indices=4"
    assert mmrsod("train", TINY, "--data-root", nested, "--work-dir", tmp_path, *options) == 0
    log = next(tmp_path.glob("*/*.log")).read_text()
    assert "Checking the 16 train pairs" in log
    assert "Checking the 4 val pairs" in log


def test_test_and_predict_write_maps_that_eval_pairs(data, nested, trained, model_file, tmp_path):
    command = "test", TINY, trained / "epoch_4.pth", "--work-dir", tmp_path, "--data-root", nested
    outputs = "--out", tmp_path / "tested", "--show-dir", tmp_path / "sheets"
    assert mmrsod(*command, *outputs, "--json", tmp_path / "scores.json") == 0
    for images, out in (nested, "predicted"), (data, "flat"):
        flags = "--model", model_file, "--out", tmp_path / out
        assert mmrsod("predict", images / "test-images", *flags) == 0
    for folder in "tested", "sheets", "predicted":
        assert listing(tmp_path / folder) == [f"{stem}.png" for stem in STEMS]

    tested = json.loads((tmp_path / "scores.json").read_text())["scores"]
    assert evaluate(nested / "test-labels", tmp_path / "tested") == tested
    assert evaluate(nested / "test-labels", tmp_path / "predicted") == pytest.approx(
        evaluate(data / "test-labels", tmp_path / "flat"), abs=1e-3
    )
    # A map among the subfolders would hide them.
    assert mmrsod(*command, "--out", nested / "test-labels") == 1
    assert mmrsod("predict", nested / "test-images", "--out", nested / "test-images") == 1
    assert listing(nested / "test-labels") == listing(nested / "test-images") == ["lake", "ship"]


def test_each_class_has_areas_of_its_own(nested, model_file, tmp_path):
    for name, left in ("lake", 0), ("ship", 30):
        (tmp_path / "areas" / name).mkdir(parents=True)
        ring = [[left, 0], [left + 30, 0], [left + 30, 50], [left, 50], [left, 0]]
        polygon = dict(type="Polygon", coordinates=[ring])
        (tmp_path / "areas" / name / "0.geojson").write_text(json.dumps(polygon))
    flags = "--model", model_file, "--area", tmp_path / "areas", "--out", tmp_path / "maps"
    mmrsod("predict", nested / "test-images", *flags)
    lake, ship = (np.array(Image.open(tmp_path / f"maps/{n}_0.png")) for n in ("lake", "ship"))
    assert lake[:, :30].any()
    assert not lake[:, 30:].any()
    assert ship[:, 30:].any()
    assert not ship[:, :30].any()


def test_calibration_takes_every_class(nested, model_file, tmp_path, monkeypatch):
    from mmrsod.export import graphs

    taken = []

    def record(load, out, paths, *rest):
        taken.extend(paths)
        out.touch()
        return "done"

    monkeypatch.setattr(graphs, "export_graph", record)
    flags = "--out", tmp_path / "m.onnx", "--int8"
    assert mmrsod("export", model_file, *flags, nested / "train-images") == 0
    assert set(taken) == set(nested.glob("train-images/*/*.jpg"))
    with pytest.raises(UserError, match="not classes"):  # or the masks would calibrate too
        export(model_file, tmp_path / "other.onnx", int8=nested)


def test_coco_and_labelme_files_pair_by_class(nested, tmp_path):
    images = list_images(nested / "test-images")
    sides = {"lake/0": 10, "ship/0": 20}
    coco = dict(images=[], annotations=[])
    for name, side in sides.items():
        corners = [[0, 0], [side, 0], [side, side], [0, side]]
        coco["images"].append(dict(id=side, file_name=f"{name}.jpg"))
        coco["annotations"].append(dict(image_id=side, segmentation=[np.ravel(corners).tolist()]))
        path = tmp_path / f"labelme/{name}.json"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(dict(shapes=[dict(label="a", points=corners)])))
    (tmp_path / "coco.json").write_text(json.dumps(coco))
    for labels in "coco.json", "labelme":
        found = read_labels(tmp_path / labels, images).images
        assert {one.stem: one.objects[0].area for one in found} == {"lake_0": 100, "ship_0": 400}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("a/1 b/2 .hidden/1 __MACOSX/1", ["1", "2"]),
        ("a/1 b/1 b/2", ["a_1", "b_1", "b_2"]),
        ("1 masks/1 a/2", ["1"]),
        ("train/1 test/2", "not classes"),
        ("a/b/1", "holds no images"),
        ("a/b_1 a_b/1 c/1", "same stem"),
    ],
)
def test_which_subfolders_are_classes(tmp_path, files, expected):
    for name in files.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (2, 2)).save(tmp_path / f"{name}.png")
    if isinstance(expected, list):
        assert list(list_images(tmp_path)) == expected
    else:
        with pytest.raises(UserError, match=expected):
            list_images(tmp_path)
