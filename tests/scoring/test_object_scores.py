"""`eval --objects` with boxes, points and classes."""

import csv
import json
from pathlib import Path

import geopandas
import numpy as np
import pytest
import shapely
from rasterio.transform import Affine
from rasters import UTM, save
from support import mmrsod

from mmrsod import UserError, evaluate
from mmrsod.imaging.maps import SOFTWARE_TAG, encode_png

pytestmark = pytest.mark.usefixtures("in_tmp_path")
SHIPS, TANK = [(4, 4, 24, 20), (24, 4, 44, 20)], (50, 30, 66, 46)  # the ships touch
CORES = [(9, 8, 19, 16), (29, 8, 39, 16), (54, 34, 62, 42)]  # the same, at half their size


def draw(boxes, values=(255, 255, 255)):
    pixels = np.zeros((60, 80), np.uint8)
    for (left, top, right, bottom), value in zip(boxes, values, strict=False):
        pixels[top:bottom, left:right] = value
    return pixels


def save_map(pixels, name="found/a.png", tag=""):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(encode_png(pixels, f"{SOFTWARE_TAG} ({tag})"))


def save_layer(geometries, name, **columns):
    features = geopandas.GeoDataFrame(columns, geometry=list(geometries)).to_geo_dict()
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(json.dumps(features | dict(coordinates_in="pixels")))


def save_predictions(boxes, classes):
    save_map(draw([]))
    save_layer(shapely.box(*np.transpose(boxes)), "found/a.geojson", **{"class": classes})


def counts(metrics):
    return metrics["true"], metrics["false"], metrics["missed"]


@pytest.fixture(autouse=True)
def coco_boxes(in_tmp_path):
    annotations = [
        dict(id=number, image_id=1, category_id=category, bbox=[x, y, right - x, bottom - y])
        for number, category, (x, y, right, bottom) in zip(
            (1, 2, 3), (1, 1, 2), [*SHIPS, TANK], strict=True
        )
    ]
    document = dict(
        images=[dict(id=1, file_name="a.jpg", height=60, width=80)],
        categories=[dict(id=1, name="ship"), dict(id=2, name="oil_tank")],
        annotations=annotations,
    )
    Path("gt.json").write_text(json.dumps(document))


def test_boxes_have_no_pixel_metrics_and_match_the_bounds_of_a_maps_parts(capsys):
    pixels = draw([TANK, (51, 31, 65, 45)], [255, 0])  # a frame, with 23% of its box's pixels
    save_map(pixels)
    assert mmrsod("eval", "--gt", "gt.json", "--pred", "found") == 1
    assert "--objects" in capsys.readouterr().err
    metrics = evaluate("gt.json", "found", objects=True)
    assert counts(metrics) == (1, 0, 2)
    assert not {"S", "per_class"} & metrics.keys()


def test_boxes_and_points_among_outlines_are_left_out_of_the_pixel_metrics():
    save_map(draw([SHIPS[0], (52, 32, 60, 40), (8, 48, 12, 52)]))
    shapes = [
        dict(label="ship", shape_type="polygon", points=[[4, 4], [24, 4], [24, 20], [4, 20]]),
        dict(label="ship", shape_type="rectangle", points=[TANK[:2], TANK[2:]]),
        dict(label="ship", shape_type="point", points=[[10, 50]]),
    ]
    Path("a.json").write_text(json.dumps(dict(shapes=shapes, imagePath="a.jpg")))
    metrics = evaluate("a.json", "found", objects=True)
    assert (metrics["MAE"], counts(metrics)) == (0, (2, 1, 1))


def test_every_output_has_the_counts_of_each_class(capsys):
    save_predictions([*SHIPS, TANK], ["ship", "Oil tank", "Oil tank"])
    flags = ["--json", "out.json", "--matches", "matches.geojson", "--report", "report"]
    assert mmrsod("eval", "--gt", "gt.json", "--pred", "found", *flags) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert "box IoU" in printed
    assert "ship found 1.0000 0.5000 0.6667 1 0 1 -1" in printed

    expected = dict(ship=(1, 0, 1), oil_tank=(1, 1, 0))
    metrics = json.loads(Path("out.json").read_text())["methods"]["found"]
    assert metrics == evaluate("gt.json", "found", objects=True)
    assert counts(metrics) == (2, 1, 1)
    assert {name: counts(each) for name, each in metrics["per_class"].items()} == expected
    with open("report/object_scores.csv") as table:
        rows = {row["class"]: tuple(map(int, counts(row))) for row in csv.DictReader(table)}
    assert rows == expected | {"": (2, 1, 1)}
    assert r"oil\_tank" in Path("report/object_scores.tex").read_text()
    layer = geopandas.read_file("matches.geojson")
    wrong = layer[layer.result != "true"]
    assert dict(zip(wrong.result, wrong["class"], strict=True)) == dict(
        false="oil_tank", missed="ship"
    )


def test_a_predicted_class_is_false_unless_it_is_not_picked_or_the_only_one():
    save_predictions([*SHIPS, TANK], ["ship", "ship", "car"])
    assert counts(evaluate("gt.json", "found", objects=True)["per_class"]["car"]) == (0, 1, 0)
    assert counts(evaluate("gt.json", "found", objects=True, classes=["ship"])) == (2, 0, 0)
    save_predictions([*SHIPS, TANK], ["object"] * 3)
    assert counts(evaluate("gt.json", "found", objects=True)) == (3, 0, 0)
    save_predictions([*SHIPS, TANK], ["boat", "boat", "silo"])
    with pytest.raises(UserError, match=r"boat.*ship"):
        evaluate("gt.json", "found", objects=True)


def test_maps_of_cores_are_scored_by_their_grown_objects_and_classes():
    save_map(draw(CORES), tag="shape box; core 0.5; classes ship,oil_tank")
    save_map(draw(CORES, [1, 2, 2]), "found/classes/a.png", "content classes")
    before = sorted(Path("found").rglob("*"))
    metrics = evaluate("gt.json", "found", objects=True)
    assert (counts(metrics), counts(metrics["per_class"]["ship"])) == ((2, 1, 1), (1, 0, 1))
    assert sorted(Path("found").rglob("*")) == before


def test_predicted_boxes_are_compared_with_the_bounds_of_outlines(capsys):
    save_map(draw(CORES[2:]), tag="shape box; core 0.5")
    save_layer([shapely.Polygon([(50, 30), (66, 46), (60, 46)])], "a.geojson")
    assert mmrsod("eval", "--gt", "a.geojson", "--pred", "found", "--objects") == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert "core" in printed  # of the pixel metrics
    assert "found 1.0000 1.0000 1.0000 1 0 0" in printed


def test_peaks_match_points_within_ten_pixels_by_default():
    save_map(draw(CORES), tag="shape point; min_distance 3")
    save_layer(shapely.points([(14, 12), (34, 19), (58, 55)]), "a.geojson")
    assert counts(evaluate("a.geojson", "found", objects=True)) == (2, 1, 1)
    assert counts(evaluate("a.geojson", "found", distance=4)) == (1, 2, 2)
    assert counts(evaluate("gt.json", "found", objects=True)) == (3, 0, 0)  # each is in a box
    for labels, distance in ("a.geojson", -1), ("a.geojson", np.nan), ("gt.json", 4):
        with pytest.raises(UserError, match="distance"):
            evaluate(labels, "found", distance=distance)


@pytest.mark.parametrize("layer", ["matches.gpkg", "matches.geojson"])
def test_the_distance_is_in_metres_across_joined_tiles_with_oblong_pixels(layer):
    grid = Affine(1, 0, 500_000, 0, -3, 5_000_000)
    for left in 0, 32:  # the seam cuts the second core
        place = UTM | dict(transform=grid * Affine.translation(left, 0))
        save(draw(CORES)[:, left : left + 32], f"tiles/{left}.tif", place)
    points = shapely.points([grid * xy for xy in [(14, 15), (29, 12)]])  # 9 m and 5 m away
    geopandas.GeoSeries(points, crs=UTM["crs"]).to_file("gt.gpkg")
    assert counts(evaluate("gt.gpkg", "tiles", distance=6, matches=layer)) == (1, 2, 1)
    matches = geopandas.read_file(layer).to_crs(UTM["crs"]).set_index("result")
    assert matches.loc["true", "distance"] == pytest.approx(5, abs=0.01)
    assert matches.geometry["missed"].distance(points[0]) < 0.01


def test_predictions_on_an_image_without_a_file_of_points_are_false():
    save_layer([shapely.Point(14, 12)], "labels/a.geojson")
    for stem in "ab":
        save_map(draw(CORES[:1]), f"found/{stem}_ours.png")
    assert counts(evaluate("labels", "found", objects=True)) == (1, 1, 0)
