import json
from pathlib import Path

import geopandas
import numpy as np
import pytest
import shapely
from rasterio.control import GroundControlPoint
from rasterio.transform import Affine
from rasters import UTM, save
from shapely.affinity import affine_transform

from mmrsod.imaging.labels import find_images, read_area, read_labels
from mmrsod.utils.errors import UserError

pytestmark = [
    pytest.mark.usefixtures("in_tmp_path"),
    pytest.mark.filterwarnings("ignore:'crs' was not provided"),
]
BLANK = np.zeros((40, 60), np.uint8)
BOXES = [shapely.box(10, 5, 20, 15), shapely.box(50, 30, 70, 35)]
EXPECTED = BLANK.astype(bool)
EXPECTED[5:15, 10:20] = EXPECTED[30:35, 50:] = True


def frame(boxes=BOXES, place=UTM, **fields):
    shapes = [affine_transform(box, place["transform"].to_shapely()) for box in boxes]
    return geopandas.GeoDataFrame(fields, geometry=shapes, crs=place["crs"])


def read(labels, images="scene.tif", **options):
    return read_labels(labels, find_images(images), **options)


def assert_expected(labels):
    (image,) = labels.images
    assert (image.to_mask().foreground == EXPECTED).all()
    assert [one.area for one in image.objects] == pytest.approx([100, 50], abs=0.01)


@pytest.mark.parametrize("crs", [32633, 4326, 3035])
@pytest.mark.parametrize("name", ["l.geojson", "l.gpkg", "l.shp"])
def test_any_format_in_any_crs(name, crs):
    save(BLANK)
    frame().to_crs(crs).to_file(name)
    assert_expected(read(name))


@pytest.mark.parametrize(("name", "crs"), [("l.geojson", 32633), ("l.shp", 32633), ("l.shp", 4326)])
def test_a_missing_crs_is_assumed_with_a_note(name, crs):
    save(BLANK)
    frame().to_crs(crs).set_crs(None, allow_override=True).to_file(name)
    assert_expected(labels := read(name))
    assert "no CRS" in labels.notes[0]


def test_control_points():
    corners = [(0, 0), (60, 0), (0, 40), (60, 40)]
    gcps = [GroundControlPoint(y, x, 500_000 + 2 * x, 5_000_000 - 2 * y) for x, y in corners]
    save(BLANK, place=dict(crs=UTM["crs"], gcps=gcps))
    frame().to_crs(4326).to_file("l.geojson")
    assert_expected(read("l.geojson"))


@pytest.mark.parametrize(
    "place",
    [
        dict(crs="EPSG:32660", transform=Affine(100, 0, 831_000, 0, -100, 100_000)),
        dict(crs="EPSG:4326", transform=Affine(0.001, 0, 179.97, 0, -0.001, 10)),
    ],
)
def test_a_scene_across_180_degrees(place):
    save(BLANK, place=place)
    labels = frame(place=place).to_crs(4326)
    labels.transform(lambda xy: (xy + 180) % 360 - 180).to_file("l.geojson")
    assert_expected(read("l.geojson"))


@pytest.mark.parametrize("sign", [1, -1])
def test_pixels_also_as_qgis_shows_them(sign):
    save(BLANK, place={})
    frame(place=dict(crs=4326, transform=Affine.scale(1, sign))).to_file("l.geojson")
    Path("l.geojson").write_text(Path("l.geojson").read_text(), "utf-16")
    assert_expected(read("l.geojson"))


def test_labels_that_miss():
    save(BLANK), save(BLANK, "plain.tif", place={})
    frame([shapely.box(500, 0, 510, 9)]).to_file("far.gpkg")
    frame().to_crs(4326).to_file("l.geojson")
    with pytest.raises(UserError, match=r"miss the images.*501000.*500000"):
        read("far.gpkg")
    with pytest.raises(UserError, match="not georeferenced"):
        read("l.geojson", "plain.tif")
    with pytest.raises(UserError, match="misses the labelled images"):
        read("l.geojson", area="far.gpkg")


def test_classes_by_field_or_layer():
    save(BLANK)
    frame(Class=["ship", "car"], floors=[2, None]).to_file("fields.gpkg")
    frame(BOXES[:1]).to_file("layers.gpkg", layer="ship")
    frame(BOXES[1:]).to_file("layers.gpkg", layer="car")
    for name in "fields.gpkg", "layers.gpkg":
        with pytest.raises(UserError, match=r"ship \(1\), car \(1\)"):
            read(name)
        assert read(name, classes=["car"]).images[0].objects[0].area == 50
    assert read("fields.gpkg", classes=["floors=2"]).images[0].objects[0].area == 100


def test_an_area_decides_which_images_are_covered():
    for number in range(3):
        grid = Affine(2, 0, 500_000 + 200 * number, 0, -2, 5_000_000)
        save(BLANK, f"tiles/{number}.tif", UTM | dict(transform=grid))
    frame().to_file("l.gpkg")
    assert [len(image.objects) for image in read("l.gpkg", "tiles").images] == [2, 0, 0]
    frame([shapely.box(-9, -9, 130, 99)]).to_file("area.gpkg")
    whole, half = read("l.gpkg", "tiles", area="area.gpkg").images
    assert whole.area is None and not half.objects and half.to_mask().valid.sum() == 30 * 40
    geopandas.GeoSeries([shapely.box(-170, -80, 170, 80)], crs=4326).to_file("world.geojson")
    images = read("l.gpkg", "tiles", area="world.geojson").images
    assert [image.area for image in images] == [None] * 3


def test_a_changed_area_is_read_again():
    for side in 5, 10:
        Path("area.geojson").write_text(shapely.to_geojson(shapely.box(0, 0, side, side)))
        assert read_area("area.geojson", "a", (40, 60), None, "a").area == side**2


def test_the_folder_that_predict_writes():
    for folder in "images", "found":
        save(BLANK, f"{folder}/a.tif"), save(BLANK, f"{folder}/b.tif", place={})
    frame().to_file("found/a.gpkg")
    frame().to_file("found/all_objects.gpkg")
    empty = dict(type="FeatureCollection", coordinates_in="pixels", features=[])
    Path("found/b.geojson").write_text(json.dumps(empty))
    Path("found/objects.coco.json").touch()
    labels = read("found", "images")
    assert [len(image.objects) for image in labels.images] == [2, 0] and not labels.notes


def test_a_mask_gives_4_connected_parts_and_its_nodata():
    mask = EXPECTED.astype(np.uint8)
    mask[15, 20], mask[:2] = 1, 255
    save(BLANK), save(mask, "mask.tif", nodata=255)
    (image,) = read("mask.tif").images
    assert sorted(one.area for one in image.objects) == [1, 50, 100]
    assert (np.array(image.to_mask()) == [mask == 1, mask != 255]).all()
