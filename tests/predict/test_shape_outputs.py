"""Boxes, points and classes in every file that `predict` and `objects` write."""

import csv
import json
import shutil
from pathlib import Path

import geopandas
import numpy as np
import pytest
import rasterio
import shapely
from PIL import Image
from pycocotools.coco import COCO
from rasterio.transform import Affine
from rasters import UTM, Redness, predict_all, save
from scipy import ndimage
from support import mmrsod

from mmrsod.formats.predict_defaults import PredictDefaults
from mmrsod.labels import read_labels

pytestmark = [
    pytest.mark.filterwarnings("ignore::DeprecationWarning"),  # pycocotools, on NumPy 2
    pytest.mark.usefixtures("in_tmp_path"),
]
SHIP, TANK, CAR = NAMES = "=ship", "<b>Öl, tank</b>", "car"
SHAPES = "outline", "box", "oriented_box", "point"
SCENE = np.zeros((3, 80, 120), np.uint8)
SCENE[0, 10:14, 10:20] = SCENE[0, 17:21, 10:20] = 250  # two ships that overlap once they are grown
SCENE[1, 36:44, 57:65] = 250  # a tank on the seams at column 60 and row 40
SCENE[1, 60:66, 51:59] = 180  # a faint one, which crosses a seam only once it is grown
SCENE[0, 0:4, 100:108] = 250  # a ship at the edge
BOXES = [(96, 0, 112, 6), (5, 8, 25, 16), (5, 15, 25, 23), (53, 32, 69, 48), (47, 57, 63, 69)]
POINTS = [(104, 0.5), (15, 12.5), (15, 18.5), (61, 40), (55, 63)]
CLASSES = [SHIP, SHIP, SHIP, TANK, TANK]


class Cores(Redness):
    """Each colour is the probability of a class."""

    def __init__(self, shape, classes=NAMES):
        super().__init__()
        self.identity, self.classes = shape, classes
        sizes = dict(min_distance=4) if shape == "point" else dict(core=0.5)
        self.defaults = PredictDefaults(classes=classes or None, shape=shape, **sizes)

    def __call__(self, tiles):
        return [(tile if self.classes else tile.sum(axis=2)) / np.float32(255) for tile in tiles]


def part(name, left=0, right=120, top=0, bottom=80, values=SCENE):
    place = dict(UTM, transform=Affine(2, 0, 500_000 + 2 * left, 0, -2, 5e6 - 2 * top))
    return save(values[:, top:bottom, left:right], name, place)


def photo():
    Image.fromarray(SCENE.transpose(1, 2, 0)).save("a.png")
    return "a.png"


def run(names, shape, classes=NAMES, **outputs):
    results = predict_all(names, Cores(shape, classes), outputs, tile=100)
    assert not [result.error for result in results.values() if result.error]


def table(name="out/objects.csv"):
    with open(name, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read(path):
    with rasterio.open(path) as file:
        return file.read(1)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("polygons", ["geojson", "gpkg"])
def test_layers_and_tables_have_each_shape_and_class(shape, polygons, capsys):
    run([part("a.tif")], shape, polygons=polygons)
    assert f"{SHIP} (3), {TANK} (2), car (0)" in capsys.readouterr().err
    for name in "a", "all_objects":
        frame = geopandas.read_file(f"out/{name}.{polygons}").to_crs(UTM["crs"])
        pixels = frame.affine_transform([0.5, 0, 0, -0.5, -250_000, 2_500_000])
        if shape == "point":
            assert pixels.get_coordinates().to_numpy() == pytest.approx(np.array(POINTS), abs=0.51)
        else:
            assert pixels.bounds.to_numpy() == pytest.approx(np.array(BOXES), abs=0.001)
        assert list(frame["class"]) == CLASSES
        assert set(frame.get("shape", [])) == ({shape} if "box" in shape else set())
    rows = table()
    assert [row["class"] for row in rows] == [f"'{SHIP}"] * 3 + [TANK] * 2
    areas = [""] * 5 if shape == "point" else ["96.0", "160.0", "160.0", "256.0", "192.0"]
    assert [row["area_px"] for row in rows] == areas
    counts = [list(row.values()) for row in table("out/counts.csv")]
    assert counts == [["a.tif", f"'{SHIP}", "3"], ["a.tif", TANK, "2"], ["a.tif", CAR, "0"]]


@pytest.mark.parametrize("shape", SHAPES)
def test_coco_and_labelme_files_are_read_back_as_the_same_labels(shape):
    run([photo()], shape, polygons="coco")
    assert mmrsod("objects", "out", "--polygon-format", "labelme") == 0
    coco = COCO("out/objects.coco.json")
    assert [each["name"] for each in coco.cats.values()] == list(NAMES)
    for path in "objects.coco.json", "labelme", "a.geojson":
        (image,) = read_labels(Path("out", path), {"a": Path("a.png")}).images
        assert list(image.classes) == CLASSES
        if shape == "point":
            assert shapely.get_coordinates(image.objects) == pytest.approx(
                np.array(POINTS), abs=0.51
            )
        else:
            assert shapely.bounds(image.objects) == pytest.approx(np.array(BOXES))
        if (shape, path) != ("oriented_box", "objects.coco.json"):  # which has only polygons
            assert set(image.kinds or ["outline"]) == {shape}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("margin", [0, 3])
def test_joined_files_give_the_objects_and_the_mask_of_one_file(shape, margin):
    def objects():
        frame = geopandas.read_file("out/all_objects.geojson").drop(
            columns=["source", "object", "id"], errors="ignore"
        )
        frame = frame.set_geometry(frame.normalize()).round(3).to_wkt(rounding_precision=8)
        return sorted(map(str, frame.to_numpy().tolist()))

    values = SCENE.copy()
    values[0, 74:80, 55:63] = 240  # at the edge and on a seam
    for step in range(8):  # a slanted core across a seam
        values[2, 15 + step, 54 + step : 60 + step] = 250
    run([part("whole.tif", values=values)], shape, polygons="geojson", mask=True)
    expected, mask = objects(), read("out/masks/whole.tif")
    assert len(expected) == 7
    shutil.rmtree("out")

    columns, rows = [(0, 60 + margin), (60 - margin, 120)], [(0, 40 + margin), (40 - margin, 80)]
    parts = {part(f"{c[0]}_{r[0]}.tif", *c, *r, values): (c, r) for r in rows for c in columns}
    run(list(parts), shape, polygons="geojson", mask=True)
    assert objects() == expected
    for name, (column, row) in parts.items():
        assert np.array_equal(read(f"out/masks/{name}"), mask[slice(*row), slice(*column)])


@pytest.mark.parametrize("shape", ["box", "point"])
def test_objects_remakes_them_from_a_copy_of_the_maps(shape, capsys):
    run([part("a.tif")], shape, polygons="geojson")
    Path("copy").mkdir()
    shutil.copy("out/a.tif", "copy")
    assert mmrsod("objects", "copy") == 1
    assert "classes" in capsys.readouterr().err
    shutil.copytree("out/classes", "copy/classes")
    assert mmrsod("objects", "copy") == 0
    assert table("copy/objects.csv") == table()
    assert mmrsod("objects", "copy/classes/a.tif", "--out", "other") == 1

    assert mmrsod("objects", "out", "--threshold", 0.62 if shape == "point" else 0.8) == 0
    assert table() == table("copy/objects.csv")[:4]  # without the faint tank
    assert [row["objects"] for row in table("out/counts.csv")] == ["3", "1", "0"]


@pytest.mark.parametrize("shape", ["box", "point"])
@pytest.mark.parametrize("classes", [NAMES, ()])
def test_masks_and_overlays_show_each_object_apart(shape, classes):
    run([photo()], shape, classes, mask=True, overlay=True)
    with Image.open("out/masks/a.png") as file:
        mask, shown = np.array(file), np.array(file.convert("RGB"))
    assert ndimage.label(mask, np.ones((3, 3)))[1] == 5
    assert [mask[12, 15], mask[40, 61]] == ([1, 2] if classes else [255, 255])
    assert shown[12, 15].max() == 255
    assert bool(mask[9, 6]) == (shape == "box")  # outside the core
    overlay = np.array(Image.open("out/overlays/a.png"))
    if shape == "box":
        edges = overlay[[8, 32], [15, 61]].tolist()
        assert edges == (shown[[12, 40], [15, 61]].tolist() if classes else [[255, 255, 0]] * 2)

    assert mmrsod("objects", "out/masks/a.png", "--out", "again") == 0  # and they do not grow again
    assert sum(float(row["area_px"]) for row in table("again/objects.csv")) == (mask > 0).sum()


@pytest.mark.parametrize("shape", ["box", "point"])
def test_an_edited_layer_counts_with_its_own_classes(shape):
    run([part("a.tif")], shape, polygons="coco", report=True, mask=True, overlay=True)
    before = table()
    layer = json.loads(Path("out/a.geojson").read_text())
    first, second, third, _, last = features = layer["features"]
    first["properties"]["class"], second["properties"]["class"] = " CAR", "buoy"
    moved = shapely.transform(
        shapely.geometry.shape(last["geometry"]), lambda xy: np.add(xy, [5e-4, 0])
    )
    features.append(dict(type="Feature", properties={}, geometry=moved.__geo_interface__))
    features.remove(third)
    Path("out/a.geojson").write_text(json.dumps(layer))
    assert mmrsod("objects", "out") == 0
    counts = {row["class"]: row["objects"] for row in table("out/counts.csv")}
    assert counts == {f"'{SHIP}": "0", TANK: "2", CAR: "1", "buoy": "1", "": "1"}
    assert table()[0] == before[0] | {"class": CAR}
    assert bool(table()[-1]["area_m2"]) == (shape == "box")
    assert read("out/masks/a.tif")[1, 104] == 3

    first["properties"]["class"] = SHIP  # a change of class alone
    Path("out/a.geojson").write_text(json.dumps(layer))
    assert mmrsod("objects", "out") == 0
    assert table()[0] == before[0]


@pytest.mark.parametrize("shape", ["box", "point"])
def test_an_edited_layer_keeps_its_object_on_the_seam_when_a_neighbour_arrives(shape):
    run([part("west.tif", right=60)], shape, polygons="geojson")
    layer = json.loads(Path("out/west.geojson").read_text())
    assert len(layer["features"]) == 4
    del layer["features"][0]
    Path("out/west.geojson").write_text(json.dumps(layer))
    run([part("east.tif", left=60)], shape)
    assert sorted(row["class"] for row in table()) == [f"'{SHIP}"] * 2 + [TANK] * 2


@pytest.mark.parametrize("shape", ["box", "point"])
def test_zones_count_each_class(shape):
    zone = shapely.box(0, 0, 58, 80).__geo_interface__
    feature = dict(type="Feature", properties=dict(name="west"), geometry=zone)
    zones = dict(type="FeatureCollection", coordinates_in="pixels", features=[feature])
    Path("zones.geojson").write_text(json.dumps(zones))
    run([photo()], shape, zones="zones.geojson")
    rows = table("out/zones.csv")
    counts = [(row["class"], row["objects"]) for row in rows]
    assert counts == [(f"'{SHIP}", "2"), (TANK, "1"), (CAR, "0")]
    areas = ["320.0", f"{5 * 16 + 11 * 12}.0", "0.0"] if shape == "box" else [""] * 3
    assert [row["area_px"] for row in rows] == areas


@pytest.mark.parametrize("shape", SHAPES)
def test_nothing_found_and_models_of_several_kinds_in_one_folder(shape):
    every = dict(polygons="gpkg", report=True, mask=True, overlay=True)
    run([part("blank.tif", values=SCENE * 0)], shape, **every)
    assert table() == []
    predict_all([part("a.tif")], outputs=every, tile=100)
    run([part("b.tif")], shape, **every)
    assert len(geopandas.read_file("out/all_objects.gpkg")) == 3 + 5
    assert "<b>Öl" not in Path("out/report.html").read_text("utf-8")
