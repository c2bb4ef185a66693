"""Fine-tuning on boxes, points, touching objects and several classes."""

import csv
import json
import math
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import shapely
import torch
from PIL import Image, ImageDraw
from scipy import ndimage
from support import mmrsod

from mmrsod import UserError, train
from mmrsod.apis.held_out import HeldOutMap, count_objects, fit_settings
from mmrsod.apis.object_tiling import choose_tiling
from mmrsod.backends.base import Backend
from mmrsod.datasets.cropping import Crop, CropSource
from mmrsod.datasets.object_targets import ObjectTarget, choose_target
from mmrsod.engine import NewClassesHook
from mmrsod.engine.distillation import Teacher
from mmrsod.engine.mean_teacher import strong_augment
from mmrsod.formats.model_file import model_file_bytes, read_model_spec
from mmrsod.formats.model_spec import ModelSpec
from mmrsod.formats.predict_defaults import PredictDefaults, head_channels
from mmrsod.formats.segmentor import build_segmentor
from mmrsod.labels import LabelledImage
from mmrsod.models import ObjectClassLoss

pytestmark = pytest.mark.usefixtures("in_tmp_path")
ROW = [shapely.box(x, 20, x + 20, 60) for x in (10, 30, 50)]  # they touch


def labelled(objects, kinds=(), classes=(), pixels=None, area=None):
    pixels = np.zeros((96, 96), "u1") if pixels is None else pixels
    Image.fromarray(pixels).save("image.png")
    return LabelledImage("image", Path("image.png"), pixels.shape, objects, area, classes, kinds)


def labels_of(image, target):
    return CropSource(image, None, True, 1, target).cut(Crop((48, 48), 1, 0, 96))[1]


def test_the_commonest_kind_of_label_is_the_shape():
    image = labelled([*ROW, shapely.Point(80, 80)], ["box"] * 3 + ["point"])
    assert choose_target([image], ["a"]) == ("box", 0.55, ())
    assert choose_target([image], ["a", "b"], "point") == ("point", 1, ["a", "b"])


def test_outlines_get_cores_only_if_they_are_compact_and_touch():
    apart = [one.buffer(-2) for one in ROW]
    bent = [one - shapely.box(0, 25, one.bounds[2] - 5, 55) for one in ROW]
    cores = [choose_target([labelled(objects)], []).core for objects in (ROW, apart, bent)]
    assert cores == [0.55, 1, 1]


def test_boxes_become_separate_cores_with_their_classes():
    harbour = shapely.box(0, 0, 96, 96)
    image = labelled([*ROW, harbour], ["box"] * 4, ["ship", "yacht", "ship", "harbour"])
    labels = labels_of(image, ObjectTarget("box", 0.5, ["ship", "yacht", "harbour"]))
    assert [labels[40, x] for x in (20, 30, 40, 60, 80)] == [1, 3, 2, 1, 0]
    alone = labels_of(labelled(ROW, ["box"] * 3), ObjectTarget("box", 0.5))
    assert ndimage.label(alone)[1] == 3
    assert alone.sum() == 3 * 10 * 20


def test_a_point_among_boxes_is_an_object_of_unknown_size():
    image = labelled([ROW[0], shapely.Point(60, 60)], ["box", "point"])
    labels = labels_of(image, ObjectTarget("box", 0.5))
    assert [labels[60, x] for x in (60, 75, 90)] == [1, 255, 0]
    assert labels[40, 20] == 1


def test_points_are_scaled_by_their_spacing_but_never_shrunk_much():
    def zoom(spacing):
        points = [shapely.Point(x, 5) for x in range(5, 900, spacing)]
        image = labelled(points, ["point"] * len(points), pixels=np.zeros((10, 900), "u1"))
        return choose_tiling([image], 100, None, target=ObjectTarget("point")).zoom

    assert zoom(10) == pytest.approx(2 * zoom(5), rel=0.02)
    assert zoom(400) == 1.5


def test_the_loss_of_several_classes_by_hand():
    probabilities = torch.tensor([[0.2, 0.6, 0.2], [0.5, 0.25, 0.25], [0.1, 0.1, 0.8]])
    logits, labels = probabilities.T.log()[None, :, None], torch.tensor([[[1, 0, 255]]])
    loss = ObjectClassLoss([dict(type="BCELoss")], class_weight=2)(logits, labels)
    assert loss.item() == pytest.approx(-math.log(0.8 * 0.5) / 2 - 2 * math.log(0.75))


def test_new_classes_keep_the_probability_of_an_object():
    torch.manual_seed(0)
    features, layers = torch.randn(1, 4, 3, 3), [torch.nn.Conv2d(4, n, 1) for n in (1, 4, 1)]
    for old, new in pairwise(layers):
        checkpoint = dict(state_dict=old.state_dict())
        NewClassesHook().after_load_checkpoint(SimpleNamespace(model=new), checkpoint)
        new.load_state_dict(checkpoint["state_dict"])
    one, three, _ = (layer(features) for layer in layers)
    torch.testing.assert_close(1 - three.softmax(1)[:, :1], one.sigmoid())
    torch.testing.assert_close(layers[2].state_dict(), layers[0].state_dict())


class Brightness(Backend):
    """A model whose probability is the image's brightness."""

    identity, batch_size, streams = "", 1, 1
    defaults = PredictDefaults(tile=64, threshold=0.5, min_pixels=1, min_unsure_pixels=10)

    def __call__(self, images):
        return [image[:, :, 0] / np.float32(255) for image in images]

    def input_size(self, height, width):
        return height, width


def fitted(count, object_value, false_value, false_side, **fixed):
    """Fit the settings to a row of objects above a row of false ones, far from the origin."""
    pixels = np.zeros((400, 300 + 20 * count), "u1")
    for x in range(300, pixels.shape[1], 20):
        pixels[300:310, x : x + 10] = object_value
        pixels[330 : 330 + false_side, x : x + false_side] = false_value
    boxes = [shapely.box(x, 300, x + 10, 310) for x in range(300, pixels.shape[1], 20)]
    image = labelled(boxes, pixels=pixels, area=shapely.box(290, 290, pixels.shape[1], 350))
    maps = [HeldOutMap(Brightness(), image)]
    settings = fit_settings(maps, Brightness.defaults, PredictDefaults(**fixed))
    return settings, count_objects(maps, settings)


def test_the_threshold_and_minimum_area_are_fitted():
    settings, counts = fitted(10, 220, 160, 10)  # 160 / 255 is 0.63
    assert (settings.threshold, settings.min_unsure_pixels, counts) == (0.65, 10, (10, 0, 0))
    settings, counts = fitted(10, 200, 200, 4)
    assert (settings.threshold, settings.min_unsure_pixels, counts) == (0.5, 20, (10, 0, 0))


def test_one_mistake_or_a_given_value_leaves_the_threshold():
    assert fitted(1, 250, 200, 10)[0].threshold == 0.5
    assert fitted(10, 220, 160, 10, threshold=0.5)[0].threshold == 0.5


def test_points_are_counted_alike_whichever_threshold_is_tried_first():
    class Points(Brightness):
        defaults = PredictDefaults(tile=64, shape="point", min_distance=2)

    pixels = np.zeros((64, 64), "u1")
    pixels[5:14, 5:14], pixels[45:54, 45:54] = 230, 130
    maps = [HeldOutMap(Points(), labelled([shapely.Point(9, 9)], ["point"], pixels=pixels))]
    thresholds = [Points.defaults._replace(threshold=value) for value in (0.3, 0.7, 0.95, 0.2)]
    counts = [count_objects(maps, settings) for settings in thresholds]
    assert counts == [(1, 1, 0), (1, 0, 0), (0, 0, 1), (1, 1, 0)]


def test_the_pseudo_labels_of_upright_boxes_stay_upright():
    stripes = (torch.arange(48) // 6 % 2).float().expand(1, 1, 48, 48)
    for _ in range(5):
        _, moved = strong_augment(stripes.expand(-1, 3, -1, -1), stripes, upright=True)
        assert min(moved.diff(dim=axis).abs().max() for axis in (2, 3)) < 1e-3


def test_a_teacher_of_other_classes_or_shapes_is_refused():
    path = Path(__file__).parents[1] / "stored/rdnet_format5.safetensors"
    teacher, own = Teacher(path, torch.device("cpu")), read_model_spec(path).defaults
    teacher.check_has_maps_of(teacher.segmentor, own)
    for change in dict(classes=own.classes[::-1]), dict(core=0.9), dict(shape="point"):
        with pytest.raises(UserError, match="another teacher"):
            teacher.check_has_maps_of(teacher.segmentor, own._replace(**change))


def write_photos(count=5):
    """Rows of touching red and blue tiles, with YOLO boxes. Returns the objects of each image."""
    Path("images").mkdir()
    Path("labels").mkdir()
    Path("labels/classes.txt").write_text("red\nblue\n")
    for number in range(count):
        classes = np.random.default_rng(number).integers(0, 2, 12)
        image, lines = Image.new("RGB", (128, 128), (20, 40, 20)), []
        for index, name in enumerate(classes):
            x, y = 16 + 24 * (index % 4), 8 + 40 * (index // 4)
            colour = [(250, 60, 60), (60, 90, 250)][name]
            ImageDraw.Draw(image).ellipse((x, y, x + 23, y + 23), colour)
            lines.append(f"{name} {(x + 12) / 128} {(y + 12) / 128} {24 / 128} {24 / 128}\n")
        image.save(f"images/{number}.png")
        Path(f"labels/{number}.txt").write_text("".join(lines))


def test_touching_boxes_of_two_classes_are_counted_and_an_easy_run_ends_early(model_file, capfd):
    write_photos()
    options = "early_finish.check_at=[0.25,0.5]", "early_finish.factor=1.25"
    options += "train_cfg.max_iters=160", "train_dataloader.dataset.side=64"
    data = "--images", "images", "--labels", "labels", "--work-dir", "run"
    assert mmrsod("train", model_file, *data, "--cfg-options", *options) == 0
    assert "boxes of 2 classes" in capfd.readouterr().out
    assert Path("run/last_checkpoint").read_text().endswith(("iter_50.pth", "iter_100.pth"))
    assert json.loads(Path("run/held_out.json").read_text())["after"]["true"] == 12

    model = "--model", "run/model.safetensors"
    assert mmrsod("predict", "images/0.png", *model, "--out", "found", "--polygons") == 0
    with open("found/objects.csv", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    rows.sort(key=lambda row: (float(row["y_px"]) // 40, float(row["x_px"])))
    expected = np.random.default_rng(0).integers(0, 2, 12)
    assert [row["class"] for row in rows] == [["red", "blue"][name] for name in expected]
    assert all(300 < float(row["area_px"]) < 1000 for row in rows)  # the cores have 174

    # A second round, on one class, with a point added.
    Path("more.csv").write_text("image,x,y,class\n1.png,5,120,red\n")
    again = dict(images="images", labels=["labels", "more.csv"], classes=["red"], steps=1)
    spec = read_model_spec(train("run/model.safetensors", **again, work_dir="again"))
    assert (spec.defaults.classes, spec.defaults.shape) == (("red",), "box")
    assert spec.model["decode_head"]["out_channels"] == 1


def test_classes_can_be_learned_as_one_and_boxes_as_points(model_file):
    write_photos(2)
    arguments = dict(images="images", labels="labels", steps=1, work_dir="run")
    with pytest.raises(UserError, match="change the labels"):
        train(model_file, **arguments, cfg_options={"predict_cfg.classes": ["a", "b"]})
    options = {"predict_cfg.classes": ["tile"], "predict_cfg.shape": "point"}
    options |= {"train_dataloader.dataset.held_out": 0}
    spec = read_model_spec(train(model_file, **arguments, cfg_options=options))
    assert (spec.defaults.classes, spec.defaults.shape) == (("tile",), "point")
    assert head_channels(spec.model) == 1


def test_a_stock_model_with_an_auxiliary_head_learns_classes():
    head = dict(type="FCNHead", in_channels=8, channels=8, num_classes=2, num_convs=1)
    model = dict(
        type="EncoderDecoder",
        data_preprocessor=dict(type="SegDataPreProcessor", size_divisor=1),
        backbone=dict(type="ResNet", depth=18, stem_channels=1, base_channels=1),
        decode_head=head,
        auxiliary_head=head,
        test_cfg=dict(mode="whole"),
    )
    spec = ModelSpec(model, [dict(type="Resize", scale=(64, 64))])
    weights = build_segmentor(spec, "stock").state_dict()
    Path("stock.safetensors").write_bytes(model_file_bytes(spec, weights))
    write_photos(1)
    options = {"train_dataloader.dataset.held_out": 0}
    arguments = dict(images="images", labels="labels", steps=1, cfg_options=options)
    assert head_channels(read_model_spec(train("stock.safetensors", **arguments)).model) == 3


def test_an_object_without_a_class_among_several_classes_is_refused(model_file):
    write_photos(2)
    Path("more.csv").write_text("image,x,y\n1.png,5,120\n")
    with pytest.raises(UserError, match="without one"):
        train(model_file, images="images", labels=["labels", "more.csv"], steps=1, work_dir="run")
