"""`eval` and `check` on labels other than a folder of masks."""

import json
import shutil
from pathlib import Path

import geopandas
import numpy as np
import pytest
import rasterio
import shapely
from PIL import Image
from rasterio.transform import Affine
from rasterio.windows import Window
from rasters import UTM, save
from shapely.affinity import affine_transform
from support import mmrsod, run

from mmrsod import UserError, evaluate
from mmrsod.apis.checking import check

pytestmark = pytest.mark.usefixtures("labelled")
TRUE = [(0, 0, 10, 10), (10, 0, 20, 10), (40, 20, 50, 30)]


@pytest.fixture
def labelled(in_tmp_path):
    """The map finds one ship, joins two that touch into a larger blob, and misses the car."""
    annotations = [
        dict(image_id=1, category_id=1 + (x == 25), segmentation=[[x, y, r, y, r, b, x, b]])
        for x, y, r, b in [*TRUE, (25, 25, 30, 30)]
    ]
    categories = [dict(id=1, name="ship"), dict(id=2, name="car")]
    images = [dict(id=1, file_name="a.jpg")]
    document = dict(images=images, categories=categories, annotations=annotations)
    Path("gt.json").write_text(json.dumps(document))
    for folder, bottom, level in ("masks", 10, 255), ("found", 12, 128):
        pixels = np.zeros((40, 60), np.uint8)
        pixels[:bottom, :20] = pixels[20:30, 40:50] = level
        Path(folder).mkdir()
        Image.fromarray(pixels).save(f"{folder}/a.png")


def counts(metrics):
    return metrics["true"], metrics["false"], metrics["missed"]


def test_pixel_metrics_are_those_of_the_same_masks():
    assert evaluate("gt.json", "found", classes=["ship"]) == evaluate("masks", "found")


def test_polygons_are_counted_before_a_maps_parts(capsys):
    command = "eval --gt gt.json --class ship --pred found --objects --json out.json"
    assert mmrsod(*command.split()) == 0
    assert "counted the parts above 0.5 of 1 map" in capsys.readouterr().out
    assert counts(json.loads(Path("out.json").read_text())["methods"]["found"]) == (1, 1, 2)
    polygons = [shapely.box(*box) for box in TRUE]
    found = geopandas.GeoDataFrame(dict(mean_probability=[0.9, None, 0.7]), geometry=polygons)
    Path("found/a.geojson").write_text(found.to_json())
    assert evaluate("gt.json", "found", classes=["ship"], objects=True)["F1"] == 1


def test_an_area_limits_masks_too():
    Path("area.geojson").write_text(shapely.to_geojson(shapely.box(30, 0, 60, 40)))
    metrics = evaluate("masks", "found", area="area.geojson", objects=True)
    assert counts(metrics) == (1, 0, 0)
    assert metrics["MAE"] == 0


def test_a_labelled_image_needs_a_map():
    Path("found/a.png").rename("found/b.png")
    with pytest.raises(UserError, match="no map for 1 of 1"):
        evaluate("gt.json", "found", classes=["ship"])


def test_a_scene_too_large_for_pixel_metrics():
    Path("large").mkdir()
    profile = dict(count=1, width=8300, height=8200, dtype="uint8", tiled=True, sparse_ok=True)
    with rasterio.open("large/scene.tif", "w", **profile, **UTM) as file:
        file.write(np.full((1, 20, 20), 255, np.uint8), window=Window(4086, 4086, 20, 20))
    box = affine_transform(shapely.box(4086, 4086, 4106, 4106), UTM["transform"].to_shapely())
    geopandas.GeoSeries([box], crs=UTM["crs"]).to_file("gt.gpkg")
    assert counts(evaluate("gt.gpkg", "large", objects=True)) == (1, 0, 0)
    with pytest.raises(UserError, match="Score the objects instead"):
        evaluate("gt.gpkg", "large")


def test_an_image_without_features_has_no_objects_unless_the_area_excludes_it():
    for stem, left, columns in ("a", 0, [0]), ("b", 60, [0, 20, 40]):
        pixels = np.zeros((40, 60), np.uint8)
        for column in columns:
            pixels[:10, column : column + 10] = 255
        grid = Affine(2, 0, 500_000 + 2 * left, 0, -2, 5_000_000)
        save(pixels, f"tiles/{stem}.tif", UTM | dict(transform=grid))
    for name, box in ("gt.gpkg", (0, 0, 10, 10)), ("area.gpkg", (0, 0, 60, 40)):
        shape = affine_transform(shapely.box(*box), UTM["transform"].to_shapely())
        geopandas.GeoSeries([shape], crs=UTM["crs"]).to_file(name)
    assert evaluate("gt.gpkg", "tiles", objects=True)["precision"] == 0.25
    assert evaluate("gt.gpkg", "tiles", area="area.gpkg", objects=True)["precision"] == 1
    with pytest.raises(UserError, match=r"1 image \(b\)") as raised:
        check(images="tiles", labels="gt.gpkg")
    assert raised.value.options == ("area",)
    assert not check(images="tiles", labels="gt.gpkg", area="area.gpkg").errors


def test_labels_and_areas_in_memory_give_what_their_files_give():
    table = geopandas.GeoDataFrame(geometry=[shapely.box(*box) for box in TRUE])
    assert evaluate(table, "found") == evaluate("gt.json", "found", classes=["ship"])
    area = shapely.box(30, 0, 60, 40)
    assert counts(evaluate("masks", "found", area=area, objects=True)) == (1, 0, 0)
    summary = check(images="found", labels=table, area=area).summary
    assert "objects 1," in " ".join(summary.split())


def test_eval_prints_the_counts_and_asks_what_crowds_are(capsys):
    document = json.loads(Path("gt.json").read_text())
    runs = [40 * 40 + 20, *[10, 30] * 9, 10, 10 + 10 * 40]  # the ship that the map finds
    mask = dict(image_id=1, category_id=1, iscrowd=1, segmentation=dict(size=[40, 60], counts=runs))
    Path("gt.json").write_text(json.dumps(document | dict(annotations=[mask, mask])))
    command = ["eval", "--gt", "gt.json", "--pred", "found", "--objects", "--json", "out.json"]
    assert mmrsod(*command) == 1
    assert "--crowds" in capsys.readouterr().err
    assert mmrsod(*command, "--crowds", "objects") == 0
    assert "2 = 1 object + 1 merged into them (duplicates: 1)" in capsys.readouterr().err
    assert counts(json.loads(Path("out.json").read_text())["methods"]["found"]) == (1, 1, 0)
    assert mmrsod("check", "--images", "found", "--labels", "gt.json", "--crowds", "objects") == 0


@pytest.mark.parametrize("has_polygons", [False, True])
def test_objects_of_a_map_on_another_grid_are_matched_on_the_ground(has_polygons):
    pixels = np.zeros((40, 60), np.uint8)
    pixels[10:20, 30:40] = 255
    save(pixels, "first/a.tif")
    south_up = UTM | dict(transform=Affine(2, 0, 500_000, 0, 2, 4_999_920))
    save(pixels[::-1], "second/a.tif", south_up)
    box = affine_transform(shapely.box(30, 10, 40, 20), UTM["transform"].to_shapely())
    for name in ["gt.gpkg"] + ["second/a.gpkg"] * has_polygons:
        geopandas.GeoSeries([box], crs=UTM["crs"]).to_file(name)
    assert counts(evaluate("gt.gpkg", ["first", "second"], objects=True)["second"]) == (1, 0, 0)


def test_plain_masks_import_no_reader_of_labels():
    script = "import mmrsod, sys; mmrsod.evaluate('masks', 'found'); "
    run("-c", script + "assert not {'shapely', 'pyogrio', 'pycocotools'} & sys.modules.keys()")


def test_check(capsys):
    command = ["check", "--images", "found", "--labels", "gt.json"]
    assert mmrsod(*command) == 0
    assert "car: 1 outline ship: 3 outlines" in " ".join(capsys.readouterr().out.split())
    assert mmrsod(*command, "--class", "ship") == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert all(part in printed for part in ("objects 3,", "median 100,", "touching 2"))
    assert "annotations 4 = 3 objects + 1 of classes not picked (car: 1)" in printed
    assert mmrsod(*command, "--class", "ship", "--bands", "4") == 1


def test_check_asks_for_the_area_of_a_scene_and_counts_only_within_it():
    def write(name, boxes):
        shapes = geopandas.GeoSeries([shapely.box(*box) for box in boxes], crs=UTM["crs"])
        shapes.affine_transform(UTM["transform"].to_shapely()).to_file(name)

    save(np.zeros((200, 200), np.uint8))
    write("gt.gpkg", [(x, y, x + 9, y + 9) for x in (10, 40, 70) for y in (10, 40, 70)])
    write("left.gpkg", [(0, 0, 30, 200)])
    write("right.gpkg", [(100, 0, 200, 200)])
    data = dict(images="scene.tif", labels="gt.gpkg")
    with pytest.raises(UserError) as raised:
        check(**data)
    assert raised.value.options == ("area",)
    for area, count in ("all", 9), ("left.gpkg", 3), ("right.gpkg", 0):
        report = check(**data, area=area)
        assert f"objects {count}," in " ".join(report.summary.split())
        assert ("without objects" in report.summary) == bool(report.errors) == (not count)


def test_a_scene_whose_objects_lie_together_in_its_middle_needs_no_area():
    save(np.zeros((200, 200), np.uint8))
    boxes = [shapely.box(x, y, x + 9, y + 9) for x in (55, 95, 135) for y in (55, 95, 135)]
    labels = geopandas.GeoSeries(boxes, crs=UTM["crs"])
    labels = labels.affine_transform(UTM["transform"].to_shapely())
    assert not check(images="scene.tif", labels=labels).errors


def test_photos_whose_objects_lie_together_need_no_area():
    mask = np.zeros((200, 200), np.uint8)
    mask[:9, :9] = mask[:9, 20:29] = mask[20:29, :9] = 255
    for folder in "photos", "outlines":
        Path(folder).mkdir()
        for stem in "ab":
            Image.fromarray(mask).save(f"{folder}/{stem}.png")
    assert not check(images="photos", labels="outlines").errors


def test_outlines_traced_from_masks_do_not_replace_them():
    before = evaluate("masks", "found", objects=True)
    assert mmrsod("objects", "masks", "--min-area", "150") == 0  # drops one of the two objects
    assert evaluate("masks", "found", objects=True) == before
    Image.open("masks/a.png").crop((0, 0, 30, 40)).resize((60, 40), 0).save("masks/a.png")
    assert evaluate("masks", "found", objects=True)["recall"] == 0  # the corrected mask counts


@pytest.mark.parametrize("change", ["edited", "record lost"])
def test_outlines_that_may_differ_from_their_mask_are_refused(change):
    assert mmrsod("objects", "masks") == 0
    if change == "edited":
        Path("masks/a.geojson").write_text(shapely.to_geojson(shapely.box(0, 0, 9, 9)))
    else:
        shutil.rmtree("masks/.mmrsod")
    with pytest.raises(UserError, match=r"a\.geojson.*a\.png"):
        evaluate("masks", "found", objects=True)
    Path("masks/a.png").unlink()
    assert evaluate("masks", "found", objects=True)["missed"] == (1 if change == "edited" else 0)
