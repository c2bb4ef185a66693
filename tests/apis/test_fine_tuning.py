"""From labels to a model file that finds their objects."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import rasterio
import shapely
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from rasterio.transform import Affine
from rasters import UTM, noise, save
from scipy import ndimage
from support import mmrsod

from mmrsod import UserError, train
from mmrsod.apis.fine_tuning import explain_failure
from mmrsod.apis.object_tiling import choose_tiling
from mmrsod.datasets import ObjectCropDataset, RandomFadeObjects, object_crops
from mmrsod.datasets.cropping import Crop, CropSource
from mmrsod.formats.model_file import read_model_spec
from mmrsod.labels import LabelledImage
from mmrsod.labels.dataset import hold_out, objects_in_area
from mmrsod.models import NarrowGapSampler, SoftIoULoss
from mmrsod.scoring.object_metrics import ObjectCounts

pytestmark = pytest.mark.usefixtures("in_tmp_path")
CENTRES = [(x, y) for x in range(30, 300, 60) for y in range(30, 300, 60)]
SQUARES = [shapely.box(x - 8, y - 8, x + 8, y + 8) for x, y in CENTRES]


def write_scene(name="scene.tif", place=UTM, squares=SQUARES):
    """White squares on dark noise, in bands 4, 3, 2 of 16 bits."""
    labelled = LabelledImage("scene", Path(name), (300, 300), squares)
    values = np.where(labelled.to_mask().foreground, 250, noise(4, 300, 300) // 8)
    save(values.astype("u2") * 16, name, place)
    return labelled


def write_vectors(name, shapes):
    on_ground = [shapely.transform(one, lambda p: p * (2, -2) + (5e5, 5e6)) for one in shapes]
    features = [
        dict(type="Feature", properties={}, geometry=g.__geo_interface__) for g in on_ground
    ]
    crs = dict(type="name", properties=dict(name=UTM["crs"]))
    Path(name).write_text(json.dumps(dict(type="FeatureCollection", crs=crs, features=features)))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.tuples(st.floats(0, 299), st.floats(0, 299)),
    st.floats(0.3, 2.5),
    st.floats(0, 360),
    st.booleans(),
)
def test_a_crops_labels_lie_on_its_objects(centre, zoom, degrees, cached):
    if not Path("scene.tif").exists():
        write_scene()
    labelled = LabelledImage("scene", Path("scene.tif"), (300, 300), SQUARES)
    rgb, labels = CropSource(labelled, (4, 3, 2), cached).cut(Crop(centre, zoom, degrees, 96))
    # Off by half a pixel, a whole row of each square would be on the wrong side.
    assert (rgb[labels == 1] > 60).all()
    assert (rgb[labels == 0] < 205).all()
    assert labels[48, 48] != 255 or min(*centre, 300 - max(centre)) < 2 * zoom


def test_a_downscaled_cache_gives_the_same_crops():
    labelled, crop = write_scene(), Crop((140, 170), 5, 30, 64)
    (rgb, labels), (held_rgb, held_labels) = (
        CropSource(labelled, (1,), True, times).cut(crop) for times in (1, 3)
    )
    assert (labels != held_labels).mean() < 0.01
    assert (labels == 1).sum() > 150
    assert np.abs(rgb.astype(int) - held_rgb)[labels != 255].mean() < 5


def test_touching_objects_get_a_gap_and_the_unlabelled_area_is_ignored():
    pair = [shapely.box(40, 40, 60, 60), shapely.box(60, 40, 80, 60)]
    labelled = write_scene(squares=pair)._replace(area=shapely.box(0, 0, 300, 70))
    labels = CropSource(labelled, (1,), True).cut(Crop((48, 48), 1, 0, 96))[1]
    assert ndimage.label(labels == 1, np.ones((3, 3)))[1] == 2
    assert (labels == 1).sum() == 2 * 19 * 20
    assert (labels[70:] == 255).all()
    assert (labels[:70] != 255).all()

    weights = NarrowGapSampler(weight=5).sample(None, torch.from_numpy(labels)[None, None])[0]
    assert np.argwhere(weights.numpy() == 5).tolist() == [
        [row, column] for row in range(40, 60) for column in (59, 60)
    ]


def test_the_iou_of_a_whole_batch():
    labels = torch.tensor([[[1, 1]], [[0, 0]]])
    logits = torch.tensor([[[[20.0, 20.0]]], [[[20.0, -20.0]]]])
    assert SoftIoULoss(per_image=False)(logits, labels).item() == pytest.approx(1 - 2 / 3)
    assert SoftIoULoss()(logits, labels).item() == pytest.approx(0.5, abs=1e-5)


def test_a_given_minimum_area_replaces_both_chosen_ones(model_file):
    write_scene()
    write_vectors("labels.geojson", SQUARES)
    data = "--images", "scene.tif", "--labels", "labels.geojson", "--work-dir", "run"
    options = "--bands", 4, "--steps", 1, "--cfg-options", "predict_cfg.min_pixels=3"
    assert mmrsod("train", model_file, *data, *options, "train_dataloader.dataset.held_out=0") == 0
    defaults = read_model_spec(Path("run/model.safetensors")).defaults
    assert (defaults.min_pixels, defaults.min_unsure_pixels) == (3, None)


def test_crowds_reach_the_dataset_and_the_class_reaches_the_model(model_file):
    write_scene()
    with rasterio.open("scene.tif") as scene:
        height, width = scene.shape
    runs = [5, *[9, height - 9] * 8, 9, height * (width - 8) - 14]
    rle = dict(size=[height, width], counts=runs)
    document = dict(
        images=[dict(id=1, file_name="scene.tif")],
        categories=[dict(id=1, name="ship")],
        annotations=[dict(image_id=1, category_id=1, iscrowd=1, segmentation=rle)],
    )
    Path("l.json").write_text(json.dumps(document))
    data = dict(images="scene.tif", labels="l.json", crowds="objects", bands=(4, 3, 2))
    trained = train(model_file, **data, work_dir="run", cfg_options={"train_cfg.max_iters": 2})
    assert read_model_spec(trained).defaults.classes == ("ship",)


def test_a_tile_without_features_needs_the_labelled_area(model_file):
    write_scene("tiles/labelled.tif")
    write_scene("tiles/other.tif", dict(UTM, transform=Affine(2, 0, 500_600, 0, -2, 5e6)))
    write_vectors("labels.geojson", SQUARES)
    with pytest.raises(UserError) as error:
        train(model_file, images="tiles", labels="labels.geojson", bands=[4], work_dir="run")
    assert "area" in error.value.options


def test_a_scene_labelled_in_one_corner_needs_the_labelled_area(model_file):
    write_scene()
    write_vectors("labels.geojson", [one for one in SQUARES if max(one.bounds) < 160])
    data = dict(images="scene.tif", labels="labels.geojson", bands=[4], work_dir="run", steps=1)
    with pytest.raises(UserError) as error:
        train(model_file, **data)
    assert error.value.options == ("area",)
    assert not Path("run").exists()
    assert train(model_file, **data, area="all").is_file()


def test_fading_dims_only_the_objects():
    labels = np.pad(np.ones((10, 10), "u1"), 10)
    image = np.dstack([labels * 200 + 40] * 3)
    faded = RandomFadeObjects(prob=1)(dict(img=image, gt_seg_map=labels))["img"]
    assert 28 < faded[15, 15, 0] < 240
    assert (faded[:8] == 40).all()


def test_the_tile_size_follows_the_objects_size_in_metres():
    fine = write_scene("fine.tif", dict(UTM, transform=Affine(1, 0, 5e5, 0, -1, 5e6)))
    fine = fine._replace(stem="fine", objects=[shapely.box(0, 0, 32, 32)])
    tiling = choose_tiling([write_scene(), fine], 100, None)
    # The 32 m objects should be 32 px wide. A confident one may have a tenth of that area.
    assert tiling.defaults.resolution == pytest.approx(1, rel=0.01)
    assert tiling.defaults.min_unsure_pixels == pytest.approx(1024, rel=0.02)
    assert tiling.defaults.min_pixels == pytest.approx(102.4, rel=0.02)
    assert tiling.zoom == pytest.approx(dict(scene=0.5, fine=1), rel=0.01)
    plain = choose_tiling([write_scene(place={})], 100, None).defaults
    assert (plain.tile, plain.resolution) == (50, None)


@pytest.mark.parametrize("count", [1, 3, 10])
def test_no_held_out_object_is_trained_on(count):
    images = [LabelledImage(str(n), Path(), (300, 300), SQUARES) for n in range(count)]
    training, validation = (
        {(image.stem, one.wkt) for image in part for one in objects_in_area(image)}
        for part in hold_out(images, 0.2, 100)
    )
    assert not training & validation
    assert 0.05 < len(validation) / (25 * count) <= 0.4


@pytest.mark.parametrize("spread", [100, 400, 2000])
@pytest.mark.parametrize("count, fewest, most", [(9, 0, 0), (23, 5, 7), (50, 10, 16)])
def test_one_scene_holds_out_enough_objects_for_a_score_or_none(spread, count, fewest, most):
    corners = np.random.default_rng(count).uniform(0, spread, (count, 2))
    scene = LabelledImage("a", Path(), (2000, 2000), list(shapely.box(*corners.T, *corners.T + 2)))
    training, validation = (
        sum(len(objects_in_area(image)) for image in part) for part in hold_out([scene], 0.15, 200)
    )
    assert fewest <= validation <= most
    assert training + validation == count


def test_the_held_out_images_of_a_dataset_stay_the_same():
    images = [LabelledImage(f"{n:03}", Path(), (300, 300), SQUARES[:1]) for n in range(20)]
    assert [image.stem for image in hold_out(images, 0.15, 100)[1]] == ["000", "009", "016"]


def test_a_run_fails_if_it_finds_little_or_gets_clearly_worse():
    poor, good, best = ObjectCounts(1, 30, 9), ObjectCounts(9, 0, 1), ObjectCounts(10, 0, 0)
    assert explain_failure(poor, poor)
    assert explain_failure(best, ObjectCounts(5, 0, 5))
    assert not explain_failure(best, good)
    assert not explain_failure(poor, good)


def test_a_failed_run_says_so_and_does_not_recommend_its_model(model_file, capfd):
    write_scene(squares=[])  # nothing shows where the labels are
    write_vectors("labels.geojson", SQUARES)
    data = "--images", "scene.tif", "--labels", "labels.geojson", "--bands", 4
    mmrsod("train", model_file, *data, "--steps", 1, "--work-dir", "run")
    printed = capfd.readouterr().out
    assert "failed" in printed
    assert "to use" not in printed
    record = json.loads(Path("run/held_out.json").read_text())
    assert record["failed"]
    assert f"on {record['after']['true'] + record['after']['missed']} held-out objects" in printed


def test_crops_stay_within_the_area_of_a_scene_read_by_windows(monkeypatch):
    monkeypatch.setattr(object_crops, "MAX_CACHED_PIXELS", 0)
    write_scene()
    write_vectors("labels.geojson", SQUARES[:5])
    write_vectors("area.geojson", [shapely.box(0, 0, 60, 300)])
    dataset = ObjectCropDataset("scene.tif", "labels.geojson", [], "area.geojson", [4], side=64)
    np.random.seed(0)
    crops = [dataset[0] for _ in range(40)]
    assert all((crop["img"][crop["gt_seg_map"] == 0] < 205).all() for crop in crops)
    assert np.mean([(crop["gt_seg_map"] != 255).mean() for crop in crops]) > 0.5


def test_train_predict_and_eval_on_a_scene(model_file, capfd):
    write_scene()
    write_vectors("labels.geojson", SQUARES)
    data = "--images", "scene.tif", "--labels", "labels.geojson", "--bands", "4,3,2"
    command = "train", model_file, *data, "--work-dir", "run"
    assert mmrsod(*command, "--cfg-options", "train_cfg.max_iters=25") == 0
    printed = capfd.readouterr().out
    assert "25 objects" in printed
    assert "blocks" in printed
    assert "The model to use" in printed
    assert "Before: object F1" in printed
    assert float(re.search(r"After: object F1 ([\d.]+)", printed)[1]) > 0.8
    spec = read_model_spec(Path("run/model.safetensors"))
    assert spec.defaults.bands == (4, 3, 2)
    assert spec.defaults.resolution == pytest.approx(1, 0.01)
    assert spec.model == read_model_spec(model_file).model

    predict = "predict", "scene.tif", "--model", "run/model.safetensors", "--polygons"
    assert mmrsod(*predict, "--out", "found") == 0
    assert "25 objects" in capfd.readouterr().out

    assert mmrsod(*command[:-1], "other", "--cfg-options", "model.decode_head.channels=8") == 1
    assert "model.decode_head.channels" in capfd.readouterr().err

    first = Path("run/model.safetensors").read_bytes()
    assert mmrsod(*command, "--resume", "--cfg-options", "train_cfg.max_iters=27") == 0
    assert Path("run/model.safetensors").read_bytes() != first
    write_vectors("labels.geojson", SQUARES[1:])
    assert mmrsod(*command, "--resume", "--cfg-options", "train_cfg.max_iters=29") == 1
    assert "other data" in capfd.readouterr().err


def test_unlabelled_crops_of_a_labelled_scene_avoid_the_held_out_area(model_file, monkeypatch):
    built = []
    monkeypatch.setattr(
        object_crops.UnlabelledCropDataset, "__len__", lambda self: built.append(self) or 1
    )
    labelled = write_scene()
    write_vectors("labels.geojson", SQUARES)
    words = "--images", "scene.tif", "--labels", "labels.geojson", "--bands", "4,3,2"
    words += "--unlabelled", "scene.tif", "--teacher", model_file, "--steps", "3"
    assert mmrsod("train", model_file, *words, "--work-dir", "run") == 0
    assert "mean_teacher" in torch.load("run/iter_3.pth")
    tile = read_model_spec(Path("run/model.safetensors")).defaults.tile
    (held_out,) = hold_out([labelled], 0.15, tile)[1]
    (source,) = built[0].sources
    assert source.area.area == pytest.approx(300**2 - held_out.area.area, rel=0.01)
    assert built[0].zooms["scene"] == pytest.approx(0.5, rel=0.01)  # 1 m in pixels of 2 m


@pytest.mark.parametrize(
    "words, message",
    [
        (("rdnet_demo", "--images", "a", "--labels", "b"), "model file"),
        (("shipped", "--labels", "b"), "--images"),
        (("shipped", "--images", "a", "--masks", "b", "--class", "c"), "--labels"),
    ],
)
def test_flags_that_do_not_go_together(capfd, words, message):
    assert mmrsod("train", *words) == 1
    assert message in capfd.readouterr().err
