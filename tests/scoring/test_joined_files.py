"""`eval --objects` on files that touch or overlap, its count errors, and its layer of matches."""

import csv
import json
from pathlib import Path

import geopandas
import numpy as np
import pytest
import shapely
from PIL import Image
from rasterio.transform import Affine
from rasters import UTM, predict_all, save
from support import mmrsod

from mmrsod import UserError, evaluate

pytestmark = pytest.mark.usefixtures("in_tmp_path")
# The seams are at x = 40 and y = 30. The first box lies on all four tiles.
FOUND = [(34, 26, 44, 36), (37, 4, 47, 10), (10, 22, 16, 32), (60, 50, 70, 56)]
MISSED = [(37, 44, 47, 50), (37, 50, 47, 56)]  # which touch each other
FALSE = [(66, 27, 72, 37)]
EXPECTED = dict(true=4, false=1, missed=2, count_error=-1, count_MAE=1)


def draw(boxes, values=None):
    pixels = np.zeros((60, 80), np.uint8)
    for (left, top, right, bottom), value in zip(boxes, values or [250] * len(boxes), strict=True):
        pixels[top:bottom, left:right] = value
    return pixels


def save_tiles(pixels, folder, overlap=0):
    names = []
    for row, (top, bottom) in enumerate([(0, 30 + overlap), (30 - overlap, 60)]):
        for column, (left, right) in enumerate([(0, 40 + overlap), (40 - overlap, 80)]):
            place = UTM | dict(transform=UTM["transform"] * Affine.translation(left, top))
            names.append(save(pixels[top:bottom, left:right], f"{folder}/{row}{column}.tif", place))
    return names


def on_ground(boxes):
    shapes = geopandas.GeoSeries([shapely.box(*box) for box in boxes], crs=UTM["crs"])
    return shapes.affine_transform(UTM["transform"].to_shapely())


def counts(metrics):
    return {name: metrics[name] for name in EXPECTED}


@pytest.fixture(autouse=True)
def depot(in_tmp_path):
    on_ground(FOUND + MISSED).to_file("gt.gpkg")
    save(draw(FOUND + FALSE), "whole/scene.tif")


@pytest.mark.parametrize("overlap", [0, 5])
def test_tiles_score_as_the_same_pixels_in_one_file(overlap):
    save_tiles(draw(FOUND + FALSE), "tiles", overlap)
    metrics = evaluate("gt.gpkg", "tiles", objects=True)
    assert counts(metrics) == EXPECTED
    assert metrics == evaluate("gt.gpkg", "whole", objects=True)


@pytest.mark.parametrize("box", [(0, 0, 40, 60), (40, 0, 80, 30), (20, 0, 41, 48)])
def test_an_area_selects_whole_objects_across_tiles(box):
    save_tiles(draw(FOUND + FALSE), "tiles")
    on_ground([box]).to_file("area.gpkg")
    scores = evaluate("gt.gpkg", "tiles", area="area.gpkg", objects=True)
    assert scores == evaluate("gt.gpkg", "whole", area="area.gpkg", objects=True)


@pytest.mark.parametrize("overlap", [0, 5])
def test_objects_cut_by_each_tiles_mask_are_joined_but_their_neighbours_are_not(overlap):
    save_tiles(draw(FOUND + FALSE), "tiles", overlap)
    save_tiles(draw(FOUND + MISSED, [1, 1, 1, 1, 1, 2]), "masks", overlap)
    assert counts(evaluate("masks", "tiles", objects=True)) == EXPECTED


@pytest.mark.parametrize("polygons", ["geojson", "gpkg"])
def test_the_objects_of_the_folders_table_are_scored(polygons):
    names = save_tiles(draw(FOUND + FALSE), "images")
    predict_all(names, outputs=dict(polygons=polygons, min_area=4 * 61))  # drops those of 60 px
    with open("out/objects.csv") as table:
        assert len(list(csv.DictReader(table))) == 1
    assert evaluate("gt.gpkg", "out", objects=True)["count_error"] == 1 - 6

    predict_all(names, outputs=dict(polygons=polygons))
    assert counts(evaluate("gt.gpkg", "out", objects=True)) == EXPECTED
    Path("edited").mkdir()
    for layer in Path("out").glob(f"??.{polygons}"):  # as labels, too, they are whole
        geopandas.read_file(layer).to_file(Path("edited", layer.name))
    assert evaluate("edited", "out", objects=True)["true"] == 5


def test_a_table_without_layers_and_an_edited_layer_of_two_are_scored_as_counted():
    names = save_tiles(draw(FOUND + FALSE), "images")
    predict_all(names, outputs=dict(report=True, min_area=4 * 61))
    assert not list(Path("out").glob("??.g*"))
    metrics = evaluate("gt.gpkg", "out", objects=True)
    assert (metrics["true"], metrics["false"]) == (1, 0)

    for polygons in "geojson", "gpkg":
        predict_all(names, outputs=dict(polygons=polygons, min_area=0))
    assert counts(evaluate("gt.gpkg", "out", objects=True)) == EXPECTED
    layer = geopandas.read_file("out/11.gpkg")
    layer[~layer.intersects(on_ground(FALSE)[0])].to_file("out/11.gpkg", layer="objects")
    assert evaluate("gt.gpkg", "out", objects=True)["false"] == 0


def test_an_input_whose_map_was_deleted_is_named(capsys):
    predict_all(save_tiles(draw(FOUND), "images"), outputs=dict(polygons="geojson"))
    command = "eval", "--gt", "gt.gpkg", "--pred", "out", "--objects"
    Path("out/11.tif").unlink()
    assert mmrsod(*command) == 0
    assert "no map for 11," in capsys.readouterr().err
    Path("out/11.geojson").unlink()  # which takes the input out of the folder
    assert mmrsod(*command) == 0
    assert "no map" not in capsys.readouterr().err


def test_a_neighbour_without_labels_may_list_an_object_of_a_labelled_tile():
    predict_all(save_tiles(draw(FOUND), "images"), outputs=dict(polygons="geojson"))
    save(draw(FOUND)[:30, :40], "masks/00.tif")
    metrics = evaluate("masks", "out", objects=True)
    assert (metrics["true"], metrics["F1"]) == (3, 1)


def test_separate_acquisitions_of_the_same_ground_are_scored_separately():
    names = [save(draw(FOUND), "monday.tif"), save(draw(FOUND[:1]), "friday.tif")]
    predict_all(names, outputs=dict(polygons="geojson"))
    evaluate("gt.gpkg", "out", objects=True, json="scores.json")
    per_image = json.loads(Path("scores.json").read_text())["objects_per_image"]["out"]
    assert {stem: row["count_error"] for stem, row in per_image.items()} == dict(
        monday=-2, friday=-5
    )


@pytest.mark.parametrize("name", ["matches.gpkg", "matches.geojson"])
def test_the_layer_shows_each_object_where_it_is(name):
    save_tiles(draw(FOUND + FALSE), "tiles")
    for _ in range(2):  # it may replace its own file
        assert mmrsod("eval", "--gt", "gt.gpkg", "--pred", "tiles", "--matches", name) == 0
    layer = geopandas.read_file(name).to_crs(UTM["crs"])
    for result, boxes in dict(true=FOUND, false=FALSE, missed=MISSED).items():
        bounds = layer[layer.result == result].bounds.round(2).to_numpy().tolist()
        assert sorted(bounds) == sorted(on_ground(boxes).bounds.to_numpy().tolist())
    assert list(layer[layer.result == "true"].iou) == [1] * 4
    assert list(layer[layer.result == "false"].image) == ["11"]
    for path in "gt.gpkg", "matches.txt":
        with pytest.raises(UserError, match=path):
            evaluate("gt.gpkg", "tiles", matches=path)


def test_photos_get_count_errors_per_image_and_a_layer_in_pixels(capsys):
    for folder, a, b in ("masks", FOUND, FOUND[:1]), ("maps", FOUND[:2], FOUND[:1] + FALSE):
        Path(folder).mkdir()
        Image.fromarray(draw(a)).save(f"{folder}/a.png")
        Image.fromarray(draw(b)).save(f"{folder}/b.png")
    metrics = evaluate("masks", "maps", matches="matches.geojson")
    assert (metrics["count_error"], metrics["count_MAE"]) == (-1, 1.5)
    layer = geopandas.read_file("matches.geojson")
    assert layer[layer.result == "false"].total_bounds.tolist() == list(FALSE[0])
    assert mmrsod("eval", "--gt", "masks", "--pred", "maps", "--objects") == 0
    assert "a 4 2 -2 2 0 2 b 1 2 +1 1 1 0" in " ".join(capsys.readouterr().out.split())

    save(draw(FOUND), "masks/c.tif")
    save(draw(FOUND), "maps/c.tif")
    evaluate("masks", "maps", matches="mixed.gpkg")
    assert set(geopandas.read_file("mixed.gpkg").image) == {"c"}
    assert set(geopandas.read_file("mixed_pixels.gpkg").image) == {"a", "b"}
