"""Nodata counts in no loss and no score, and unusable data stops a run before it starts."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rasters import predict, save, ship
from support import TINY, mmrsod

from mmrsod import UserError, evaluate
from mmrsod.datasets import RandomMosaicView, RandomView, SODDataset, SoftResize
from mmrsod.scoring import score_map, summarise

pytestmark = pytest.mark.usefixtures("in_tmp_path")
BANDS, SHIP = ship(64)
GAPS = np.indices(SHIP.shape).sum(axis=0) < 30
FOLDERS = "--images", "images", "--masks", "masks"


def write_chips(labels, image=BANDS, count=6, **options):
    for index in range(count):
        save(image, f"images/{index}.tif")
        save(labels.astype("u1"), f"masks/{index}.tif", **options)


def dataset(*pipeline, **options):
    prefix = dict(img_path="images", seg_map_path="masks")
    return SODDataset(data_prefix=prefix, pipeline=pipeline, **options)


def metrics(saliency, mask, protocol="matlab", valid=None):
    return summarise([score_map(saliency, mask, protocol, extras=("wF", "IoU"), valid=valid)])


@given(st.integers(0, 99), st.sampled_from(["matlab", "pysod"]))
def test_what_lies_under_nodata_changes_no_metric(seed, protocol):
    random = np.random.default_rng(seed)
    saliency, mask = random.integers(20, 230, (30, 40), np.uint8), random.random((30, 40)) > 0.7
    valid = random.random((30, 40)) > 0.3
    found = metrics(saliency, mask, protocol, valid)
    assert found == metrics(np.where(valid, saliency, 255), mask | ~valid, protocol, valid)
    # These do not depend on where a pixel lies, so the valid ones can be put in a row.
    in_a_row = metrics(saliency[valid][None], mask[valid][None], protocol)
    for name in set(found) - {"S", "wF"}:
        assert found[name] == pytest.approx(in_a_row[name]), name
    perfect = metrics(mask * np.uint8(255), mask, protocol, valid)
    assert perfect["S"] == pytest.approx(1)
    assert perfect["wF"] == pytest.approx(1)

    valid[:], valid[3:25, 6:] = False, True
    cropped = metrics(saliency[3:25, 6:], mask[3:25, 6:], protocol)
    assert metrics(saliency, mask, protocol, valid) == cropped


def test_eval_ignores_the_nodata_of_predicts_own_files(capsys):
    save(np.where(GAPS, 0, BANDS), nodata=0)
    predict(outputs=dict(mask=True))
    save(SHIP.astype("u1"), "gt/scene.tif")
    for size in (), ("--size", 48):
        command = "eval", "--pred", "out", "out/masks", "--iou", "--json", "a.json", *size
        for gt in "gt", "out/masks":
            assert mmrsod(*command, "--gt", gt) == 0
            methods = json.loads(Path("a.json").read_text())["methods"]
            assert methods["out"]["IoU"] > 0.95
            assert size or methods["masks"]["S"] == pytest.approx(1)
    assert "Nodata in 1 image is" in capsys.readouterr().out


def test_an_image_of_nothing_but_nodata_is_left_out_and_named(capsys):
    save(SHIP.astype("u1"), "gt/a.tif")
    save(np.full((64, 64), 255, "u1"), "gt/b.tif", nodata=255)
    for stem in "ab":
        save(SHIP * np.uint8(255), f"maps/{stem}.tif")
    assert mmrsod("eval", "--gt", "gt", "--pred", "maps") == 0
    assert "left out: b" in (out := capsys.readouterr().out)
    assert "1 image," in out


@pytest.mark.parametrize("objects, background, nodata", [(255, 0, 255), (1, -9999, -9999)])
def test_nodata_that_takes_a_whole_class_is_refused(capsys, objects, background, nodata):
    save(np.where(SHIP, objects, background).astype("i2"), "gt/a.tif", nodata=nodata)
    save(SHIP * np.uint8(255), "maps/a.tif")
    assert mmrsod("eval", "--gt", "gt", "--pred", "maps") == 1
    assert "declared as nodata" in capsys.readouterr().err


def test_all_methods_are_scored_on_the_same_pixels():
    save(SHIP.astype("u1"), "gt/a.tif")
    for method, nodata in ("tagged", 255), ("untagged", None):
        save(np.where(GAPS, 255, BANDS[0]), f"{method}/a.tif", nodata=nodata)
    methods = evaluate("gt", ["tagged", "untagged"])
    assert methods["tagged"] == methods["untagged"]


def test_a_second_input_does_not_replace_the_first(capsys):
    with pytest.raises(SystemExit):
        mmrsod("check", "--images", "A", "--masks", "x", "--images", "B", "--masks", "y")
    assert "--images: is given twice" in capsys.readouterr().err


@pytest.mark.parametrize(
    "transforms",
    [
        [SoftResize(scale=(40, 50))],
        [RandomView((40, 40), prob=1)],
        [SoftResize(scale=(40, 40)), RandomMosaicView(prob=1)],
    ],
)
def test_soft_transforms_do_not_blend_in_the_ignore_index(transforms):
    np.random.seed(0)
    seen = []
    for _ in range(10):
        labels = np.where(GAPS, 255, 1).astype("u1")
        results = dict(img=BANDS.transpose(1, 2, 0), gt_seg_map=labels, seg_fields=["gt_seg_map"])
        for transform in transforms:
            results = transform(results)
        seen.append(results["gt_seg_map"])
    assert np.unique(seen).tolist() == [1, 255]


def test_training_and_testing_on_chips_of_many_bands_with_nodata(capfd):
    image = np.concatenate([BANDS, BANDS[::-1]]) * np.uint16(12)
    write_chips(np.where(GAPS, 255, SHIP), image, nodata=255)
    assert mmrsod("check", *FOLDERS) == 1
    assert "See --bands." in capfd.readouterr().out
    assert mmrsod("check", *FOLDERS, "--bands", "6,5,4") == 0
    assert "nodata      in 6 pairs" in capfd.readouterr().out
    assert mmrsod("train", TINY, *FOLDERS, "--bands", "6,5,4", "--work-dir", "run") == 0

    (checkpoint,) = sorted(Path("run").glob("epoch_*.pth"))[-1:]
    test = "test", TINY, checkpoint, *FOLDERS, "--bands", "6,5,4", "--json", "test.json"
    assert mmrsod(*test, "--out", "tested") == 0
    predict_ = "predict", "images", "--model", TINY, "--checkpoint", checkpoint, "--bands", "6,5,4"
    assert mmrsod(*predict_, "--out", "predicted") == 0
    scores = "--gt", "masks", "--pred", "tested", "predicted", "--json", "eval.json"
    assert mmrsod("eval", *scores) == 0
    tested = json.loads(Path("test.json").read_text())["scores"]
    methods = json.loads(Path("eval.json").read_text())["methods"]
    assert methods["tested"] == pytest.approx(tested)
    assert methods["predicted"]["S"] == pytest.approx(tested["S"], abs=0.01)


@pytest.mark.parametrize(
    "labels, folders, message",
    [
        (SHIP & False, FOLDERS, "is empty"),
        (SHIP | True, FOLDERS, "is all foreground"),
        (SHIP, ("--images", "masks", "--masks", "images"), "swapped"),
    ],
)
def test_check_and_train_refuse_the_same_data(capfd, labels, folders, message):
    write_chips(labels)
    assert mmrsod("check", *folders) == 1
    assert message in capfd.readouterr().out
    assert mmrsod("train", TINY, *folders, "--work-dir", "run") == 1
    assert message in capfd.readouterr().err
    assert not list(Path().glob("run/*.pth"))


def test_the_loaders_arguments_are_honoured_or_refused():
    write_chips(SHIP, count=1)
    image = dataset(dict(type="LoadImageFromFile", to_float32=True, color_type="color"))[0]["img"]
    assert image.dtype == np.float32
    assert np.array_equal(image, BANDS[::-1].transpose(1, 2, 0))
    with pytest.raises(UserError, match="color_type='grayscale'"):
        dataset(dict(type="LoadImageFromFile", color_type="grayscale"))
