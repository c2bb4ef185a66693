import shutil

import numpy as np
import pytest
from mmengine import Config
from mmengine.registry import init_default_scope
from mmseg.registry import DATASETS
from PIL import Image

from mmrsod import UserError, config_path
from mmrsod import datasets as ours
from mmrsod.apis.configs import read_config


@pytest.fixture(autouse=True)
def scope():
    init_default_scope("mmseg")


def paths(dataset):
    return {dataset.get_data_info(index)["img_path"] for index in range(len(dataset))}


def test_validation_is_held_out_from_training(data):
    train, val = (ours.SODDataset(data, split=s, val_fraction=0.2) for s in ("train", "val"))
    assert (len(train), len(val)) == (16, 4)
    assert paths(train) | paths(val) == {str(path) for path in (data / "train-images").iterdir()}
    with pytest.raises(UserError, match="val_fraction"):
        ours.SODDataset(data, split="val")


def test_offline_copies_follow_their_original(data, tmp_path, capfd):
    root = shutil.copytree(data, tmp_path / "copy")
    for path in list(root.glob("train-*/*")):
        for suffix in ["_90", "_180", "_270", "_fl", "_fl90", "_fl180", "_fl270"]:
            shutil.copy(path, path.with_stem(path.stem + suffix))
    train, val = (ours.SODDataset(root, split=s, val_fraction=0.2) for s in ("train", "val"))
    originals = [{path.split("synthetic_")[1][:3] for path in paths(d)} for d in (train, val)]
    assert (len(train), len(val)) == (16 * 8, 4 * 8)
    assert not originals[0] & originals[1]
    assert len(ours.EORSSDDataset(root)) == 20
    assert "140" in capfd.readouterr().out


@pytest.mark.parametrize(("name", "count"), [("ORSSD", 200), ("EORSSD", 600), ("ORSI4199", 2199)])
def test_an_unofficial_count_is_logged(data, capfd, name, count):
    DATASETS.build(dict(type=f"{name}Dataset", data_root=data, split="test"))
    assert f"official test split has {count}" in capfd.readouterr().out


def test_a_corrupt_file_stops_the_build(data, tmp_path):
    root = shutil.copytree(data, tmp_path / "copy")
    (root / "train-images/synthetic_011.jpg").write_text("<html>")
    with pytest.raises(UserError, match="synthetic_011"):
        ours.SODDataset(root)


def test_stock_loader_names_get_our_readers(data):
    transforms = [dict(type="LoadImageFromFile"), dict(type="LoadAnnotations")]
    item = ours.SODDataset(data, pipeline=transforms)[0]
    assert (item["gt_seg_map"] * 255 == np.asarray(Image.open(item["seg_map_path"]))).all()
    assert (item["img"][:, :, ::-1] == np.asarray(Image.open(item["img_path"]))).all()


def test_flip_turn_gives_all_eight_and_moves_the_mask_along():
    np.random.seed(0)
    grid, seen = np.arange(6).reshape(2, 3), set()
    for _ in range(100):
        out = ours.RandomFlipTurn()(dict(img=np.dstack([grid] * 3), m=grid, seg_fields=["m"]))
        assert (out["img"][:, :, 0] == out["m"]).all()
        seen.add(str(out["m"]))
    assert len(seen) == 8


def test_border_crop_removes_at_most_its_border():
    np.random.seed(0)
    grid, heights = np.arange(1000).reshape(100, 10), set()
    for _ in range(400):
        out = ours.RandomBorderCrop(30)(dict(img=grid, m=grid, seg_fields=["m"]))
        assert (out["img"] == out["m"]).all()
        assert out["m"].shape[1] >= 5
        heights.add(len(out["m"]))
    assert heights == set(range(70, 101))


@pytest.mark.parametrize(
    ("name", "side", "soft"),
    [("rdnet_swin", 384, False), ("rdnet_lite", 288, True), ("dcpnet_pvt_r50", 352, True)],
)
def test_training_pipelines_keep_image_and_label_together(tmp_path, name, side, soft):
    np.random.seed(0)
    mask = np.zeros((150, 200), np.uint8)
    mask[40:90, 50:90] = 255
    for folder in ("train-images", "train-labels"):
        (tmp_path / folder).mkdir()
        Image.fromarray(mask).save(tmp_path / folder / "a.png")
    pipeline = Config.fromfile(config_path(f"{name}_eorssd")).train_pipeline
    dataset = ours.SODDataset(tmp_path, pipeline=pipeline)
    for _ in range(6):
        item = dataset[0]
        label, image = item["data_samples"].gt_sem_seg.data[0], item["inputs"][0] / 255
        assert label.shape == (side, side)
        assert ((label > 0) & (label < 1)).any() == soft
        assert (label - image)[label != 255].abs().mean() < (1e-4 if soft else 4e-3)


def test_real_counts(real_data, capfd):
    assert len(ours.ORSSDDataset(real_data / "ORSSD", split="test")) == 200
    assert "official" not in capfd.readouterr().out


def test_orsi4199s_real_stems_all_pair(real_data, tmp_path, capfd):
    Image.new("L", (2, 2)).save(tmp_path / "dot.png")
    for folder, suffix in (("images", ".jpg"), ("gt", ".png")):
        (tmp_path / "testset" / folder).mkdir(parents=True)
        for stem in (real_data / "ORSI-4199-names/test.txt").read_text().splitlines():
            shutil.copy(tmp_path / "dot.png", tmp_path / "testset" / folder / (stem + suffix))
    assert len(ours.ORSI4199Dataset(tmp_path, split="test")) == 2199
    assert "official" not in capfd.readouterr().out


def test_a_dataset_in_memory_gives_what_its_files_give(data, tmp_path):
    root = shutil.copytree(data, tmp_path / "data")
    transforms = [dict(type="mmseg.LoadSODImage", to_float32=True), dict(type="mmseg.LoadSODMask")]
    settings = dict(data_root=str(root), pipeline=transforms, indices=[7, 2, 11])
    expected = list(map(ours.SODDataset(**settings).__getitem__, range(3)))
    held = ours.SODDataset(**settings, in_memory=True)
    shutil.rmtree(root)
    for index in 0, 1, 2, 0:
        sample = held[index]
        for key in "img", "gt_seg_map", "ori_shape", "img_path":
            np.testing.assert_array_equal(sample[key], expected[index][key], strict=True)
        sample["img"][:] = sample["gt_seg_map"][:] = 9  # a later transform may work in place


def tiny_split(root, split, count):
    Image.fromarray(np.uint8([[0, 255], [0, 0]])).save(dot := root.parent / "dot.png")
    for folder in "images", "labels":
        (root / f"{split}-{folder}").mkdir(parents=True)
        for index in range(count):
            shutil.copy(dot, root / f"{split}-{folder}/{index:04}.png")
    return root


@pytest.mark.parametrize(
    ("folder", "count", "warning"),
    [
        ("ORSSD", 200, None),
        ("benchmark", 200, None),
        ("orssd-dataset", 199, " ORSSD's official test split has 200"),
        ("EORSSD", 200, "EORSSD's official test split has 600"),
    ],
)
def test_another_benchmarks_folder_is_held_to_its_own_count(
    tmp_path, capfd, folder, count, warning
):
    ours.EORSSDDataset(tiny_split(tmp_path / folder, "test", count), split="test")
    printed = capfd.readouterr().out
    assert warning in printed if warning else "official" not in printed


def test_fine_tuning_validates_on_no_image_that_the_shipped_model_was_trained_on(tmp_path):
    def images(config, split):
        settings = read_config(config)[f"{split}_dataloader"].dataset
        return paths(DATASETS.build(dict(settings, type="SODDataset", data_root=root)))

    root = tiny_split(tmp_path / "data", "train", 100)
    validation = images("shipped", "val")
    assert validation
    assert not validation & images("rdnet_shipped_eorssd", "train")
